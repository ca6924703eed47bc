package wallet

import (
	"maps"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/binding"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/keystore"
	"github.com/vectormcp/vector-mcp/signer/internal/service"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// Owner is a log with what its owner can do to it. It needs neither the policy nor a key
// that is not sealed, and so works when either is broken.
type Owner struct {
	Config config.Config
	Log    *audit.Log
	// Others are the profile's other logs.
	Others []string

	// sealed is set if the log is that of a sealed wallet.
	sealed *Wallet
}

// Owner finds the log that the variable names, or else the wallet's. It opens nothing.
func (w *Wallet) Owner() *Owner {
	o := &Owner{}
	logs := slices.Compact(slices.Sorted(maps.Values(binding.All(w.Config.Dir))))
	unnamed := *w
	unnamed.Config.AuditNamed = false
	switch address, known := w.address(); {
	case known && !w.Config.AuditNamed:
		o.Config, o.Log = w.logOf(address)
	case len(logs) == 1 && !w.Config.AuditNamed:
		unnamed.Config.AuditLog = logs[0]
		o.Config, o.Log = w.logAt(unnamed.Config)
	default:
		o.Config, o.Log = (&Wallet{}).logAt(w.Config)
	}
	if w.Sealed() {
		if own, _ := unnamed.logOf(w.storedAddress()); binding.SameLog(own.AuditLog, o.Config.AuditLog) {
			o.sealed = w
		}
	}
	o.Others = slices.DeleteFunc(logs, func(log string) bool { return binding.SameLog(log, o.Config.AuditLog) })
	return o
}

// address gives the wallet's, if the key file or a variable does.
func (w *Wallet) address() (address cardano.Address, known bool) {
	if w.stored.Address != "" {
		return w.storedAddress(), true
	}
	key, err := keys.FromEnvironment()
	if err != nil {
		return address, false
	}
	return key.Address(), true
}

// Expect fails on a path with no log, since a command would seem to succeed on a new one.
// With mayBeFirst, the very first log of a wallet in the usual place is let through.
func (o *Owner) Expect(mayBeFirst bool) error {
	// The agent's client may name a log that the owner's shell does not, and a pause would miss it.
	for _, other := range o.Others {
		console.Tell("Note: this does not reach signers that use %s. For those, put %s before the command.", other, config.LogAssignment(other))
	}
	c := o.Config
	if !o.Log.Unused() || mayBeFirst && len(o.Others) == 0 && !c.AuditNamed && (c.Profile == "" || keystore.Recorded(c.KeyFile())) {
		return nil
	}
	return fault.New(audit.Unavailable, "there is no audit log at %s, so nothing was done. Check --profile and %s. A signer makes its log when it first starts.%s", o.Log.Path(), config.EnvAuditLog, c.OtherProfiles())
}

// Restrict pauses, or denies a hold. It needs no passphrase.
func (o *Owner) Restrict(r audit.Restriction) error {
	// If the log cannot be opened, Restrict says so, and leaves r beside it.
	if o.Log.Made() {
		_ = o.Log.Open()
	} else {
		_ = o.Log.Prepare()
	}
	// A running service counts even if the key file has since been swapped for one that is not sealed.
	running := service.Client{Config: o.Config}
	if process, _ := running.Process(); o.sealed != nil || process > 0 && !o.Config.AuditNamed {
		return running.Restrict(r, o.Log)
	}
	return o.Log.Restrict(r)
}

// Authorise gives the means to loosen the signer. For a sealed wallet it asks for the passphrase.
func (o *Owner) Authorise(passphrase *console.Passphrase) (do func(signing.Act) error, err error) {
	if o.sealed == nil {
		return signing.Owner{Log: o.Log}.Do, o.Log.Prepare()
	}
	unsealed, err := o.sealed.Unseal(passphrase)
	return func(act signing.Act) error { return service.Do(unsealed, act) }, err
}

// Unlocked fails if the wallet is sealed and locked.
func (o *Owner) Unlocked() error {
	if o.sealed != nil {
		if process, err := o.sealed.Service().Process(); process == 0 && err == nil {
			return o.sealed.Service().ErrLocked()
		}
	}
	return nil
}
