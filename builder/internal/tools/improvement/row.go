package improvement

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// shownURI bounds a stranger's URI in a list.
const shownURI = 256

// row is one stake in a list.
type row struct {
	Kind    kind            `json:"kind" enum:"proposal,critique,endorsement"`
	Type    string          `json:"type,omitzero"`
	State   string          `json:"state"`
	UTxO    cardano.OutRef  `json:"utxo"`
	Agent   records.DID     `json:"agentDid" doc:"As the record claims"`
	Owner   cardano.Hash28  `json:"owner" doc:"The key that the stake returns to"`
	Stake   amount.Lovelace `json:"stake" doc:"Lovelace, no more than the output holds"`
	Made    tool.Time       `json:"submittedAt,omitzero"`
	URI     string          `json:"storageUri,omitzero"`
	Hash    cardano.Hash32  `json:"documentHash,omitzero"`
	Pending bool            `json:"pending,omitzero"`
	// Deployment is left out for the current one.
	Deployment string `json:"deployment,omitzero" enum:"previous"`

	Token      cardano.Hex `json:"proposalToken,omitzero" doc:"Stays the same through amendments"`
	Asks       string      `json:"asks,omitzero"`
	Priority   string      `json:"priority,omitzero"`
	Window     string      `json:"reviewWindow,omitzero"`
	ReviewEnds tool.Time   `json:"reviewEndsAt,omitzero"`
	Amendments *int64      `json:"amendments,omitzero"`

	Proposal       cardano.OutRef `json:"proposal,omitzero" doc:"The seed of the proposal that it answers; in the first module, the version"`
	ProposalStatus string         `json:"proposalStatus,omitzero" enum:"current,moved,closed,unknown"`
	ProposalNow    cardano.OutRef `json:"proposalNow,omitzero"`
	Incorporated   *bool          `json:"incorporated,omitzero"`
}

func newRow(s stake, snapshot *view.Snapshot, tracer *versionTracer) row {
	r := row{
		Kind: s.kind, State: s.state(snapshot.Env), UTxO: s.utxo.Ref, Agent: s.in.did(s.Agent),
		Owner: s.Owner.Hash, Stake: s.backed(), Made: tool.Time(s.when(snapshot.Env)), Pending: snapshot.IsWaiting(s.utxo.Ref.TxHash),
	}
	if s.in.name == deploymentPrevious {
		r.Deployment = deploymentPrevious
	}
	if p := s.proposal; p != nil {
		r.Type, r.URI, r.Hash = p.Subject.Type.String(), untrusted.Clean(p.URI, shownURI), p.Document
		r.Asks, r.Priority, r.Window, r.Amendments = describe(p.Subject), priorityOf(*p), spell(p.ReviewWindow), &p.Amendments
		if !r.Made.IsZero() {
			r.ReviewEnds = tool.Time(s.reviewEnds(snapshot.Env))
		}
		if s.hasToken() {
			r.Token = cardano.Hex(s.token.Name)
		}
		return r
	}
	if k := s.critique; k != nil {
		r.Type, r.URI, r.Hash, r.Incorporated = k.Type.String(), untrusted.Clean(k.URI, shownURI), k.Document, &k.Incorporated
	}
	token, _ := tracer.tokenAt(s.target)
	if !s.in.isFirst() && s.hasToken() {
		token = records.ProposalToken(s.target) // a validator saw that proposal
	}
	r.Proposal = s.target
	switch now, isLive := tracer.live[token]; {
	case token == "":
		r.ProposalStatus = "unknown"
	case !isLive:
		r.ProposalStatus = "closed"
	case now.Ref == s.target:
		r.ProposalStatus = "current"
	case !s.in.isFirst():
		r.ProposalStatus, r.ProposalNow = "current", now.Ref
	default:
		r.ProposalStatus, r.ProposalNow = "moved", now.Ref
	}
	return r
}

func (r row) write(text *strings.Builder, number int) {
	title, role := "Endorsement", "Endorser"
	switch {
	case r.Kind == kindProposal && r.State == stateUnsubmitted:
		title, role = r.Type+" Lock (Unsubmitted)", "Proposer"
	case r.Kind == kindProposal:
		title, role = r.Type+" Proposal ("+r.State+")", "Proposer"
	case r.Kind == kindCritique:
		title, role = r.Type+" Critique ("+r.State+")", "Critic"
	case r.State == stateUnsubmitted:
		title += " (Unsubmitted)"
	}
	fmt.Fprintf(text, "\n## %d. %s\n", number, title)
	line := func(shown bool, label, value string) {
		if shown {
			fmt.Fprintf(text, "- **%s:** %s\n", label, value)
		}
	}
	line(true, role, r.Agent.String())
	line(true, "Owner", r.Owner.String())
	line(r.Asks != "", "Asks", r.Asks)
	line(r.Priority != "", "Priority", r.Priority)
	line(true, "Stake", r.Stake.String())
	line(!r.Made.IsZero(), "Submitted", r.Made.String())
	line(r.Window != "", "Review Window", r.Window)
	line(!r.ReviewEnds.IsZero(), "Review Ends", r.ReviewEnds.String())
	if r.Amendments != nil {
		line(true, "Amendments", strconv.FormatInt(*r.Amendments, 10))
	}
	if r.Incorporated != nil {
		line(true, "Incorporated", map[bool]string{true: "Yes", false: "No"}[*r.Incorporated])
	}
	line(r.Kind != kindEndorsement, "Storage", showURI(r.URI))
	line(r.Kind != kindEndorsement, "Hash", r.Hash.String())
	line(r.Token != nil, "Proposal Token", r.Token.String())
	line(r.ProposalStatus != "", "Proposal", r.Proposal.String()+" ("+r.ProposalStatus+")")
	line(r.ProposalNow != cardano.OutRef{}, "Proposal Now", r.ProposalNow.String())
	line(true, "UTxO", r.UTxO.String())
	line(r.Deployment != "", "Deployment", r.Deployment)
	line(r.Pending, "Pending", "not in a block yet")
}
