package tracker

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// samples is how many answers of each kind must agree before a UTxO set and a tip are
// taken to belong together. Ogmios cannot give both in one answer over HTTP, and one URL
// may hide several nodes. Two that share the requests evenly, at different tips, are
// mistaken for one once in 65,536 tries.
const samples = 8

// sighting is a block whose ledger held a transaction, which is thus in that block or
// an earlier one.
type sighting struct {
	block   chain.Block
	scripts Scripts
}

// measureDepths counts the blocks on top of each sighting, for the watches that need
// more than one. What it cannot measure is left out: the UTxO set alone proves a depth
// of one, and the index can give the rest.
func (t *Tracker) measureDepths(ctx context.Context, watches []*watch, answer unspent) map[cardano.Hash32]Placement {
	targets := map[cardano.Hash32]target{}
	for _, w := range watches {
		if w.depth > 1 {
			for _, target := range w.targets() {
				targets[target.hash] = target
			}
		}
	}
	placements := t.locate(ctx, targets)
	var unsighted []target
	for hash, target := range targets {
		if _, measured := placements[hash]; !measured && target.place(answer).Depth > 0 {
			unsighted = append(unsighted, target)
		}
	}
	if len(unsighted) > 0 {
		t.sight(ctx, unsighted)
	}
	return placements
}

// locate asks whether each sighting's block is still on the node's chain. The same answer
// gives that chain's tip, so neither a rollback nor another node can inflate the depth.
func (t *Tracker) locate(ctx context.Context, targets map[cardano.Hash32]target) map[cardano.Hash32]Placement {
	byBlock := map[chain.Block]map[cardano.Hash32]Scripts{}
	for hash := range targets {
		if seen, ok := t.sightings.Get(hash); ok {
			if byBlock[seen.block] == nil {
				byBlock[seen.block] = map[cardano.Hash32]Scripts{}
			}
			byBlock[seen.block][hash] = seen.scripts
		}
	}
	var (
		mu         sync.Mutex
		asking     sync.WaitGroup
		placements = map[cardano.Hash32]Placement{}
	)
	for block, sighted := range byBlock {
		asking.Go(func() {
			tip, onChain, err := t.node.Locate(ctx, block.Point)
			if err != nil || !onChain || tip.Height < block.Height {
				return
			}
			mu.Lock()
			defer mu.Unlock()
			for hash, scripts := range sighted {
				placements[hash] = Placement{tip.Height - block.Height + 1, scripts}
			}
		})
	}
	asking.Wait()
	return placements
}

// sight notes the node's tip for those of the targets that every sample shows. The tips
// are read after the UTxO sets, so that none is older than they are.
func (t *Tracker) sight(ctx context.Context, targets []target) {
	before, _, err := t.node.Locate(ctx, chain.Point{})
	if err != nil {
		return
	}
	var probes []cardano.OutRef
	for _, target := range targets {
		probes = append(probes, target.probes...)
	}
	answers, err := sample(func() (unspent, error) { return t.unspent(ctx, probes) })
	if err != nil {
		return
	}
	tips, err := sample(func() (chain.Point, error) { return t.node.Tip(ctx) })
	if err != nil || slices.ContainsFunc(tips, func(tip chain.Point) bool { return tip != before.Point }) {
		return
	}
	for _, target := range targets {
		placement := target.place(answers[0])
		if placement.Depth > 0 && !slices.ContainsFunc(answers, func(answer unspent) bool { return target.place(answer) != placement }) {
			t.sightings.Add(target.hash, sighting{before, placement.Scripts})
		}
	}
}

func sample[T any](ask func() (T, error)) ([]T, error) {
	answers := make([]T, samples)
	var group errgroup.Group
	for i := range answers {
		group.Go(func() (err error) { answers[i], err = ask(); return err })
	}
	return answers, group.Wait()
}
