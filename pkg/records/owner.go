package records

import (
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// Contract is one of the two protocols. The zero value is neither.
type Contract string

// The contracts.
const (
	Registry Contract = "registry"
	Module   Contract = "module"
)

// Record is what an output at one of the contracts' scripts amounts to.
type Record struct {
	Contract Contract
	// Policy is the token policy paired with the address in the same deployment.
	// It is zero for the first module's endorsements, which have no token.
	Policy cardano.Hash28
	// Owner is the key that the datum names. It is zero unless the address has no
	// stake part, the inline datum is well formed for it, and the owner is a key.
	Owner cardano.Hash28
	// Foreign is set when the output holds any token but a single one of Policy.
	Foreign bool
	// IsListEntry marks an entry of the module's list of agents, with its token and no other.
	IsListEntry bool
}

// BelongsTo reports whether the output is a record of the key, and nothing more.
func (r Record) BelongsTo(key cardano.Hash28) bool {
	return !r.Owner.IsZero() && r.Owner == key && !r.Foreign
}

// Inspect describes an output, if a script of one of the deployments guards it.
func Inspect(output cardano.Output, deployments ...network.Deployment) (Record, bool) {
	script, guarded := output.Address.PaymentScript()
	if !guarded || script.IsZero() {
		return Record{}, false
	}
	for _, d := range deployments {
		switch script {
		case d.Registry:
			return describe(output, Registry, d.Registry, agentOwner), true
		case d.ProposalSpend:
			return describe(output, Module, d.ProposalMint, authorOf[Proposal], authorOf[Activity]), true
		case d.CritiqueSpend:
			return describe(output, Module, d.CritiqueMint, authorOf[Critique]), true
		case d.EndorsementSpend:
			return describe(output, Module, cardano.Hash28{}, authorOf[Endorsement]), true
		case d.Module.ProposalSpend.Hash:
			record := describe(output, Module, d.Module.ProposalMint.Hash, authorOf[Proposal], authorOf[ActivityEntry])
			record.IsListEntry = isListEntry(output, d.Module)
			return record, true
		case d.Module.CritiqueSpend.Hash:
			return describe(output, Module, d.Module.CritiqueMint.Hash, authorOf[Critique]), true
		case d.Module.EndorsementSpend.Hash:
			return describe(output, Module, d.Module.CritiqueMint.Hash, authorOf[Endorsement]), true
		}
	}
	return Record{}, false
}

// Minter returns the contract whose token policy this is in one of the deployments.
func Minter(policy cardano.Hash28, deployments ...network.Deployment) (Contract, bool) {
	for _, d := range deployments {
		switch policy {
		case cardano.Hash28{}: // what a network lacks
		case d.Registry:
			return Registry, true
		case d.ProposalMint, d.CritiqueMint, d.Module.ProposalMint.Hash, d.Module.CritiqueMint.Hash:
			return Module, true
		}
	}
	return "", false
}

func isListEntry(output cardano.Output, module network.Module) bool {
	tokens := output.Value.Tokens
	if _, err := Decode[ActivityEntry](output.Datum); err != nil || output.Address != module.ProposalSpend.Address() || len(tokens) != 1 {
		return false
	}
	head := cardano.Asset{Policy: module.RecordPolicy, Name: ListHeadToken}
	return tokens[0].Quantity == 1 && (tokens[0].Asset == head || tokens[0].Asset.Policy == module.ProposalMint.Hash)
}

type ownerReader func(datum []byte) (Credential, error)

func describe(output cardano.Output, contract Contract, policy cardano.Hash28, readers ...ownerReader) Record {
	tokens := output.Value.Tokens
	paired := len(tokens) == 1 && tokens[0].Quantity == 1 && tokens[0].Asset.Policy == policy && !policy.IsZero()
	record := Record{Contract: contract, Policy: policy, Foreign: len(tokens) > 0 && !paired}
	if script, _ := output.Address.PaymentScript(); output.Address != cardano.ScriptAddress(script) {
		return record
	}
	for _, read := range readers {
		if owner, err := read(output.Datum); err == nil && !owner.IsScript {
			record.Owner = owner.Hash
		}
	}
	return record
}

func agentOwner(datum []byte) (Credential, error) {
	agent, err := Decode[Agent](datum)
	return agent.Owner, err
}

func (a Author) owner() Credential { return a.Owner }

func (e ActivityEntry) owner() Credential { return e.Owner }

func authorOf[T interface{ owner() Credential }, P layout[T]](datum []byte) (Credential, error) {
	record, err := Decode[T, P](datum)
	return record.owner(), err
}
