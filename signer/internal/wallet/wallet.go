// Package wallet finds a profile's key, policy and log, and opens them for a command,
// whether the wallet is sealed or not.
package wallet

import (
	"cmp"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/confine"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/keystore"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/service"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
	"github.com/vectormcp/vector-mcp/signer/internal/tools"
)

// Wallet is one profile's wallet, as far as its key file tells.
type Wallet struct {
	Config config.Config

	stored keystore.Wallet
	// unreadable is why the key file cannot be used. That stops no pause and no lock.
	unreadable error
}

// Find reads the key file, if there is one.
func Find(c config.Config) *Wallet {
	w := &Wallet{Config: c}
	if keystore.Recorded(c.KeyFile()) {
		var content []byte
		if content, w.unreadable = keys.ReadPrivateFile(c.KeyFile()); w.unreadable == nil {
			w.stored, w.unreadable = keystore.Parse(content)
		}
	}
	return w
}

// For is Find for the profile that a command line names.
func For(cmd *cobra.Command) (*Wallet, error) {
	c, err := console.Settings(cmd)
	if err != nil {
		return nil, err
	}
	return Find(c), nil
}

// Stored reports whether there is a key file.
func (w *Wallet) Stored() bool { return w.stored.Address != "" || w.unreadable != nil }

// Sealed reports whether the key is under a passphrase.
func (w *Wallet) Sealed() bool { return w.stored.Place == keystore.Sealed }

// Service reaches a sealed wallet while it is unlocked.
func (w *Wallet) Service() service.Client { return service.Client{Config: w.Config} }

// storedAddress has been checked by keystore.Parse.
func (w *Wallet) storedAddress() cardano.Address {
	return cardano.Must[cardano.Address](w.stored.Address)
}

// Signer loads the key of a wallet that is not sealed, and checks its policy. It makes no file.
func (w *Wallet) Signer() (*signing.Signer, error) {
	key, err := w.Key()
	if err != nil {
		return nil, err
	}
	signer := signing.NewSigner(w.StateOf(key.Address()), key)
	_, err = signer.Policy.Current()
	return signer, err
}

// StateOf finds the policy file and the log of the wallet with this address, and opens neither.
func (w *Wallet) StateOf(address cardano.Address) signing.WalletState {
	c, log := w.logOf(address)
	return signing.WalletState{Config: c, Policy: policy.NewSource(c), Log: log, Address: address}
}

// Identify gives a state that has only the address and the settings.
func (w *Wallet) Identify() (*signing.WalletState, error) {
	if w.Sealed() {
		state, _, _ := w.readSealed() // the address does not depend on the log
		return state, w.checkSealed()
	}
	key, err := w.Key()
	if err != nil {
		return nil, err
	}
	return signing.NewSigner(signing.WalletState{Config: w.Config}, key).WalletState, nil
}

// Read opens the wallet for a command that changes nothing, and makes no file.
func (w *Wallet) Read() (*signing.WalletState, error) {
	if w.Sealed() {
		state, _, err := w.readSealed()
		return state, cmp.Or(w.checkSealed(), err)
	}
	signer, err := w.Signer()
	if err != nil {
		return nil, err
	}
	return signer.WalletState, signer.Log.Open()
}

// Sign asks the service or, if the wallet is not sealed, signs in this process, confined.
func (w *Wallet) Sign(request signing.Request) (d report.Decision, err error) {
	var decided signing.Decision
	if w.Sealed() {
		if err = w.checkSealed(); err == nil {
			decided, err = w.Service().Sign(request)
		}
		return report.DecisionOf(decided, w.Config), err
	}
	signer, err := w.Signer()
	if err != nil {
		return d, err
	}
	if err := prepare(signer.WalletState); err != nil {
		return d, err
	}
	if _, err := Confine(signer.WalletState); err != nil {
		return d, err
	}
	decided, err = signer.Sign(request)
	return report.DecisionOf(decided, signer.Config), err
}

// Tools readies the agent's tools, and confines a process that has the key. A bad log
// stops signing but not the server: clients hide the last words of a server that exits,
// whereas a tool's answer reaches the owner.
func (w *Wallet) Tools() ([]tool.Tool, error) {
	if w.Sealed() {
		return w.sealedTools()
	}
	signer, err := w.Signer()
	if err != nil {
		return nil, err
	}
	if err := prepare(signer.WalletState); err != nil {
		slog.Error("signing is stopped", "error", err)
	}
	barriers, err := Confine(signer.WalletState)
	if err == nil {
		slog.Info("ready", "address", signer.Address, "log", signer.Log.Path(), "confinement", barriers)
	}
	return tools.All(signer), err
}

// Confine leaves open only the directories of the policy and the log.
func Confine(state *signing.WalletState) (confine.Report, error) {
	policyFile, logDir := state.Config.PolicyFile, filepath.Dir(state.Log.Path())
	access := confine.Access{Read: []string{filepath.Dir(policyFile)}}
	if target, err := filepath.EvalSymlinks(policyFile); err == nil {
		access.Read = append(access.Read, filepath.Dir(target))
	}
	if info, err := os.Stat(logDir); err == nil && info.IsDir() {
		access.Write = []string{logDir}
	}
	return confine.Apply(access)
}
