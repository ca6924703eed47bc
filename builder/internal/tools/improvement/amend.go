package improvement

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type amendmentArguments struct {
	kit.Payer
	Agent records.DID `json:"agentDid,omitzero"`
	proposalRef
	Document tool.JSON       `json:"proposalDocument,omitzero" doc:"JSON to publish"`
	Hash     *cardano.Hash32 `json:"proposalHash,omitzero"`
	URI      string          `json:"storageUri,omitzero"`
}

type builtAmendment struct {
	staked
	document
	Amendments int64 `json:"amendments" doc:"This one included"`
	Allowed    int64 `json:"maxAmendments"`
}

func (t *tools) amend(ctx context.Context, in amendmentArguments) (out builtAmendment, err error) {
	if out.document, err = t.newDocument(kindProposal, in.Document, in.Hash, in.URI); err != nil {
		return out, err
	}
	m, err := t.open(ctx, in.Payer, kindProposal)
	if err != nil {
		return out, err
	}
	proposal, err := m.amendable(ctx, in, out.Hash)
	if err != nil {
		return out, err
	}
	amendment := func() txbuild.Intent {
		intent := m.amendment(proposal, out.Hash, out.URI)
		intent.Outputs[0] = m.withToken(intent.Outputs[0], proposal.token)
		intent.ValidUntil = m.until(proposal.reviewEnds(m.snapshot.Env))
		return intent
	}
	if out.content != nil {
		trial, err := m.withScripts(ctx, amendment())
		if err == nil {
			_, err = t.Draft(ctx, m.snapshot, in.Payer, trial)
		}
		if err == nil {
			err = t.publish(ctx, &out.document)
		}
		if err != nil {
			return out, err
		}
	}
	built, err := m.build(ctx, amendment(), fmt.Sprintf("Replaces the document of the proposal at %s.", proposal.utxo.Ref))
	if err != nil {
		return out, err
	}
	out.staked = newStaked(built, proposal.backed(), "txHash is then the proposal's proposalTxHash. Its token and its review window stay the same.")
	out.Amendments, out.Allowed = proposal.proposal.Amendments+1, m.params.MaxAmendments
	return out, nil
}

func (b builtAmendment) Text() string {
	return b.render(append(b.rows(), kit.Row{Label: "Amendments", Value: fmt.Sprintf("%d of %d", b.Amendments, b.Allowed)})...)
}

func (m *module) amendable(ctx context.Context, in amendmentArguments, document cardano.Hash32) (stake, error) {
	if _, err := m.underReview(ctx, in.ref()); err != nil {
		return stake{}, err
	}
	s, err := m.own(in.ref(), kindProposal)
	switch {
	case err != nil:
		return s, err
	case !in.Agent.IsZero() && in.Agent.Name != s.Agent:
		return s, fault.Invalid("agentDid", "the proposal was made by agent %s.", s.Agent)
	case s.proposal.Amendments >= m.params.MaxAmendments:
		return s, fault.New(CodeModuleRule, "the proposal has had %d amendments, and the module allows %d.", s.proposal.Amendments, m.params.MaxAmendments)
	case s.proposal.Document == document:
		return s, fault.New(CodeModuleRule, "the proposal already has this document. An amendment must change it.")
	}
	return s, m.checkParams()
}

// amendment spends a proposal or a lock. Output 0 has its coin and the amended datum.
func (m *module) amendment(s stake, document cardano.Hash32, uri string) txbuild.Intent {
	datum := *s.proposal
	datum.State, datum.StateHash = records.Amended, datum.Document
	datum.Document, datum.URI, datum.Amendments = document, uri, datum.Amendments+1
	return txbuild.Intent{
		Spends:    []txbuild.Spend{{UTxO: s.utxo, Redeemer: records.Encode(records.ProposalRedeemer{Action: records.Amend, Hash: document, URI: uri})}},
		Outputs:   []cardano.Output{{Address: m.proposals, Value: cardano.Value{Coin: s.utxo.Value.Coin}, Datum: records.Encode(datum)}},
		ValidFrom: m.snapshot.Slot,
	}
}
