package contract

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/compose"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// maxSpends is more than the scripts' budget usually allows in one transaction.
const maxSpends = 100

func (t tools) spend(ctx context.Context, in interaction, script compose.Script) (built, error) {
	out, query := newBuilt(spend, script), in.Query()
	redeemer, err := script.Redeemer("redeemer", in.Redeemer, script.SpendSchema)
	if err != nil {
		return out, err
	}
	if in.UTxO != nil {
		query.Refs = append(query.Refs, in.UTxO.OutRef())
	} else {
		query.Addresses = append(query.Addresses, out.Address)
	}
	composer, err := compose.New(ctx, t.Kit, in.Payer, query, script)
	if err != nil {
		return out, err
	}
	snapshot := composer.Snapshot()
	intent, err := in.conditions(snapshot, script)
	if err != nil {
		return out, err
	}
	locked, passedOver, err := t.choose(ctx, snapshot, in, script)
	if err != nil {
		return out, err
	}
	for _, spend := range locked {
		spend.Redeemer = redeemer
		intent.Spends, out.Lovelace = append(intent.Spends, spend), out.Lovelace+spend.UTxO.Value.Coin
	}
	summary := compose.Summarise(intent) + " All of it goes to the wallet."
	if passedOver > 0 {
		summary += fmt.Sprintf(" It leaves %d that hold a reference script or have no usable datum; name one in utxoRef to see why.", passedOver)
	}
	out.Built, err = t.Build(ctx, snapshot, in.Payer, intent, summary)
	return out, err
}

// choose takes the output that the caller names, or else all that can be spent.
func (t tools) choose(ctx context.Context, snapshot *view.Snapshot, in interaction, script compose.Script) (spends []txbuild.Spend, passedOver int, err error) {
	datum, err := script.SpentDatum("datum", in.Datum)
	if err != nil {
		return nil, 0, err
	}
	if in.UTxO != nil {
		spend, err := t.named(ctx, snapshot, in.UTxO.OutRef(), script, datum)
		return []txbuild.Spend{spend}, 0, err
	}
	address := cardano.ScriptAddress(script.Hash)
	all := snapshot.At(address)
	for _, utxo := range all {
		if spend, err := script.Prepare(utxo, datum); err == nil && utxo.Script == nil {
			spends = append(spends, spend)
		}
	}
	switch {
	case len(all) == 0:
		err = fault.New(fault.NotFound, "nothing is locked at %s.", address)
	case len(spends) == 0:
		err = fault.New(compose.CodeUnspendable, "each of the %d UTxO(s) at %s holds a reference script or has no usable datum. Give the datum, or name one in utxoRef to see why.", len(all), address)
	case len(spends) > maxSpends:
		err = fault.New(fault.TooLarge, "%s has %d UTxOs, and one transaction takes at most %d. Name one in utxoRef.", address, len(spends), maxSpends)
	}
	return spends, len(all) - len(spends), err
}

func (t tools) named(ctx context.Context, snapshot *view.Snapshot, ref cardano.OutRef, script compose.Script, datum []byte) (txbuild.Spend, error) {
	utxo, found := snapshot.Get(ref)
	if !found {
		return txbuild.Spend{}, fault.New(fault.NotFound, "utxoRef %s is spent or never existed. See vector_get_utxos for the script's address.", ref)
	}
	if guard, _ := utxo.Address.PaymentScript(); guard != script.Hash {
		return txbuild.Spend{}, fault.Invalid("utxoRef", "%s is at %s, which this script does not guard. Check scriptType too: it changes the address.", ref, utxo.Address)
	}
	return script.Spend(ctx, t.Kit, utxo, datum)
}

// conditions gives what a script may look at besides its input: itself, the signers, of
// whom the wallet is one, and the validity interval.
func (in interaction) conditions(snapshot *view.Snapshot, script compose.Script) (intent txbuild.Intent, err error) {
	key, err := in.Key()
	if err == nil {
		err = script.CheckRunnable(snapshot.Params)
	}
	if err == nil {
		err = script.AddTo(&intent, snapshot)
	}
	if err == nil {
		intent.Signers = []cardano.Hash28{key}
		err = in.AddTo(&intent, snapshot.Env, script.Language != cardano.Native, "")
	}
	return intent, err
}
