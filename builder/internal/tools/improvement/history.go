package improvement

import (
	"context"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	// keptSteps bounds the transactions whose summaries are remembered.
	keptSteps = 16_384
	// maxHistory is how many of the latest transactions the adoption rate covers:
	// as many as Koios lists in one reply.
	maxHistory = 1000
	// stepsPerCall keeps one call to 20 requests, a fifth of Koios's public allowance.
	stepsPerCall = 240
	// stepsAtOnce are asked for side by side, and kept even if the next ones time out.
	stepsAtOnce = 60
	// historyTimeout bounds reading that a result can do without.
	historyTimeout = 5 * time.Second
)

// history reads what transactions did to proposals. A transaction never changes, so
// each is read once.
type history struct {
	index *view.Reader
	steps *lru.Cache[cardano.Hash32, step]
}

func newHistory(index *view.Reader) *history {
	return &history{index: index, steps: kit.NewCache[cardano.Hash32, step](keptSteps)}
}

// step is what one transaction did to proposals.
type step struct {
	// took and left hold the proposals among its inputs and its outputs.
	took, left []version
	// closed says how each proposal that it took and did not leave ended.
	closed []outcome
}

// version is one place where a proposal's token has been.
type version struct {
	token string
	ref   cardano.OutRef
}

type outcome string

const (
	adopted   outcome = "Adopted"
	rejected  outcome = "Rejected"
	expired   outcome = "Expired"
	withdrawn outcome = "Withdrawn"
	// irregular is an end by a redeemer that is not meant to close a proposal.
	irregular  outcome = "Other"
	unreadable outcome = "Unreadable"
)

var outcomes = map[records.ProposalAction]outcome{
	records.Adopt: adopted, records.Reject: rejected, records.Withdraw: withdrawn, records.Expire: expired, records.ExpireStale: expired,
}

func (d deployments) versionsIn(utxos []cardano.UTxO) []version {
	var versions []version
	for _, utxo := range utxos {
		for _, c := range d {
			if token := tokenOf(utxo.Value, c.ProposalMint.Hash, records.ProposalPrefix); token.Name != "" && utxo.Address == c.proposals {
				versions = append(versions, version{token.Name, utxo.Ref})
			}
		}
	}
	return versions
}

func (d deployments) stepOf(info chain.TxInfo) step {
	if info.ScriptsFailed {
		return step{}
	}
	s := step{took: d.versionsIn(info.Inputs), left: d.versionsIn(info.Outputs)}
	for _, taken := range s.took {
		if !slices.ContainsFunc(s.left, func(v version) bool { return v.token == taken.token }) {
			s.closed = append(s.closed, d.outcomeOf(taken.ref, info.Redeemers))
		}
	}
	return s
}

func (d deployments) outcomeOf(ref cardano.OutRef, redeemers []chain.Redeemer) outcome {
	found := unreadable
	for _, r := range redeemers {
		isModule := slices.ContainsFunc(d, func(c *contracts) bool { return c.ProposalSpend.Hash == r.Script })
		// An older Koios does not say which input a redeemer spends.
		if !isModule || r.Spends != ref && r.Spends != (cardano.OutRef{}) {
			continue
		}
		decoded, err := records.Decode[records.ProposalRedeemer](r.Data)
		if closing, ok := outcomes[decoded.Action]; ok {
			return closing
		} else if err == nil && (r.Spends == ref || decoded.Action != records.SpendActivity) {
			found = irregular
		}
	}
	return found
}

// read learns up to stepsPerCall of the transactions that are not known yet. What it
// keeps serves every later call, so it takes all of the network's deployments.
func (h *history) read(ctx context.Context, all deployments, hashes ...cardano.Hash32) error {
	var unknown []cardano.Hash32
	for _, hash := range hashes {
		if len(unknown) < stepsPerCall && !h.steps.Contains(hash) && !slices.Contains(unknown, hash) {
			unknown = append(unknown, hash)
		}
	}
	for some := range slices.Chunk(unknown, stepsAtOnce) {
		infos, err := h.index.TxInfo(ctx, chain.Whole, some...)
		for _, info := range infos { // some may come with an error
			h.steps.Add(info.Hash, all.stepOf(info))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// closings counts how proposals ended, over the latest transactions at their address.
type closings struct {
	counts      map[outcome]int
	read, total int
}

// closings covers an unbroken stretch of history, which each call makes longer.
func (h *history) closings(ctx context.Context, all, chosen deployments) (closings, error) {
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	listed, err := h.index.AddressTxs(ctx, chain.HistoryQuery{Addresses: chosen.addresses(kindProposal), Limit: maxHistory})
	if err != nil {
		return closings{}, err
	}
	hashes := make([]cardano.Hash32, len(listed.Txs))
	for i, summary := range listed.Txs {
		hashes[i] = summary.Hash
	}
	err = h.read(ctx, all, hashes...)
	found := closings{counts: map[outcome]int{}, total: listed.Total}
	if listed.AtLeast {
		found.total++ // there may be more
	}
	for _, hash := range hashes {
		s, known := h.steps.Get(hash)
		if !known {
			break
		}
		found.read++
		for _, end := range s.closed {
			found.counts[end]++
		}
	}
	if found.read == 0 {
		return found, err
	}
	return found, nil
}
