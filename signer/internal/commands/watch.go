package commands

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/wallet"
)

const (
	watchInterval = 500 * time.Millisecond
	// notifierTime keeps a command that hangs from hiding later holds.
	notifierTime = 30 * time.Second
)

func watchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "watch", Short: "Report each hold as it happens", Args: cobra.NoArgs,
		Long: `Watch prints a line for each hold that waits, and for each new one, until it is interrupted.

With --exec it also has the shell run COMMAND for each. The variables VECTOR_HOLD_SUMMARY,
VECTOR_HOLD_HASH and VECTOR_HOLD_COMMAND hold only the signer's own words. The whole hold
is on standard input as JSON, with the agent's words in agentReason.`,
		Example: `  vector-signer watch --exec 'notify-send "Payment held" "$VECTOR_HOLD_SUMMARY"'`,
	}
	asJSON := cmd.Flags().Bool("json", false, "write each hold as a line of JSON")
	notifier := cmd.Flags().String("exec", "", "run this shell `command` for each hold")
	cmd.RunE = onWallet(func(w *wallet.Wallet, _ []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		owner, err := openLog(w, true)
		if err != nil {
			return err
		}
		console.Tell("Watching %s.", owner.Log.Path())
		watcher := watcher{wallet: w, owner: owner, asJSON: *asJSON, notifier: *notifier}
		for {
			if err := watcher.look(ctx); err != nil {
				return err
			}
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(watchInterval):
			}
		}
	})
	return cmd
}

type watcher struct {
	wallet   *wallet.Wallet
	owner    *wallet.Owner
	asJSON   bool
	notifier string

	head     audit.Head
	reported map[audit.Subject]time.Time
	failure  string
}

// look reports the holds that are new. A log that cannot be read is told of once, and tried again.
func (w *watcher) look(ctx context.Context) error {
	waiting, changed, err := w.read()
	if err != nil && err.Error() != w.failure {
		console.Tell("vector-signer: %v", err)
	}
	if w.failure = fmt.Sprint(err); !changed {
		return nil
	}
	before := w.reported
	w.reported = map[audit.Subject]time.Time{}
	for _, hold := range waiting {
		if hold.Approved {
			continue
		}
		if w.reported[hold.Hold.Subject] = hold.Hold.Since; !before[hold.Hold.Subject].Equal(hold.Hold.Since) {
			if err := w.report(ctx, hold); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *watcher) read() (waiting []report.Approval, changed bool, err error) {
	// The log is found afresh, since it may have been made or moved.
	w.owner.Log.Close()
	w.owner = w.wallet.Owner()
	var head audit.Head
	if err = w.owner.Log.Open(); err == nil {
		err = w.owner.Log.View(func(t *audit.Tx) error { head = t.Head; return nil })
	}
	if err != nil || head == w.head {
		return nil, false, err
	}
	if waiting, err = approvals(w.owner.Log); err == nil {
		w.head = head
	}
	return waiting, err == nil, err
}

func (w *watcher) report(ctx context.Context, hold report.Approval) error {
	whole, err := json.Marshal(hold, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	approve := w.owner.Config.Command("approve " + hold.TxHash.String())
	line := fmt.Sprintf("%s. Review it with: %s", hold.Headline(), approve)
	if w.asJSON {
		line = string(whole)
	}
	if err := console.PrintLine(line); err != nil || w.notifier == "" {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, notifierTime)
	defer cancel()
	shell := shellCommand(ctx, w.notifier)
	shell.Env = append(slices.DeleteFunc(os.Environ(), holdsKey),
		"VECTOR_HOLD_SUMMARY="+hold.Headline(), "VECTOR_HOLD_HASH="+hold.TxHash.String(), "VECTOR_HOLD_COMMAND="+approve)
	shell.Stdin, shell.Stdout, shell.Stderr, shell.WaitDelay = bytes.NewReader(append(whole, '\n')), os.Stderr, os.Stderr, time.Second
	if err := shell.Run(); err != nil {
		console.Tell("vector-signer: the command failed for %s: %v.", hold.TxHash, err)
	}
	return nil
}

func shellCommand(ctx context.Context, line string) *exec.Cmd {
	if runtime.GOOS == "windows" {
		return exec.CommandContext(ctx, "powershell", "-NoProfile", "-Command", line)
	}
	return exec.CommandContext(ctx, "/bin/sh", "-c", line)
}

func holdsKey(variable string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(variable), "=") // Windows ignores a name's case
	return name == keys.EnvMnemonic || name == keys.EnvPrivateKey
}
