// Package signing decides, for the signer's tools and its commands alike. A WalletState
// reads and has no key. A Signer adds the key: Sign is the one path from bytes to a
// signature. An Owner approves and resumes, and is never given to a tool. Package report
// puts the results into words.
package signing

import (
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
)

// PolicySource gives the policy in force.
type PolicySource interface{ Current() (policy.Policy, error) }

// WalletState is one wallet's policy and log.
type WalletState struct {
	Config    config.Config
	Policy    PolicySource
	Log       *audit.Log
	Address   cardano.Address
	KeySource string
	// PublicKeys gives the co-signing keys. It is nil where the wallet's key is not at hand.
	PublicKeys func(keys.Name) (keys.Public, error)
}

// KeyHash gives the hash of the wallet's payment key.
func (w *WalletState) KeyHash() cardano.Hash28 {
	hash, _ := w.Address.PaymentKey()
	return hash
}

// Enrol has the log remember from the start that it is this wallet's, and any policy file.
func (w *WalletState) Enrol() error {
	p, err := w.Policy.Current()
	if err != nil {
		return err
	}
	var known bool
	err = w.Log.View(func(t *audit.Tx) error {
		known = slices.Contains(t.Wallets, w.KeyHash()) && (t.PolicyFile != "" || p.File == "")
		return nil
	})
	if err != nil || known {
		return err
	}
	return w.Log.Update(func(t *audit.Tx) error {
		if !slices.Contains(t.Wallets, w.KeyHash()) {
			t.Wallets = append(t.Wallets, w.KeyHash())
		}
		return w.admit(t, p)
	})
}

// UseAccepted has a sealed wallet go by the policy in its log, in place of files and variables.
func (w *WalletState) UseAccepted() (a audit.Accepted, err error) {
	var p policy.Policy
	if err = w.Log.View(func(t *audit.Tx) (err error) { a, err = t.Accepted(); return err }); err == nil {
		w.Config.PerTx, w.Config.Daily, w.Config.Network = a.PerTx, a.Daily, a.Network
		p, err = policy.FromText(w.Config, a.File, a.Text)
	}
	w.Policy = fixedPolicy{p, err}
	return a, err
}

type fixedPolicy struct {
	policy policy.Policy
	err    error
}

func (f fixedPolicy) Current() (policy.Policy, error) { return f.policy, f.err }

// admit refuses the default policy on a log that has had a file, which may have been stricter.
func (w *WalletState) admit(t *audit.Tx, p policy.Policy) error {
	if p.File != "" {
		t.PolicyFile = strings.ToValidUTF8(p.File, "?")
	} else if t.PolicyFile != "" {
		return config.Errorf("the policy file %s was in force, and there is none at %s. Signing is stopped until the owner puts it there or names it in %s. "+
			"For the default policy, they write `version = 1` there.", t.PolicyFile, w.Config.PolicyFile, config.EnvPolicyFile)
	}
	return nil
}

// View runs read on the policy in force and the log as it stands.
func (w *WalletState) View(read func(*audit.Tx, policy.Policy) error) error {
	p, err := w.Policy.Current()
	if err != nil {
		return err
	}
	return w.Log.View(func(t *audit.Tx) error {
		if err := w.admit(t, p); err != nil {
			return err
		}
		return read(t, p)
	})
}
