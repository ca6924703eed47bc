package identity

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	// maxHistory keeps one call within half of Koios's 100 requests in 10 s.
	maxHistory      = 600
	rememberedSteps = 4096
)

// version is one datum that an identity has had, and when it first had it.
type version struct {
	datum []byte
	since time.Time
}

// history is an identity's versions, oldest first.
type history struct {
	versions []version
	// isWhole is false if the index does not yet have the record that the node has.
	isWhole bool
}

// step is what one transaction did with an identity's token.
type step struct {
	version
	height     uint64
	blockIndex int
	// from is zero for the mint.
	from, to cardano.OutRef
}

// stepKey names a step. Its block is part of the name, since a rollback can move it.
type stepKey struct {
	token cardano.Asset
	chain.TxSummary
}

// historyOf follows an identity's token through the index.
func (t tools) historyOf(ctx context.Context, agent *Agent) (history, error) {
	token, _ := tokenOf(agent.UTxO.Output)
	summaries, err := t.AssetTxs(ctx, token, maxHistory+1)
	if err != nil {
		return history{}, err
	} else if len(summaries) > maxHistory {
		return history{}, fault.New(fault.TooLarge, "%s has been changed more than %d times, so its past is not read.", agent.DID(), maxHistory)
	}
	steps, err := t.stepsOf(ctx, token, summaries)
	if err != nil {
		return history{}, err
	}
	slices.SortFunc(steps, func(a, b step) int {
		return cmp.Or(cmp.Compare(a.height, b.height), cmp.Compare(a.blockIndex, b.blockIndex))
	})
	var past history
	var place cardano.OutRef
	// Each step must spend the one before, so that a gap is never taken for no change.
	for _, s := range steps {
		if s.from != place || past.isWhole {
			break
		}
		if n := len(past.versions); n == 0 || !bytes.Equal(past.versions[n-1].datum, s.datum) {
			past.versions = append(past.versions, s.version)
		}
		place, past.isWhole = s.to, s.to == agent.UTxO.Ref
	}
	return past, nil
}

// stepsOf asks the index only about transactions that it has not read before.
func (t tools) stepsOf(ctx context.Context, token cardano.Asset, summaries []chain.TxSummary) (steps []step, err error) {
	var unread []cardano.Hash32
	for _, summary := range summaries {
		if known, isKnown := t.steps.Get(stepKey{token, summary}); isKnown {
			steps = append(steps, known)
		} else {
			unread = append(unread, summary.Hash)
		}
	}
	infos, err := t.TxInfo(ctx, chain.Whole, unread...)
	holds := func(utxo cardano.UTxO) bool { return utxo.Value.Quantity(token) > 0 }
	for _, info := range infos {
		output := slices.IndexFunc(info.Outputs, holds)
		if output < 0 || info.Outputs[output].Datum == nil {
			continue
		}
		s := step{version: version{info.Outputs[output].Datum, info.Time}, height: info.Height, blockIndex: info.BlockIndex, to: info.Outputs[output].Ref}
		if input := slices.IndexFunc(info.Inputs, holds); input >= 0 {
			s.from = info.Inputs[input].Ref
		}
		steps = append(steps, s)
		t.steps.Add(stepKey{token, info.TxSummary}, s)
	}
	return steps, err
}

// at gives the number of the version that held at a moment, or -1 before the first.
func (h history) at(moment time.Time) int {
	if next := slices.IndexFunc(h.versions, func(v version) bool { return v.since.After(moment) }); next >= 0 {
		return next - 1
	}
	return len(h.versions) - 1
}

// asOf gives an agent as it was in one of its versions, with its ancestors as they
// were at a moment.
func (t tools) asOf(ctx context.Context, agent *Agent, past history, number int, moment time.Time) (*Agent, error) {
	switch {
	case len(past.versions) == 0, !past.isWhole && number >= len(past.versions)-1:
		return nil, fault.New(CodeBehind, "Koios does not yet have the latest change to %s, so its history stops short. Try again in a minute.", agent.DID())
	case number < 0 || number >= len(past.versions):
		return nil, fault.New(fault.NotFound, "%s has no such version. It has 0 to %d, and was registered at %s.", agent.DID(), len(past.versions)-1, seconds(past.versions[0].since))
	}
	identity, err := records.Decode[records.Identity](past.versions[number].datum)
	if err != nil {
		return nil, fault.New(CodeBadRecord, "Koios gave a version of %s, but %v.", agent.DID(), err)
	}
	then := &Agent{Place: Place{ID: agent.ID}, Identity: identity}
	if agent.Parent == nil {
		return then, nil
	}
	parents, err := t.historyOf(ctx, agent.Parent)
	if err == nil {
		then.Parent, err = t.asOf(ctx, agent.Parent, parents, parents.at(moment), moment)
	}
	return then, err
}

// seconds writes a time as DID documents do.
func seconds(t time.Time) string { return t.UTC().Format(time.RFC3339) }
