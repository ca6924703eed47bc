package identity

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

type undelegating struct {
	buildArguments
	ID     cardano.Hash32 `json:"delegation"`
	Signer keyName        `json:"signer,omitzero" doc:"A key of its delegator, or of one above it"`
}

func (t tools) undelegate(ctx context.Context, in undelegating) (built, error) {
	return t.build(ctx, request{buildArguments: in.buildArguments, kind: ofDelegation, wanted: Wanted{Delegations: []cardano.Hash32{in.ID}}}, func(p *plan) error {
		link, err := p.Delegation(in.ID)
		if err != nil {
			return err
		}
		key := in.Signer.hash
		if !in.Signer.isGiven() {
			key = link.defaultEnder(p.payerKey())
		}
		proof, allowed := link.mayBeEndedBy(key)
		if !allowed {
			return fault.New(CodeNotAuthorised, "signer: key %s is not the delegator's of this delegation, or of one above it. A delegate cannot end its own.", key)
		}
		p.reads(proof...)
		p.signs(key, "delegator")
		p.spend(link.Place, records.BurnRedeemer())
		p.mint(p.contract.Hash, -1, records.BurnRedeemer())
		p.summary = fmt.Sprintf("Ends the delegation, and returns its %s to changeAddress. Any that pass it on stop working too.", link.UTxO.Value.Coin)
		return nil
	})
}

// defaultEnder prefers the payer's key, since that signs anyway.
func (d *Delegation) defaultEnder(payer cardano.Hash28) cardano.Hash28 {
	if _, allowed := d.mayBeEndedBy(payer); allowed {
		return payer
	} else if d.From != nil {
		return d.From.Controller.Hash()
	}
	return d.Delegator.Key
}

// mayBeEndedBy gives the outputs that show a key to be a delegator's, at this link or above.
func (d *Delegation) mayBeEndedBy(key cardano.Hash28) (proof []cardano.UTxO, allowed bool) {
	switch {
	case d.From == nil && d.Delegator.Key == key:
		return nil, true
	case d.From != nil && d.From.MayAct(key, records.ForDelegation):
		return []cardano.UTxO{d.From.UTxO}, true
	case d.Above == nil:
		return nil, false
	}
	proof, allowed = d.Above.mayBeEndedBy(key)
	return append(proof, d.Above.UTxO), allowed
}
