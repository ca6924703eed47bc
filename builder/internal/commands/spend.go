package commands

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const (
	codeDeclined fault.Code = "declined"
	codeLocked   fault.Code = "locked"
)

// spending is the flags of the commands that spend.
type spending struct {
	key     string
	yes     bool
	timeout time.Duration
}

func spendingFlags(cmd *cobra.Command) *spending {
	var s spending
	cmd.Flags().StringVar(&s.key, "key", "", "the idempotency `key`: whatever has it is paid once, ever")
	cmd.Flags().BoolVarP(&s.yes, "yes", "y", false, "do not ask first; this approves no hold")
	cmd.Flags().DurationVar(&s.timeout, "timeout", 10*time.Minute, "how long to wait for confirmation; 0 returns once submitted")
	return &s
}

// spend is what differs between paying and sweeping.
type spend struct {
	details  cardano.Hash32
	describe func() (string, error)
	carry    func(courier.Job) (courier.Receipt, error)
	payments int
}

func (c *console) spend(ctx context.Context, flags spending, s spend) error {
	if flags.key != "" {
		_, err := c.spendOnce(ctx, flags, s)
		return err
	}
	wallet, err := c.Wallet(ctx)
	if err != nil {
		return err
	}
	// The same words again mean a new payment, but only once the last has been reported.
	// Until then they get the same key, and so finish it.
	keys, words := journal.NewTable[string](c.Journal, "unfinished"), wallet.String()+"/"+s.details.String()
	flags.key, err = keys.Update(ctx, words, func(key string, _ bool) (string, error) {
		return cmp.Or(key, "command-"+strings.ToLower(rand.Text())), nil
	})
	if err != nil {
		return err
	}
	over, err := c.spendOnce(ctx, flags, s)
	if !over {
		return err
	}
	if _, err := keys.Update(ctx, words, func(key string, _ bool) (string, error) {
		if key != flags.key {
			return key, nil // that of a later command, in another terminal
		}
		return "", nil
	}); err != nil {
		c.notef("The same command would report this payment again, and not make a new one: %v", err)
	}
	return err
}

// spendOnce reports whether the job is over: confirmed, or denied with nothing signed.
func (c *console) spendOnce(ctx context.Context, flags spending, s spend) (over bool, err error) {
	began, err := c.Begun(ctx, s.details, flags.key)
	switch {
	case fault.CodeOf(err) == courier.CodeKeyReused:
		return false, fault.New(courier.CodeKeyReused, "--key %q: %v", flags.key, err)
	case err != nil:
		return false, err
	}
	plan := fmt.Sprintf("This was begun at %s, under key %q. Only what is still unpaid will be paid.\n", began.UTC().Format(time.DateTime+" UTC"), flags.key)
	if began.IsZero() {
		if plan, err = s.describe(); err != nil {
			return false, err
		}
	}
	if fmt.Fprint(c.notes, plan); !flags.yes && !c.agrees(ctx) {
		return false, fault.New(codeDeclined, "it was not agreed to, so nothing was done. Answer yes, or give --yes.")
	}
	receipt, err := c.carry(ctx, flags, s)
	if err != nil {
		return fault.CodeOf(err) == "denied" && !receipt.Signed(), receipt.Explain(err)
	}
	if err := c.report(receipt, flags.key); err != nil {
		return false, err
	}
	if status := receipt.Status(); status != courier.Confirmed {
		return false, unfinished(status)
	}
	return true, nil
}

func (c *console) agrees(ctx context.Context) bool {
	fmt.Fprint(c.notes, "Go ahead? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(c.in).ReadString('\n') // no answer is no
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		fmt.Fprintln(c.notes) // Ctrl-C leaves the cursor after the question.
		return false
	}
}

// carry runs the job again each time that the owner has been asked to unlock or approve.
func (c *console) carry(ctx context.Context, flags spending, s spend) (courier.Receipt, error) {
	job := courier.Job{Key: flags.key, Progress: c.progress(s.payments)}
	var asked [][]string
	for {
		job.Deadline = time.Now().Add(flags.timeout)
		receipt, err := s.carry(job)
		var needed [][]string
		if fault.CodeOf(err) == codeLocked {
			needed = append(needed, []string{"unlock"})
		}
		for _, step := range receipt.Steps {
			if err == nil && step.Status == courier.Held {
				needed = append(needed, []string{"approve", step.Hold.Hash.String()})
			}
		}
		needed = slices.DeleteFunc(needed, func(args []string) bool {
			return slices.ContainsFunc(asked, func(earlier []string) bool { return slices.Equal(args, earlier) })
		})
		if len(needed) == 0 || !c.canAskOwner() || ctx.Err() != nil {
			return receipt, err
		}
		for _, args := range needed {
			signer := c.Link.Command(args...)
			signer.Stdin, signer.Stdout, signer.Stderr = c.in, c.notes, c.notes
			_ = signer.Run() // The next try shows what the owner decided.
		}
		asked = append(asked, needed...)
	}
}

// canAskOwner is false for a signer of another OS user, whose commands are not ours to run.
func (c *console) canAskOwner() bool {
	in, isFile := c.in.(*os.File)
	return c.Link.Socket == "" && isFile && term.IsTerminal(int(in.Fd()))
}

// progress writes at most a line a second.
func (c *console) progress(payments int) func(submitted, confirmed int) {
	var last time.Time
	return func(submitted, confirmed int) {
		if payments > 1 && time.Since(last) >= time.Second {
			last = time.Now()
			c.notef("%d of %d submitted, %d confirmed", submitted, payments, confirmed)
		}
	}
}

// report gives every hash, where a tool's answer gives the first few.
func (c *console) report(receipt courier.Receipt, key string) error {
	answer := receipt.Answer()
	if answer.Transactions > 0 {
		answer.TxHashes = receipt.Hashes()
	}
	if c.asJSON {
		return printJSON(c.out, struct {
			courier.Answer
			Key string `json:"key"`
		}{answer, key})
	}
	if answer.Status == courier.Held {
		answer.NextStep = "To approve it:"
	} else if !answer.Repeated {
		answer.NextStep = "Key: " + key
	}
	_, err := fmt.Fprint(c.out, answer.Text())
	return err
}
