package wallet

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/binding"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/jsonlog"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// logOf finds a wallet's log, and gives the settings that go with it. It makes no file. If
// the variable names another log than the wallet's, the log that it gives is barred.
func (w *Wallet) logOf(address cardano.Address) (config.Config, *audit.Log) {
	c, name := w.Config, binding.Of(address)
	bound, barred := name.Log(c.Dir)
	switch {
	case bound != "" && c.AuditNamed && !binding.SameLog(bound, c.AuditLog):
		barred = fault.New(audit.Unavailable, "this wallet's budget is kept in %s, so it may not have another in %s. Unset %s and start again. To keep the log there, the owner runs `%s`.",
			bound, c.AuditLog, config.EnvAuditLog, c.Command("log move "+config.ShellQuote(c.AuditLog)))
		fallthrough
	case bound != "":
		c.AuditLog = bound
	case !c.AuditNamed && isAnothers(c, address):
		c.AuditLog = filepath.Join(filepath.Dir(c.AuditLog), "audit-"+string(name)+".db")
	}
	if !c.AuditNamed && !w.Stored() && (c.AuditLog != w.Config.AuditLog || len(binding.All(c.Dir)) > 1) {
		// Without the key's variable, the owner's shell could not tell which wallet is meant.
		c.OwnerPrefix += config.LogAssignment(c.AuditLog) + " "
	}
	c, log := w.logAt(c)
	log.Bar(barred)
	return c, log
}

func (w *Wallet) logAt(c config.Config) (config.Config, *audit.Log) {
	c.AuditBound = w.Sealed() || len(boundTo(c)) > 0
	return c, audit.New(c, jsonlog.Records)
}

// boundTo lists the profile's wallets that use c's log.
func boundTo(c config.Config) (wallets []binding.Wallet) {
	for name, log := range binding.All(c.Dir) {
		if binding.SameLog(log, c.AuditLog) {
			wallets = append(wallets, name)
		}
	}
	return wallets
}

// isAnothers reports whether the usual log is known to be other wallets' and not this one's.
// One that cannot be read is not: it may hold this wallet's spending.
func isAnothers(c config.Config, address cardano.Address) bool {
	var wallets []cardano.Hash28
	if log := audit.New(c, jsonlog.Records); !log.Unused() && log.Open() == nil {
		defer log.Close()
		_ = log.View(func(t *audit.Tx) error { wallets = t.Wallets; return nil })
	}
	key, _ := address.PaymentKey()
	return !slices.Contains(wallets, key) && len(wallets)+len(boundTo(c)) > 0
}

// prepare makes the log if there has never been one, and binds the wallet to it.
func prepare(state *signing.WalletState) error {
	c, name := state.Config, binding.Of(state.Address)
	// A directory made after confinement could not be read, nor a policy written in it.
	_ = os.MkdirAll(filepath.Dir(c.PolicyFile), 0o700)
	if err := state.Log.Prepare(); err != nil {
		return err
	}
	_ = name.Bind(c.Dir, c.AuditLog) // the configuration directory may be read-only
	if bound, _ := name.Log(c.Dir); bound != "" && !binding.SameLog(bound, c.AuditLog) {
		state.Log.Bar(fault.New(audit.Unavailable, "this wallet has just been bound to the log %s by another signer. Start again.", bound))
	}
	return state.Enrol()
}
