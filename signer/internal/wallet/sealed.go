package wallet

import (
	"errors"
	"log/slog"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/service"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

func (w *Wallet) checkSealed() error {
	given, err := keys.FromEnvironment()
	if err != nil && !errors.Is(err, keys.ErrNoSource) {
		return err
	}
	return w.agreesWith(given)
}

// ExpectSealed fails, with the next step, unless the wallet is sealed.
func (w *Wallet) ExpectSealed() error {
	switch {
	case w.unreadable != nil:
		return w.inKeyFile(w.unreadable)
	case !w.Stored():
		return w.errNoWallet()
	case !w.Sealed():
		return fault.New(fault.InvalidArgument, "this wallet has no passphrase, so it is never locked, and its policy file is in force as it stands. To give it one, run `%s`.", w.Config.Command("seal"))
	}
	return nil
}

// readSealed opens a sealed wallet's log without the key, and so without proof of its
// content. The state is whole enough for its address and a pause, even with an error.
func (w *Wallet) readSealed() (*signing.WalletState, audit.Accepted, error) {
	state := w.StateOf(w.storedAddress())
	state.KeySource = w.keySource()
	_ = state.Log.Open() // the next step says what is wrong
	accepted, err := state.UseAccepted()
	return &state, accepted, err
}

func (w *Wallet) sealedTools() ([]tool.Tool, error) {
	if c := w.Config; c.PerTx != nil || c.Daily != nil || c.PolicyNamed || c.AuditNamed {
		slog.Warn("a sealed wallet goes by the policy that its owner accepted and by its own log, not by this client's variables")
	}
	slog.Info("ready", "address", w.stored.Address, "sealed", true)
	own := *w
	own.Config.AuditNamed = false
	return w.Service().Tools(func() *signing.WalletState { state, _, _ := own.readSealed(); return state }), w.checkSealed()
}

// Unseal asks for the passphrase, and gives the key.
func (w *Wallet) Unseal(passphrase *console.Passphrase) (service.Wallet, error) {
	var secret []byte
	err := passphrase.Ask(func(text string) (err error) {
		if secret, err = w.stored.Unseal(text); err != nil {
			return fault.New(fault.InvalidArgument, "%v.", err)
		}
		return nil
	})
	if err == nil {
		_, err = w.keyOf(secret)
	}
	return w.unsealed(secret), err
}

func (w *Wallet) unsealed(secret []byte) service.Wallet {
	c, _ := w.logOf(w.storedAddress())
	return service.Wallet{Config: c, AccountKey: secret, KeySource: w.keySource()}
}

// Unlock starts the service, and says how the wallet stands.
func (w *Wallet) Unlock(unsealed service.Wallet) error {
	if err := service.Start(unsealed); err != nil {
		return fault.New(fault.CodeOf(err), "the wallet stays locked: %v", err)
	}
	protection, err := w.Protection()
	console.Tell("%s", protection)
	return err
}
