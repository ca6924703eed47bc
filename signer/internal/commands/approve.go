package commands

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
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

An approval covers that one transaction, for an hour: the agent then signs it again.`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeHolds,
	}
	asJSON := jsonFlag(cmd)
	yes := cmd.Flags().BoolP("yes", "y", false, "approve HASH, given in full, without asking")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		// A shortened hash could be matched by a transaction that the owner has not seen.
		if *yes && (len(args) == 0 || new(cardano.Hash32).UnmarshalText([]byte(args[0])) != nil) {
			return fault.Invalid("--yes", "needs the transaction's whole hash.")
		}
		owner, waiting, err := openHolds(args)
		switch {
		case err != nil:
			return err
		case *yes:
			console.Tell("%s", waiting[0].Text())
			return answer(owner, waiting[0], true, *asJSON)
		case *asJSON:
			return console.PrintJSON(waiting)
		case len(waiting) == 0:
			console.Tell("Nothing waits for approval in %s.", owner.Log.Path())
			return nil
		}
		return review(owner, waiting, len(args) > 0)
	}
	return cmd
}

func denyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "deny HASH", Short: "Refuse a held transaction for good",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeHolds,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		owner, waiting, err := openHolds(args)
		if err != nil {
			return err
		}
		return answer(owner, waiting[0], false, *asJSON)
	}
	return cmd
}

// openHolds gives every hold or, if args has a hash, exactly one.
func openHolds(args []string) (signing.Owner, []report.Approval, error) {
	log, err := wallet.OpenLog(true)
	owner := signing.Owner{Log: log}
	if err != nil {
		return owner, nil, err
	}
	waiting, err := approvals(owner)
	if err != nil || len(args) == 0 {
		return owner, waiting, err
	}
	start := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(args[0])), "0x")
	waiting = slices.DeleteFunc(waiting, func(w report.Approval) bool { return start == "" || !strings.HasPrefix(w.TxHash.String(), start) })
	switch len(waiting) {
	case 0:
		return owner, nil, fault.New(fault.NotFound, "no transaction with that hash waits in %s. A hold lasts an hour; the agent can ask again.", log.Path())
	case 1:
		return owner, waiting, nil
	default:
		return owner, nil, fault.Invalid("HASH", "%d holds match. Give more of it, or run `vector-signer approve` to go through them.", len(waiting))
	}
}

func completeHolds(*cobra.Command, []string, string) (hashes []cobra.Completion, _ cobra.ShellCompDirective) {
	_, waiting, _ := openHolds(nil) // a failure offers nothing
	for _, w := range waiting {
		hashes = append(hashes, cobra.CompletionWithDesc(w.TxHash.String(), w.Outflow.String()))
	}
	return hashes, cobra.ShellCompDirectiveNoFileComp
}

// review asks on the terminal itself, so that no pipe answers for the owner or
// hides what is being asked.
func review(owner signing.Owner, waiting []report.Approval, named bool) error {
	in, out, err := console.OpenTerminal()
	if err != nil {
		for _, w := range waiting {
			fmt.Println(w.Text())
		}
		const hint = "there is no terminal to ask on. Run `vector-signer approve HASH --yes` or `vector-signer deny HASH`."
		if named {
			return fault.New(fault.InvalidArgument, hint)
		}
		console.Tell("%d waiting; %s", len(waiting), hint)
		return nil
	}
	defer in.Close()
	defer out.Close()
	replies := bufio.NewScanner(in)
	for i, listed := range waiting {
		// Each answer changes what is left of the budget for the next.
		current, err := approvals(owner)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(current, func(w report.Approval) bool { return w.TxHash == listed.TxHash && w.Wallet == listed.Wallet })
		if at < 0 {
			console.Tell("%s no longer waits.", listed.TxHash)
			continue
		}
		w := current[at]
		fmt.Fprintf(out, "\nHeld transaction %d of %d\n%s\n%s Type approve, deny or skip [skip]: ", i+1, len(waiting), w.Text(), w.Question())
		if !replies.Scan() {
			return replies.Err()
		}
		switch strings.ToLower(strings.TrimSpace(replies.Text())) {
		case "approve", "a", "yes", "y":
			err = answer(owner, w, true, false)
		case "deny", "d", "no", "n":
			err = answer(owner, w, false, false)
		default:
			console.Tell("Skipped %s.", w.TxHash)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type answered struct {
	TxHash   cardano.Hash32 `json:"txHash"`
	Approved bool           `json:"approved"`
}

func answer(owner signing.Owner, w report.Approval, approve, asJSON bool) error {
	act, message := owner.Deny, "Denied %s. It will never be signed."
	if approve {
		act, message = owner.Approve, "Approved %s. The agent has an hour to sign it again."
	}
	if err := act(w.Waiting); err != nil {
		return err
	}
	if console.Tell(message, w.TxHash); asJSON {
		return console.PrintJSON(answered{w.TxHash, approve})
	}
	return nil
}

func approvals(owner signing.Owner) (all []report.Approval, err error) {
	waiting, err := owner.Waiting()
	for _, w := range waiting {
		all = append(all, report.ApprovalOf(w))
	}
	return all, err
}
