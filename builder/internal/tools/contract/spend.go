package contract

import (
	"context"
	"fmt"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// CodeUnspendable reports an output that its script can never be run on.
const CodeUnspendable fault.Code = "unspendable"

// maxSpends is more than the scripts' budget usually allows in one transaction.
const maxSpends = 100

func (t tools) spend(ctx context.Context, snapshot *view.Snapshot, in interaction, script cardano.Script, datum []byte) (built, error) {
	out := newBuilt(spend, script)
	intent, err := in.conditions(snapshot, script)
	if err != nil {
		return out, err
	}
	redeemer, err := readData("redeemer", in.Redeemer)
	if err != nil {
		return out, err
	}
	locked, passedOver, err := t.choose(ctx, snapshot, in, script, datum)
	if err != nil {
		return out, err
	}
	for _, spend := range locked {
		spend.Redeemer = redeemer
		intent.Spends, out.Lovelace = append(intent.Spends, spend), out.Lovelace+spend.UTxO.Value.Coin
	}
	summary := fmt.Sprintf("Takes %d UTxO(s) from the script into the wallet: %s and any tokens.", len(locked), out.Lovelace)
	if passedOver > 0 {
		summary += fmt.Sprintf(" It leaves %d that hold a reference script or have no usable datum; name one in utxoRef to see why.", passedOver)
	}
	out.Built, err = t.Build(ctx, snapshot, in.Payer, intent, summary)
	return out, err
}

// choose takes the output that the caller names, or else all that can be spent.
func (t tools) choose(ctx context.Context, snapshot *view.Snapshot, in interaction, script cardano.Script, datum []byte) (spends []txbuild.Spend, passedOver int, err error) {
	if in.UTxO != nil {
		spend, err := t.named(ctx, snapshot, in.UTxO.OutRef(), script, datum)
		return []txbuild.Spend{spend}, 0, err
	}
	address := cardano.ScriptAddress(script.Hash())
	all := snapshot.At(address)
	for _, utxo := range all {
		if spend, err := prepare(utxo, script.Language, datum); err == nil && utxo.Script == nil {
			spends = append(spends, spend)
		}
	}
	switch {
	case len(all) == 0:
		err = fault.New(fault.NotFound, "nothing is locked at %s.", address)
	case len(spends) == 0:
		err = fault.New(CodeUnspendable, "each of the %d UTxO(s) at %s holds a reference script or has no usable datum. Give the datum, or name one in utxoRef to see why.", len(all), address)
	case len(spends) > maxSpends:
		err = fault.New(fault.TooLarge, "%s has %d UTxOs, and one transaction takes at most %d. Name one in utxoRef.", address, len(spends), maxSpends)
	}
	return spends, len(all) - len(spends), err
}

func (t tools) named(ctx context.Context, snapshot *view.Snapshot, ref cardano.OutRef, script cardano.Script, datum []byte) (txbuild.Spend, error) {
	utxo, found := snapshot.Get(ref)
	if !found {
		return txbuild.Spend{}, fault.New(fault.NotFound, "utxoRef %s is spent or never existed. See vector_get_utxos for the script's address.", ref)
	}
	if guard, _ := utxo.Address.PaymentScript(); guard != script.Hash() {
		return txbuild.Spend{}, fault.Invalid("utxoRef", "%s is at %s, which this script does not guard. Check scriptType too: it changes the address.", ref, utxo.Address)
	}
	if !utxo.DatumHash.IsZero() && utxo.DatumHash != cardano.Sum32(datum) {
		ctx, cancel := context.WithTimeout(ctx, tracker.SideQuery)
		defer cancel()
		datum, _ = t.Datum(ctx, utxo.DatumHash) // without it, prepare asks the caller
	}
	return prepare(utxo, script.Language, datum)
}

// prepare pairs an output with the datum that its script will need.
func prepare(utxo cardano.UTxO, language cardano.Language, datum []byte) (txbuild.Spend, error) {
	spend := txbuild.Spend{UTxO: utxo}
	switch {
	case !utxo.DatumHash.IsZero():
		if spend.Datum = datum; cardano.Sum32(datum) != utxo.DatumHash {
			return spend, fault.Invalid("datum", "%s holds only the hash %s. Give the datum that it was locked with, in the same encoding.", utxo.Ref, utxo.DatumHash)
		}
	case utxo.Datum == nil && language != cardano.PlutusV3:
		return spend, fault.New(CodeUnspendable, "%s has no datum, and a %s script cannot run without one.", utxo.Ref, language)
	case utxo.Datum != nil && language == cardano.PlutusV1:
		return spend, fault.New(CodeUnspendable, "%s has an inline datum, which a PlutusV1 script cannot read.", utxo.Ref)
	}
	return spend, nil
}

// conditions gives what a script may look at besides its input: itself, the signers
// and the validity interval.
func (in interaction) conditions(snapshot *view.Snapshot, script cardano.Script) (intent txbuild.Intent, err error) {
	key, err := in.Key()
	if err != nil {
		return intent, err
	}
	intent.Scripts, intent.Signers = []cardano.Script{script}, []cardano.Hash28{key}
	for _, other := range in.Signers {
		intent.Signers = append(intent.Signers, cardano.Hash28(other))
	}
	if in.ScriptRef != nil {
		holder, err := published(snapshot, *in.ScriptRef)
		if err != nil {
			return intent, err
		}
		if holder.Script.Hash() != script.Hash() {
			return intent, fault.Invalid("scriptRef", "holds script %s, but scriptCbor is script %s.", holder.Script.Hash(), script.Hash())
		}
		intent.References = []cardano.UTxO{holder}
	}
	intent.ValidFrom, intent.ValidUntil, err = in.validity(snapshot.Env)
	return intent, err
}

// validity rounds inwards to whole slots, so that a script sees an interval within
// the one asked for.
func (in interaction) validity(env ledger.Env) (from, until uint64, err error) {
	now := tool.Time(env.Now())
	if in.ValidFrom != nil {
		start := in.ValidFrom.at(env)
		if !start.After(env.Timeline.Start()) {
			return 0, 0, fault.Invalid("validFrom", "is %s, before the chain began. A number is POSIX milliseconds, not seconds or a slot.", tool.Time(start))
		}
		if from = env.Timeline.Slot(start.Add(-time.Nanosecond)) + 1; from > env.Slot {
			return 0, 0, fault.Invalid("validFrom", "is %s, and the chain's tip is only at %s. Build this once the chain has passed it.", tool.Time(start), now)
		}
	}
	if in.ValidUntil != nil {
		end, horizon := in.ValidUntil.at(env), env.Timeline.Horizon(env.Slot)
		if until = env.Timeline.Slot(end); until <= env.Slot {
			return 0, 0, fault.Invalid("validUntil", "is %s, and the chain's tip is already at %s. A number is POSIX milliseconds.", tool.Time(end), now)
		}
		if until >= horizon {
			return 0, 0, fault.Invalid("validUntil", "must be before %s: the node can give scripts no later time.", tool.Time(env.Timeline.Time(horizon)))
		}
	}
	return from, until, nil
}
