package improvement

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type amendmentArguments struct {
	payer
	Agent records.DID `json:"agentDid,omitzero"`
	proposalRef
	Document tool.JSON       `json:"proposalDocument,omitzero"`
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
	if out.document, err = t.newDocument(ctx, kindProposal, in.Document, in.Hash, in.URI); err != nil {
		return out, err
	}
	m, proposal, err := t.openToAmend(ctx, in)
	if err == nil {
		err = m.checkAmendment(proposal, in.Agent, out.Hash)
	}
	if err != nil {
		return out, err
	}
	amendment := func() txbuild.Intent {
		intent := m.amendment(proposal, out.Hash, out.URI)
		intent.Outputs[0] = m.withToken(intent.Outputs[0], proposal.token)
		intent.References, intent.ValidUntil = slices.Clone(m.proof), m.until(proposal.reviewEnds(m.snapshot.Env))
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
	out.staked = m.newStaked(built, "txHash is then the proposal's proposalTxHash. Its token and its review window stay the same.")
	out.Amendments, out.Allowed = proposal.proposal.Amendments+1, m.params.MaxAmendments
	return out, nil
}

func (b builtAmendment) Text() string {
	return b.render(append(b.rows(), kit.Row{Label: "Amendments", Value: fmt.Sprintf("%d of %d", b.Amendments, b.Allowed)})...)
}

// openToAmend looks at the proposal first, since that says which deployment it is in
// and whose record a validator needs.
func (t *tools) openToAmend(ctx context.Context, in amendmentArguments) (*module, stake, error) {
	all, err := t.deployments(ctx)
	if err != nil {
		return nil, stake{}, err
	}
	firstLook, err := t.View(ctx, in.firstLook(all.addresses(kindProposal)))
	if err != nil {
		return nil, stake{}, err
	}
	proposal, err := t.underReview(ctx, all, firstLook, in.ref())
	if err != nil {
		return nil, proposal, err
	}
	m, err := t.newModule(all, proposal.in, in.payer)
	if err == nil {
		m.proof, err = m.rules.readToAmend(ctx, proposal, m.query(kindProposal))
	}
	if err == nil {
		proposal, err = m.own(proposal.utxo.Ref, kindProposal)
	}
	return m, proposal, err
}

func (m *module) checkAmendment(s stake, agent records.DID, document cardano.Hash32) error {
	switch {
	case !agent.IsZero() && agent.Name != s.Agent:
		return fault.Invalid("agentDid", "the proposal was made by agent %s.", s.Agent)
	case s.proposal.Amendments >= m.params.MaxAmendments:
		return fault.New(CodeModuleRule, "the proposal has had %d amendments, and the module allows %d.", s.proposal.Amendments, m.params.MaxAmendments)
	case s.proposal.Document == document:
		return fault.New(CodeModuleRule, "the proposal already has this document. An amendment must change it.")
	}
	return m.checkParams()
}

// amendment spends a proposal or a lock. Output 0 has its coin and the amended datum.
func (m *module) amendment(s stake, document cardano.Hash32, uri string) txbuild.Intent {
	datum := *s.proposal
	datum.State, datum.StateHash = records.Amended, datum.Document
	datum.Document, datum.URI, datum.Amendments = document, uri, datum.Amendments+1
	return txbuild.Intent{
		Spends:    []txbuild.Spend{{UTxO: s.utxo, Redeemer: records.Encode(records.ProposalRedeemer{Action: records.Amend, Hash: document, URI: uri})}},
		Outputs:   []cardano.Output{{Address: m.proposals, Value: cardano.Value{Coin: s.utxo.Value.Coin}, Datum: records.Encode(datum)}},
		ValidFrom: m.opens(time.Time{}),
	}
}
