package install

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/confine"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
	"github.com/vectormcp/vector-mcp/signer/internal/wallet"
)

// DoctorCommand is `vector-signer doctor`.
func DoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the key, the policy, the audit log and the confinement",
		Long: `Doctor starts as the server does, checks each part even if another fails, and names the fix.
Run it with the variables that your MCP client gives the signer. It signs nothing.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			w, err := wallet.For(cmd)
			if err != nil {
				return err
			}
			var found checkup
			state, opened := found.key(w)
			found.protection(w)
			// The server reads its policy and log only once it is confined.
			barriers, confined := wallet.Confine(state)
			found.policy(state)
			found.log(state, opened, w.Sealed())
			found.confinement(barriers, confined)
			if found.failures > 0 {
				return config.Errorf("%d of the checks failed.", found.failures)
			}
			return nil
		},
	}
}

// checkup prints each finding as it is made.
type checkup struct{ failures int }

func (c *checkup) note(level, part, text string) { fmt.Printf("%-4s  %-11s  %s\n", level, part, text) }

func (c *checkup) report(part string, err error, format string, args ...any) {
	if err != nil {
		c.failures++
		c.note("FAIL", part, err.Error())
		return
	}
	c.note("ok", part, fmt.Sprintf(format, args...))
}

// key gives what the other checks need, with or without a key, and why the log did not open.
func (c *checkup) key(w *wallet.Wallet) (*signing.WalletState, error) {
	identity, err := w.Identify()
	if err != nil {
		c.report("key", err, "")
		owner := w.Owner()
		return &signing.WalletState{Config: owner.Config, Policy: policy.NewSource(owner.Config), Log: owner.Log}, owner.Log.Open()
	}
	c.report("key", nil, "%s, from the %s", identity.Address, identity.KeySource)
	if w.Sealed() {
		return identity, nil
	}
	state := w.StateOf(identity.Address)
	return &state, state.Log.Open()
}

func (c *checkup) protection(w *wallet.Wallet) {
	if found, err := w.Protection(); err != nil || found.Process > 0 && !found.Unaccepted {
		c.report("seal", err, "%s", found)
	} else {
		c.note("warn", "seal", found.String())
	}
}

func (c *checkup) policy(state *signing.WalletState) {
	current, err := state.Policy.Current()
	if _, lost := report.LimitsOf(state); fault.CodeOf(lost) == config.Bad {
		err = lost
	}
	origin := state.Config.PolicyFile
	if _, err := os.Stat(origin); errors.Is(err, os.ErrNotExist) {
		origin = "no file at " + origin
	}
	c.report("policy", err, "%s per transaction, %s in 24 hours (%s)", current.PerTx, current.Daily, origin)
}

func (c *checkup) log(state *signing.WalletState, err error, sealed bool) {
	if err == nil && !state.Log.Made() {
		c.report("log", nil, "the signer will make %s when it starts", state.Log.Path())
		return
	}
	var head audit.Head
	if err == nil {
		head, err = state.Log.Verify(nil)
	}
	if err == nil && !sealed {
		err = state.Log.Update(func(*audit.Tx) error { return nil })
	}
	c.report("log", err, "%s is intact, with %d record(s)", state.Log.Path(), head.Seq)
	if limits, err := report.LimitsOf(state); err == nil && limits.Mode != report.Active {
		c.note("warn", "log", fmt.Sprintf("signing is %s. Run `%s`.", limits.Mode, state.Config.Command("resume")))
	}
}

func (c *checkup) confinement(report confine.Report, err error) {
	if err != nil || report.Complete() {
		c.report("confinement", err, "%s", report)
		return
	}
	fix := "Only Linux has all three barriers."
	if runtime.GOOS == "linux" {
		fix = "Use a kernel with seccomp and Landlock (5.13 or later, with landlock in its lsm= list), or the systemd unit."
	}
	c.note("warn", "confinement", report.String()+". "+fix)
}
