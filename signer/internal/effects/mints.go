package effects

import (
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// MintKind says what a mint or a burn amounts to.
type MintKind string

// The kinds of mint and burn.
const (
	RecordMint      MintKind = "record_mint" // every token marks a record, which is judged as an output
	ModuleBurn      MintKind = "module_burn" // the one module token that is burnt
	RegistryBurn    MintKind = "registry_burn"
	Adoption        MintKind = "adoption" // an agent of the first registry becomes an identity
	AttestationBurn MintKind = "attestation_burn"
	DelegationBurn  MintKind = "delegation_burn"
	OtherMint       MintKind = "mint"
	OtherBurn       MintKind = "burn"
)

// Mint is a mint or a burn with its kind.
type Mint struct {
	tx.Mint
	Kind MintKind
	// OwnPolicy means that the key alone rules the token's policy.
	OwnPolicy bool
}

// Creates reports whether the transaction mints the token that marks a record.
func (e *Effects) Creates(record Output) bool {
	return slices.ContainsFunc(e.Mints, func(m Mint) bool { return m.Quantity > 0 && record.Value.Quantity(m.Asset) > 0 })
}

func (w Wallet) mints(e *Effects) (mints []Mint) {
	if len(e.Body.Mint) == 0 {
		return nil
	}
	inRecords, identities := map[cardano.Asset]int64{}, map[string]bool{}
	for _, output := range e.Outputs {
		if slices.Contains([]Role{OwnRecord, Identity, Attestation, Delegation}, output.Role) && len(output.Value.Tokens) == 1 {
			token := output.Value.Tokens[0].Asset
			inRecords[token]++
			identities[token.Name] = identities[token.Name] || output.Role == Identity
		}
	}
	moduleBurnt, own := false, w.ownPolicies(e.Transaction)
	for _, mint := range e.Body.Mint {
		policy := mint.Asset.Policy
		contract, _ := records.Minter(policy, w.Deployments...)
		kind := OtherBurn
		switch {
		case mint.Quantity > inRecords[mint.Asset]:
			kind = OtherMint
		case mint.Quantity > 0:
			kind = RecordMint
		case contract == records.Registry && identities[mint.Asset.Name]:
			kind = Adoption
		case contract == records.Registry:
			kind = RegistryBurn
		case contract == records.Module && mint.Quantity == -1 && !moduleBurnt:
			kind, moduleBurnt = ModuleBurn, true
		case policy.IsZero(): // as is the hash of a contract that a network lacks
		case slices.ContainsFunc(w.Deployments, func(d network.Deployment) bool { return d.Identity.Attestation.Hash == policy }):
			kind = AttestationBurn
		case slices.ContainsFunc(w.Deployments, func(d network.Deployment) bool { return d.Identity.Delegation.Hash == policy }):
			kind = DelegationBurn
		}
		mints = append(mints, Mint{mint, kind, slices.Contains(own, policy)})
	}
	return mints
}

// ownPolicies gives the policy that never closes, and one for each closing time that an attached script names.
func (w Wallet) ownPolicies(t Transaction) []cardano.Hash28 {
	policies := []cardano.Hash28{cardano.WalletPolicy(w.KeyHash(), 0).Script().Hash()}
	for _, script := range t.nativeScripts() {
		rule, _ := cardano.ParseNative(script.Bytes) // one that cannot be read has no closing time
		if closes := rule.Find(cardano.Before); len(closes) == 1 {
			policies = append(policies, cardano.WalletPolicy(w.KeyHash(), closes[0].Slot).Script().Hash())
		}
	}
	return policies
}
