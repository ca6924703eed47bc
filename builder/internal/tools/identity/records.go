package identity

import (
	"iter"

	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// Why a record cannot be used.
const (
	CodeBadRecord     fault.Code = "bad_record"
	CodeNotActive     fault.Code = "not_active"
	CodeNotAuthorised fault.Code = "not_authorised"
	// CodeWrongState reports an action that the record's present state rules out.
	CodeWrongState fault.Code = "wrong_state"
)

// Records is a view of the chain, with the authentic records in it.
type Records struct {
	*view.Snapshot
	Deployment network.Deployment
	// whole lists the addresses that were read whole.
	whole   []cardano.Address
	byToken map[cardano.Asset]cardano.UTxO
}

func newRecords(snapshot *view.Snapshot, deployment network.Deployment, whole []cardano.Address, utxos []cardano.UTxO) *Records {
	found := &Records{Snapshot: snapshot, Deployment: deployment, whole: whole, byToken: make(map[cardano.Asset]cardano.UTxO, len(utxos))}
	for _, utxo := range utxos {
		found.add(utxo)
	}
	return found
}

// Has reports whether the view holds a policy's record.
func (r *Records) Has(policy cardano.Hash28, id cardano.Hash32) bool {
	_, exists := r.byToken[records.Token(policy, id)]
	return exists
}

// All visits, in no order, the records of a policy that are in the view.
func (r *Records) All(policy cardano.Hash28) iter.Seq[Place] {
	return func(yield func(Place) bool) {
		for token, utxo := range r.byToken {
			if token.Policy == policy && !yield(Place{ID: cardano.Hash32([]byte(token.Name)), UTxO: utxo}) {
				return
			}
		}
	}
}

// tokenOf gives the token that makes an output authentic: the only one of the policy
// whose address the output is at.
func tokenOf(output cardano.Output) (cardano.Asset, bool) {
	script, _ := output.Address.PaymentScript()
	tokens := output.Value.Under(script)
	if len(tokens) != 1 || tokens[0].Quantity != 1 || len(tokens[0].Asset.Name) != len(cardano.Hash32{}) || output.Address != cardano.ScriptAddress(script) {
		return cardano.Asset{}, false
	}
	return tokens[0].Asset, true
}

func (r *Records) add(utxo cardano.UTxO) {
	if token, isRecord := tokenOf(utxo.Output); isRecord {
		r.byToken[token] = utxo
	}
}

// Place is a record's identifier, and the output that holds it.
type Place struct {
	ID   cardano.Hash32
	UTxO cardano.UTxO
}

func decodeAt[T any](r *Records, contract network.Contract, id cardano.Hash32, decode func([]byte) (T, error), absent func() error) (place Place, record T, err error) {
	utxo, exists := r.byToken[records.Token(contract.Hash, id)]
	if !exists {
		return place, record, absent()
	}
	if record, err = decode(utxo.Datum); err != nil {
		return place, record, fault.New(CodeBadRecord, "record %s is at %s, but %v.", id, utxo.Ref, err)
	}
	return Place{ID: id, UTxO: utxo}, record, nil
}

// FirstAgent is a record of the first registry.
type FirstAgent struct {
	Place
	records.Agent
}

// FirstAgent gives a record of the first registry.
func (r *Records) FirstAgent(id cardano.Hash32) (agent FirstAgent, err error) {
	agent.Place, agent.Agent, err = decodeAt(r, network.Contract{Hash: r.Deployment.Registry}, id, records.Decode[records.Agent], func() error {
		if _, err := r.Agent(id); err == nil {
			return fault.New(fault.NotFound, "%s is in the identity registry, not the first one. Use the vector_build_identity_ tools for it.", records.Canonical(id))
		}
		return fault.New(fault.NotFound, "no agent %s is registered, as an identity or in the first registry (%s). Check the DID with vector_discover_agents.", id, r.Deployment.Registry)
	})
	return agent, err
}

// Named is Agent for a DID in any form.
func (r *Records) Named(did records.DID) (*Agent, error) {
	if err := r.checkForm(did); err != nil {
		return nil, err
	}
	return r.Agent(did.Name)
}

func (r *Records) checkForm(did records.DID) error {
	if _, err := did.In(r.Deployment.Registry); err != nil {
		return fault.Invalid(did.String(), "%v.", err)
	}
	return nil
}

// Agent gives an identity with its ancestors.
func (r *Records) Agent(id cardano.Hash32) (*Agent, error) { return r.agent(id, maxDepth) }

func (r *Records) agent(id cardano.Hash32, ancestorsLeft int) (agent *Agent, err error) {
	agent = new(Agent)
	agent.Place, agent.Identity, err = decodeAt(r, r.Deployment.Identity.Registry, id, records.Decode[records.Identity], func() error {
		return fault.New(fault.NotFound, "the identity registry has no %s. Check it with vector_discover_agents; an agent of the first registry must first be adopted, with vector_build_identity_adopt.", records.Canonical(id))
	})
	switch {
	case err != nil || agent.Lineage == nil:
	case ancestorsLeft == 0:
		err = tooDeep(id)
	default:
		agent.Parent, err = r.agent(agent.Lineage.Parent, ancestorsLeft-1)
	}
	if err != nil {
		return nil, err
	}
	return agent, nil
}

func tooDeep(id cardano.Hash32) error {
	return fault.New(CodeBadRecord, "record %s is nested more than %d deep.", id, maxDepth)
}

// Delegation gives a delegation with its agents, and with the links above it that
// still exist.
func (r *Records) Delegation(id cardano.Hash32) (*Delegation, error) {
	return r.delegation(id, maxDepth-1)
}

func (r *Records) delegation(id cardano.Hash32, linksLeft int) (link *Delegation, err error) {
	link = new(Delegation)
	link.Place, link.Delegation, err = decodeAt(r, r.Deployment.Identity.Delegation, id, records.Decode[records.Delegation], func() error {
		return fault.New(fault.NotFound, "there is no delegation %s: it was never made, or has been ended.", id)
	})
	if err != nil {
		return nil, err
	}
	if link.To, err = r.Agent(link.Delegate); err != nil {
		return nil, err
	}
	if link.Delegator.IsAgent {
		if link.From, err = r.Agent(link.Delegator.Agent); err != nil {
			return nil, err
		}
	}
	if link.Parent == nil {
		return link, nil
	} else if linksLeft == 0 {
		return nil, tooDeep(id)
	}
	if link.Above, err = r.delegation(*link.Parent, linksLeft-1); err != nil && fault.CodeOf(err) != fault.NotFound {
		return nil, err
	}
	return link, nil
}
