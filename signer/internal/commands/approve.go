package commands

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
	"github.com/vectormcp/vector-mcp/signer/internal/wallet"
)

func approveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "approve [HASH]", Short: "Review held transactions, and approve or deny each",
		Long: `Approve shows each held transaction, decoded from its own bytes, and asks on the terminal.
With no terminal, or with --json, it only lists them. HASH picks one; its start is enough.

The approval of a plain payment covers that payment once, even if it is built again. Any
other covers one transaction. A sealed wallet asks for its passphrase.`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeHolds,
	}
	asJSON, passphrase := jsonFlag(cmd), console.PassphraseFlag(cmd)
	yes := cmd.Flags().BoolP("yes", "y", false, "approve HASH, given in full, without asking")
	cmd.RunE = onWallet(func(w *wallet.Wallet, args []string) error {
		// A shortened hash could be matched by a transaction that the owner has not seen.
		if *yes && (len(args) == 0 || new(cardano.Hash32).UnmarshalText([]byte(args[0])) != nil) {
			return fault.Invalid("--yes", "needs the transaction's whole hash.")
		}
		owner, waiting, err := openHolds(w, args)
		a := &answerer{owner: owner, passphrase: passphrase, asJSON: *asJSON}
		switch {
		case err != nil:
			return err
		case *yes:
			console.Tell("%s", waiting[0].Text())
			return a.approve(waiting[0])
		case *asJSON:
			return console.PrintJSON(waiting)
		case len(waiting) == 0:
			console.Tell("Nothing waits for approval in %s.%s", owner.Log.Path(), w.Config.OtherProfiles())
			return nil
		}
		return a.review(waiting, len(args) > 0)
	})
	return cmd
}

func denyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "deny HASH", Short: "Refuse a held transaction for good",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeHolds,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = onWallet(func(w *wallet.Wallet, args []string) error {
		owner, waiting, err := openHolds(w, args)
		if err != nil {
			return err
		}
		return (&answerer{owner: owner, asJSON: *asJSON}).deny(waiting[0])
	})
	return cmd
}

// openHolds gives every hold or, if args has a hash, exactly one.
func openHolds(w *wallet.Wallet, args []string) (*wallet.Owner, []report.Approval, error) {
	owner, err := openLog(w, true)
	if err != nil {
		return nil, nil, err
	}
	waiting, err := approvals(owner.Log)
	if err != nil || len(args) == 0 {
		return owner, waiting, err
	}
	start := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(args[0])), "0x")
	waiting = slices.DeleteFunc(waiting, func(w report.Approval) bool { return start == "" || !strings.HasPrefix(w.TxHash.String(), start) })
	switch len(waiting) {
	case 0:
		return nil, nil, fault.New(fault.NotFound, "no transaction with that hash waits in %s. If its hold has ended, the agent can ask again.%s", owner.Log.Path(), w.Config.OtherProfiles())
	case 1:
		return owner, waiting, nil
	default:
		return nil, nil, fault.Invalid("HASH", "%d holds match. Give more of it, or run `%s` to go through them.", len(waiting), owner.Config.Command("approve"))
	}
}

func approvals(log *audit.Log) (all []report.Approval, err error) {
	waiting, err := signing.Owner{Log: log}.Waiting()
	for _, w := range waiting {
		all = append(all, report.ApprovalOf(w))
	}
	return all, err
}

func completeHolds(cmd *cobra.Command, _ []string, _ string) (hashes []cobra.Completion, _ cobra.ShellCompDirective) {
	if w, err := wallet.For(cmd); err == nil {
		_, waiting, _ := openHolds(w, nil) // a failure offers nothing
		for _, w := range waiting {
			hashes = append(hashes, cobra.CompletionWithDesc(w.TxHash.String(), w.Outflow.String()))
		}
	}
	return hashes, cobra.ShellCompDirectiveNoFileComp
}

// answerer gives the owner's answers. It asks for the passphrase once, at the first approval.
type answerer struct {
	owner      *wallet.Owner
	passphrase *console.Passphrase
	asJSON     bool
	do         func(signing.Act) error
}

// review asks on the terminal itself, so that no pipe answers for the owner or
// hides what is being asked.
func (a *answerer) review(waiting []report.Approval, named bool) error {
	in, out, err := console.OpenTerminal()
	if err != nil {
		for _, w := range waiting {
			fmt.Println(w.Text())
		}
		c := a.owner.Config
		hint := fmt.Sprintf("there is no terminal to ask on. Run `%s` or `%s`.", c.Command("approve HASH --yes"), c.Command("deny HASH"))
		if named {
			return fault.New(fault.InvalidArgument, "%s", hint)
		}
		console.Tell("%d waiting; %s", len(waiting), hint)
		return nil
	}
	defer in.Close()
	defer out.Close()
	if err := a.owner.Unlocked(); err != nil {
		return err
	}
	replies := bufio.NewScanner(in)
	for i, listed := range waiting {
		// Each answer changes what is left of the budget for the next.
		current, err := approvals(a.owner.Log)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(current, func(w report.Approval) bool { return w.Hold.Subject == listed.Hold.Subject })
		if at < 0 {
			console.Tell("%s no longer waits.", listed.TxHash)
			continue
		}
		fmt.Fprintf(out, "\nHeld transaction %d of %d\n", i+1, len(waiting))
		if err := a.ask(out, replies, current[at]); err != nil {
			return err
		}
	}
	return nil
}

func (a *answerer) ask(out io.Writer, replies *bufio.Scanner, w report.Approval) error {
	for screen := w.Text(); ; {
		fmt.Fprintf(out, "%s\n%s Type approve, deny or skip [skip]: ", screen, w.Question())
		if !replies.Scan() {
			return replies.Err()
		}
		switch strings.ToLower(strings.TrimSpace(replies.Text())) {
		case "approve", "a", "yes", "y":
			return a.approve(w)
		case "deny", "d", "no", "n":
			return a.deny(w)
		case "skip", "s", "":
			console.Tell("Skipped %s.", w.TxHash)
			return nil
		case "list", "l":
			screen = w.Preview.Text()
		default:
			screen = "That is not one of the answers."
		}
	}
}

func (a *answerer) approve(w report.Approval) (err error) {
	if err := a.owner.Unlocked(); err != nil {
		return err
	}
	if a.do == nil {
		if a.do, err = a.owner.Authorise(a.passphrase); err != nil {
			return err
		}
	}
	if err := a.do(w.Approval()); err != nil {
		return err
	}
	console.Tell("Approved %s. The agent can now sign it.", w.TxHash)
	return a.print(answered{w.TxHash, true})
}

func (a *answerer) deny(w report.Approval) error {
	if err := a.owner.Restrict(w.Denial()); err != nil {
		return err
	}
	console.Tell("Denied %s. It will never be signed.", w.TxHash)
	return a.print(answered{w.TxHash, false})
}

type answered struct {
	TxHash   cardano.Hash32 `json:"txHash"`
	Approved bool           `json:"approved"`
}

func (a *answerer) print(answer answered) error {
	if !a.asJSON {
		return nil
	}
	return console.PrintJSON(answer)
}
