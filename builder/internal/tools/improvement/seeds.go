package improvement

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	keptSeeds = 4096
	// A seed is looked for among the first seedOutputs of each transaction on the
	// latest seedPages of the proposal address's history.
	seedOutputs = 16
	seedPages   = 5
)

// seeds finds the lock that a proposal's submission spent, by which the second
// generation's answers name it. No datum records it, but the proposal's token is its
// hash, so every guess can be checked.
type seeds struct {
	index   *view.Reader
	byToken *lru.Cache[string, cardano.OutRef]
}

func newSeeds(index *view.Reader) *seeds {
	return &seeds{index: index, byToken: kit.NewCache[string, cardano.OutRef](keptSeeds)}
}

func (s *seeds) remember(seed cardano.OutRef) { s.byToken.Add(records.ProposalToken(seed), seed) }

// find asks the index only if neither the guess, nor memory, nor a pending submission has it.
func (s *seeds) find(ctx context.Context, proposal stake, snapshot *view.Snapshot, guess cardano.OutRef) (cardano.OutRef, error) {
	remembered, _ := s.byToken.Get(proposal.token.Name)
	guesses := []cardano.OutRef{guess, remembered}
	for _, record := range snapshot.Waiting {
		for _, input := range record.Inputs {
			guesses = append(guesses, input.Ref)
		}
	}
	for _, guess := range guesses {
		if proposal.hasSeed(guess) {
			return guess, nil
		}
	}
	seed, err := s.search(ctx, proposal)
	if err == nil {
		s.remember(seed)
	}
	return seed, err
}

// search rests on the lock having paid to the proposal's address. One listing of that
// address thus does what following each amendment back would take many requests for.
func (s *seeds) search(ctx context.Context, proposal stake) (cardano.OutRef, error) {
	const advice = "Try again in a few minutes, or give the seed itself as proposalTxHash: the lockTxHash of the proposal's submission."
	for page := range seedPages {
		listed, err := s.index.AddressTxs(ctx, chain.HistoryQuery{Addresses: []cardano.Address{proposal.utxo.Address}, Offset: page * maxHistory, Limit: maxHistory})
		if err != nil {
			return cardano.OutRef{}, fault.New(fault.CodeOf(err), "an answer names its proposal by its seed, which only the index knows: %v. %s", err, advice)
		}
		for index := range uint32(seedOutputs) {
			for _, summary := range listed.Txs {
				if seed := (cardano.OutRef{TxHash: summary.Hash, Index: index}); proposal.hasSeed(seed) {
					return seed, nil
				}
			}
		}
		if len(listed.Txs) < maxHistory {
			break
		}
	}
	return cardano.OutRef{}, fault.New(fault.NotFound, "an answer names its proposal by its seed, which the index does not list yet. %s", advice)
}
