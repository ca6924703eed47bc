package improvement

import (
	"fmt"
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

// stake is an output at one of the module's addresses whose datum fits that address.
// Anyone can make one, and its datum can claim anything.
type stake struct {
	records.Author
	utxo cardano.UTxO
	kind kind
	// token is zero for a lock that awaits its second step, and for an endorsement.
	token cardano.Asset
	// claimed is the datum's stake, which may be more than the output holds.
	claimed amount.Lovelace
	made    records.Timestamp
	// target is the version of a proposal that a critique or an endorsement answers.
	target cardano.OutRef

	proposal *records.Proposal
	critique *records.Critique
}

func (c contracts) stakeOf(utxo cardano.UTxO) (stake, bool) {
	switch utxo.Address {
	case c.proposals:
		p, err := records.Decode[records.Proposal](utxo.Datum)
		token := tokenOf(utxo.Value, c.ProposalMint, records.ProposalPrefix)
		return stake{Author: p.Author, utxo: utxo, kind: kindProposal, token: token, claimed: p.Stake, made: p.SubmittedAt, proposal: &p}, err == nil
	case c.critiques:
		k, err := records.Decode[records.Critique](utxo.Datum)
		token := tokenOf(utxo.Value, c.CritiqueMint, "") // the policy takes any name
		return stake{Author: k.Author, utxo: utxo, kind: kindCritique, token: token, claimed: k.Stake, made: k.SubmittedAt, target: k.Proposal, critique: &k}, err == nil
	case c.endorsements:
		e, err := records.Decode[records.Endorsement](utxo.Datum)
		return stake{Author: e.Author, utxo: utxo, kind: kindEndorsement, claimed: e.Stake, made: e.CreatedAt, target: e.Proposal}, err == nil
	}
	return stake{}, false
}

func (c contracts) stakesIn(utxos []cardano.UTxO) []stake {
	stakes := make([]stake, 0, len(utxos))
	for _, utxo := range utxos {
		if s, ok := c.stakeOf(utxo); ok {
			stakes = append(stakes, s)
		}
	}
	return stakes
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
func (s stake) isLock() bool { return s.kind != kindEndorsement && !s.hasToken() }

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
