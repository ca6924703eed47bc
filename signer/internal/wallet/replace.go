package wallet

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/binding"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// ResetLog starts a new log in place of one that cannot be used, and returns where the old
// one went. A sealed wallet is locked first, and accepts its policy file as that stands.
func (o *Owner) ResetLog(passphrase *console.Passphrase) (kept string, err error) {
	w := o.sealed
	if w == nil {
		return o.Log.Reset(nil)
	}
	accepted, err := proposed(o.Config, "")
	if err != nil {
		return "", err
	}
	console.Tell("A new log would put this policy in force:\n%s", report.PolicyChange(audit.Accepted{}, accepted))
	unsealed, err := w.Unseal(passphrase)
	if err != nil {
		return "", err
	}
	if _, err := w.Service().Lock(); err != nil {
		return "", err
	}
	if kept, err = o.Log.Reset(unsealed.LogSecret()); err != nil {
		return kept, fmt.Errorf("%w The wallet is now locked", err)
	}
	state := signing.WalletState{Log: o.Log, Address: w.storedAddress()}
	if err := sealLog(&state, unsealed, accepted); err != nil {
		return kept, err
	}
	return kept, w.Unlock(unsealed)
}

// MoveLog binds the log's wallets to another path. It moves the file there, unless that
// has been done by hand. It locks a sealed wallet.
func (w *Wallet) MoveLog(to string, passphrase *console.Passphrase) error {
	if w.Config.AuditNamed && binding.SameLog(w.Config.AuditLog, to) {
		w.Config.AuditNamed = false // the variable has been changed already
	}
	o := w.Owner()
	wallets := boundTo(o.Config)
	switch {
	case len(wallets) == 0:
		return fault.New(audit.Unavailable, "no wallet is bound to %s, so there is nothing to move. Name the log as it is now in %s.", o.Log.Path(), config.EnvAuditLog)
	case o.Config.AuditLog == to:
		return fault.New(fault.InvalidArgument, "the log is at %s already.", to)
	}
	rebind := func() (err error) {
		for _, name := range wallets {
			err = errors.Join(err, name.Rebind(o.Config.Dir, to))
		}
		return err
	}

	_, missing := os.Stat(o.Config.AuditLog)
	movedByHand, source := errors.Is(missing, fs.ErrNotExist), o.Config
	if movedByHand {
		source.AuditLog = to
	}
	log := audit.New(source, nil)
	defer log.Close()
	if err := log.Open(); err != nil {
		return err
	}
	if o.sealed != nil {
		unsealed, err := w.Unseal(passphrase)
		if err != nil {
			return err
		}
		if _, err := w.Service().Lock(); err != nil {
			return err
		}
		console.Tell("The wallet is now locked. Run `%s`.", w.Config.Command("unlock"))
		if err := log.Guard(unsealed.LogSecret()); err != nil {
			return err
		}
	}
	// This checks the log, and takes up the restrictions that wait beside it.
	if err := log.Update(func(*audit.Tx) error { return nil }); err != nil {
		return err
	}
	if movedByHand {
		return rebind()
	}
	return log.Move(to, rebind)
}
