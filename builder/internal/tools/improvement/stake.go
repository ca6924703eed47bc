package improvement

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

type kind string

const (
	kindProposal    kind = "proposal"
	kindCritique    kind = "critique"
	kindEndorsement kind = "endorsement"
)

var everyKind = []kind{kindProposal, kindCritique, kindEndorsement}

// stake is an output at one of the module's addresses whose datum fits that address.
// Anyone can make one, and its datum can claim anything.
type stake struct {
	records.Author
	in   *contracts
	utxo cardano.UTxO
	kind kind
	// token is zero for a lock that awaits its second step, and where the kind has none.
	token cardano.Asset
	// claimed is the datum's stake, which may be more than the output holds.
	claimed amount.Lovelace
	made    records.Timestamp
	// target is the proposal that a critique or an endorsement answers: one version of it
	// in the first generation, and its seed in the second.
	target cardano.OutRef

	proposal *records.Proposal
	critique *records.Critique
}

func (c *contracts) stakeOf(utxo cardano.UTxO) (s stake, ok bool) {
	var err error
	prefix := "" // the first generation's critiques may have any name
	switch utxo.Address {
	case c.proposals:
		var p records.Proposal
		p, err = records.Decode[records.Proposal](utxo.Datum)
		s, prefix = stake{Author: p.Author, kind: kindProposal, claimed: p.Stake, made: p.SubmittedAt, proposal: &p}, records.ProposalPrefix
	case c.critiques:
		var k records.Critique
		k, err = records.Decode[records.Critique](utxo.Datum)
		s = stake{Author: k.Author, kind: kindCritique, claimed: k.Stake, made: k.SubmittedAt, target: k.Proposal, critique: &k}
	case c.endorsements:
		var e records.Endorsement
		e, err = records.Decode[records.Endorsement](utxo.Datum)
		s = stake{Author: e.Author, kind: kindEndorsement, claimed: e.Stake, made: e.CreatedAt, target: e.Proposal}
	default:
		return s, false
	}
	s.in, s.utxo, s.token = c, utxo, tokenOf(utxo.Value, c.minter(s.kind).Hash, prefix)
	if !c.isFirst() && s.hasToken() && s.token != s.expectedToken() {
		// A withdrawal need not burn its token, which could then dress up any datum.
		s.token = cardano.Asset{}
	}
	return s, err == nil
}

// expectedToken is the token that the second generation gives such a stake. Only an
// endorsement's name follows from its datum; a critique's is known by its prefix.
func (s stake) expectedToken() cardano.Asset {
	switch s.kind {
	case kindEndorsement:
		return cardano.Asset{Policy: s.in.CritiqueMint.Hash, Name: records.EndorsementToken(s.Agent, s.target)}
	case kindCritique:
		return tokenOf(s.utxo.Value, s.in.CritiqueMint.Hash, records.CritiquePrefix)
	default:
		return s.token
	}
}

func (d deployments) stakeOf(utxo cardano.UTxO) (stake, bool) {
	for _, c := range slices.Backward(d) {
		if s, ok := c.stakeOf(utxo); ok {
			return s, true
		}
	}
	return stake{}, false
}

func (d deployments) stakesIn(utxos []cardano.UTxO) []stake {
	stakes := make([]stake, 0, len(utxos))
	for _, utxo := range utxos {
		if s, ok := d.stakeOf(utxo); ok {
			stakes = append(stakes, s)
		}
	}
	return stakes
}

func (c *contracts) proposalToken(seed cardano.OutRef) cardano.Asset {
	return cardano.Asset{Policy: c.ProposalMint.Hash, Name: records.ProposalToken(seed)}
}

func tokenOf(value cardano.Value, policy cardano.Hash28, prefix string) cardano.Asset {
	for _, token := range value.Under(policy) {
		if strings.HasPrefix(token.Asset.Name, prefix) {
			return token.Asset
		}
	}
	return cardano.Asset{}
}

func (s stake) hasToken() bool { return s.token != cardano.Asset{} }

// isLock reports whether the stake still awaits its second step.
func (s stake) isLock() bool { return !s.hasToken() && !s.in.minter(s.kind).IsZero() }

// hasSeed reports whether the stake is the proposal whose submission spent the lock.
func (s stake) hasSeed(lock cardano.OutRef) bool { return s.token == s.in.proposalToken(lock) }

// isActiveProposal goes by the datum alone, as the validators do.
func (s stake) isActiveProposal() bool { return s.kind == kindProposal && s.proposal.State.IsActive() }

// backed is as much of the claimed stake as is really there.
func (s stake) backed() amount.Lovelace { return min(s.claimed, s.utxo.Value.Coin) }

// reviewEnds is the last moment of a proposal's review, or zero if its datum has no real date.
func (s stake) reviewEnds(env ledger.Env) time.Time {
	submitted := s.made.Time(env.Timeline.Start())
	if submitted.IsZero() {
		return submitted
	}
	return submitted.Add(duration(s.proposal.ReviewWindow))
}

func (s stake) reviewIsOver(env ledger.Env) bool { return env.Now().After(s.reviewEnds(env)) }

// States beside those of a proposal's datum.
const (
	stateUnsubmitted = "Unsubmitted"
	stateValidated   = "Validated"
	stateActive      = "Active"
)

func (s stake) state(env ledger.Env) string {
	switch {
	case s.isLock():
		return stateUnsubmitted
	case s.kind == kindCritique:
		return stateValidated
	case s.kind == kindEndorsement:
		return stateActive
	case s.proposal.State.IsActive() && s.reviewIsOver(env):
		return records.Expired.String()
	default:
		return s.proposal.State.String()
	}
}

const day = 24 * time.Hour

// duration converts a datum's milliseconds, which may be absurd.
func duration(milliseconds int64) time.Duration {
	const century = int64(36_500 * day / time.Millisecond)
	return time.Duration(min(max(milliseconds, 0), century)) * time.Millisecond
}

// spell gives a datum's milliseconds in the largest unit that divides them.
func spell(milliseconds int64) string {
	switch d := duration(milliseconds); {
	case d > day && d%day == 0:
		return fmt.Sprintf("%d days", d/day)
	case d > time.Hour && d%time.Hour == 0:
		return fmt.Sprintf("%d hours", d/time.Hour)
	default:
		return d.String()
	}
}
