package kit

import (
	"context"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// CodeNotDeployed reports a contract that the chain's network does not have.
const CodeNotDeployed fault.Code = "not_deployed"

// AddScripts lets an intent run the contracts: by their reference UTxOs, which the
// snapshot's query must name, or attached where one is gone.
func AddScripts(ctx context.Context, source *validators.Source, snapshot *view.Snapshot, intent *txbuild.Intent, contracts ...network.Contract) error {
	for _, contract := range contracts {
		var published []cardano.UTxO
		if utxo, unspent := snapshot.Get(contract.Reference); unspent {
			published = append(published, utxo)
		}
		found, err := source.Find(ctx, contract.Hash, published)
		switch {
		case err != nil:
			return err
		case found.Reference != nil:
			intent.References = append(intent.References, *found.Reference)
		default:
			intent.Scripts = append(intent.Scripts, found.Script)
		}
	}
	return nil
}

// Validity is embedded in the arguments of a build whose validator wants both
// validity bounds, at most an hour apart.
type Validity struct {
	Minutes int `json:"valid_minutes" default:"30" min:"1" max:"59"`
}

// Backdating is how long before the tip an interval opens, so that a node which is a
// few blocks behind accepts the transaction.
const Backdating = time.Minute

// Interval is a transaction's validity, as slots and as the times that validators see.
type Interval struct {
	From, Until uint64
	records.Span
}

// Interval opens just before the tip.
func (v Validity) Interval(env ledger.Env) Interval {
	return IntervalOf(env, env.Now().Add(-Backdating), env.Now().Add(time.Duration(v.Minutes)*time.Minute))
}

// IntervalOf rounds two moments down to their slots.
func IntervalOf(env ledger.Env, from, until time.Time) Interval {
	first, end := env.Timeline.Slot(from), env.Timeline.Slot(until)
	return Interval{first, end, records.Span{Lo: records.At(env.Timeline.Time(first)), Hi: records.At(env.Timeline.Time(end))}}
}

// Bound makes the interval an intent's.
func (i Interval) Bound(intent *txbuild.Intent) {
	intent.ValidFrom, intent.ValidUntil = i.From, i.Until
}
