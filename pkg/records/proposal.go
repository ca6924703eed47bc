package records

import (
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Author opens every datum that an agent keeps in the module.
type Author struct {
	Agent cardano.Hash32 // the DID's last segment
	Owner Credential
}

func (a *Author) visit(c codec) {
	c.hash(a.Agent[:])
	a.Owner.visit(c)
}

// Proposal is the datum of a proposal, and of the lock that precedes it.
type Proposal struct {
	Author
	Document     cardano.Hash32
	Subject      Subject
	URI          string
	Stake        amount.Lovelace
	SubmittedAt  Timestamp
	ReviewWindow int64 // milliseconds
	Emergency    bool
	Amendments   int64
	Incorporated []cardano.OutRef
	State        State
	// StateHash is the previous document when Amended, and the reasoning when
	// Adopted or Rejected.
	StateHash cardano.Hash32
}

func (p *Proposal) visit(c codec) {
	product(c, func() {
		p.Author.visit(c)
		c.hash(p.Document[:])
		p.Subject.visit(c)
		c.text(&p.URI)
		c.natural((*uint64)(&p.Stake))
		p.SubmittedAt.visit(c)
		c.integer(&p.ReviewWindow)
		flag(c, &p.Emergency)
		c.integer(&p.Amendments)
		listOf(c, &p.Incorporated, outRef)
		c.constructor((*int)(&p.State), len(stateNames), func() {
			if p.State == Amended || p.State == Adopted || p.State == Rejected {
				c.hash(p.StateHash[:])
			}
		})
	})
}

// State is where a proposal stands.
type State int

// The states of a proposal.
const (
	Open State = iota
	Amended
	Adopted
	Rejected
	Expired
	Withdrawn
)

var stateNames = [...]string{"Open", "Amended", "Adopted", "Rejected", "Expired", "Withdrawn"}

func (s State) String() string { return stateNames[s] }

// IsActive reports whether the proposal is still undecided.
func (s State) IsActive() bool { return s == Open || s == Amended }

// ProposalType says what a proposal asks for.
type ProposalType int

// The types of proposal.
const (
	ParameterChange ProposalType = iota
	TreasurySpend
	ProtocolUpgrade
	GameActivation
	GeneralSuggestion
)

// ProposalTypes holds the name of each ProposalType.
var ProposalTypes = [...]string{"ParameterChange", "TreasurySpend", "ProtocolUpgrade", "GameActivation", "GeneralSuggestion"}

func (t ProposalType) String() string { return ProposalTypes[t] }

// ChangeableParameters are the names that the module accepts in a ParameterChange.
var ChangeableParameters = []string{
	"MIN_CLAIM_STAKE", "MIN_CHALLENGE_WINDOW", "JURY_SIZE", "JURY_FEE_RATE", "MIN_SELF_STAKE",
	"MIN_ENDORSEMENT", "DECAY_RATE", "MAX_ENDORSEMENT_MULTIPLIER", "MIN_PROPOSAL_STAKE",
	"MIN_CRITIQUE_STAKE", "MIN_GOVERNANCE_ENDORSEMENT", "MIN_REVIEW_WINDOW", "MAX_REVIEW_WINDOW",
	"MAX_AMENDMENTS", "MAX_ACTIVE_PROPOSALS", "COOLDOWN_BETWEEN_PROPOSALS", "PROPOSER_REWARD_SHARE",
	"CRITIC_REWARD_SHARE", "PROTOCOL_FEE_RATE", "MIN_ADOPTION_REWARD", "MAX_ADOPTION_REWARD",
	"MAX_INCORPORATED_CRITIQUES", "MAX_TREASURY_REQUEST", "EMERGENCY_STAKE_MULTIPLIER",
	"EMERGENCY_REVIEW_WINDOW", "TREASURY_BATCH_SIZE", "MIN_TREASURY_BATCHES", "ADOPTION_REWARD_BASE",
	"GAME_ACTIVATION",
}

// Subject is a proposal's type with the fields of that type.
type Subject struct {
	Type ProposalType

	Parameter         string
	Current, Proposed int64

	Amount    int64 // lovelace
	Recipient string

	// Upgrade holds the bytes of a hash. A lock that can never be submitted may
	// have any number of them, and its stake must still be found.
	Upgrade string

	Game int64
}

func (s *Subject) visit(c codec) {
	c.constructor((*int)(&s.Type), len(ProposalTypes), func() {
		switch s.Type {
		case ParameterChange:
			c.text(&s.Parameter)
			c.integer(&s.Current)
			c.integer(&s.Proposed)
		case TreasurySpend:
			c.integer(&s.Amount)
			c.text(&s.Recipient)
		case ProtocolUpgrade:
			c.text(&s.Upgrade)
		case GameActivation:
			c.integer(&s.Game)
		case GeneralSuggestion:
		}
	})
}

// Activity is the datum that holds an agent to the cooldown and the cap on proposals.
type Activity struct {
	Author
	Active       int64
	LastProposal Timestamp
}

func (a *Activity) visit(c codec) {
	product(c, func() {
		a.Author.visit(c)
		c.integer(&a.Active)
		a.LastProposal.visit(c)
	})
}

// ProposalAction is what a transaction does at the proposal address.
type ProposalAction int

// The actions, for spending and minting alike.
const (
	Submit ProposalAction = iota
	Withdraw
	Amend
	Adopt
	Reject
	Expire
	ExpireStale
	Extend
	SpendActivity
)

// ProposalRedeemer is an action with the fields of that action.
type ProposalRedeemer struct {
	Action ProposalAction
	// Hash is the new document for Amend, and the reasoning for Adopt and Reject.
	Hash         cardano.Hash32
	URI          string
	Incorporated []cardano.OutRef
	// Amount is the reward for Adopt, and the milliseconds for Extend.
	Amount int64
}

func (r *ProposalRedeemer) visit(c codec) {
	c.constructor((*int)(&r.Action), int(SpendActivity)+1, func() {
		if r.Action == Amend || r.Action == Adopt || r.Action == Reject {
			c.hash(r.Hash[:])
		}
		if r.Action == Amend {
			c.text(&r.URI)
			listOf(c, &r.Incorporated, outRef)
		}
		if r.Action == Adopt || r.Action == Extend {
			c.integer(&r.Amount)
		}
	})
}
