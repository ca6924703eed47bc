package wallet

import (
	"cmp"

	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/service"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// Proposal is a sealed wallet's policy in force, and what would take its place.
type Proposal struct{ Current, Next audit.Accepted }

// Accept shows what would change and, given the passphrase, puts it in force.
func (w *Wallet) Accept(p Proposal, passphrase *console.Passphrase) error {
	if p.Next.Digest() == p.Current.Digest() {
		console.Tell("The policy in force is the same as %s.", cmp.Or(p.Next.File, "the default: there is no "+w.Config.PolicyFile))
		return nil
	}
	if _, err := policy.FromText(config.Config{Network: p.Next.Network}, p.Next.File, p.Next.Text); err != nil {
		return err
	}
	console.Tell("The policy would change like this:\n%s", report.PolicyChange(p.Current, p.Next))
	unsealed, err := w.Unseal(passphrase)
	if err != nil {
		return err
	}
	if err := service.Do(unsealed, signing.Act{Accept: &p.Next, Replaces: p.Current.Digest()}); err != nil {
		return err
	}
	console.Tell("The policy is in force.")
	return nil
}

// Accepted gives the policy in force.
func (w *Wallet) Accepted() (audit.Accepted, error) {
	_, accepted, err := w.readSealed()
	return accepted, err
}

// Propose reads the policy file and this shell's variables. A file and a network that
// were named before need not be named again.
func (w *Wallet) Propose() (p Proposal, err error) {
	if p.Current, err = w.Accepted(); err != nil {
		return p, err
	}
	c := w.Config
	if !c.PolicyNamed && p.Current.File != "" {
		c.PolicyFile, c.PolicyNamed = p.Current.File, true
	}
	p.Next, err = proposed(c, p.Current.Network)
	return p, err
}

func proposed(c config.Config, networkBefore string) (audit.Accepted, error) {
	p, err := policy.NewSource(c).Current()
	return audit.Accepted{File: p.File, Text: p.Text, PerTx: c.PerTx, Daily: c.Daily, Network: cmp.Or(c.Network, p.Network.Name, networkBefore)}, err
}
