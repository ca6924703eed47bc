package txbuild_test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/testbed"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

var compositions = flag.Uint64("compositions", 120, "how many random compositions to build")

// The ledger's devnet judges each; the members' keys decide whether it should accept.
func TestEveryCompositionIsAcceptedWithTheSignaturesThatItNames(t *testing.T) {
	chain := testbed.Start(t)
	members := map[cardano.Hash28]testbed.Wallet{}
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		members[testbed.NewWallet(name).KeyHash] = testbed.NewWallet(name)
	}
	keys := slices.SortedFunc(maps.Keys(members), cardano.Hash28.Compare)
	for seed := range *compositions {
		env := chain.Env()
		g := composer{generator{rand.New(rand.NewPCG(seed, 1)), env.Params}, chain, keys, env.Slot}
		intent, wallet := g.composition()
		built, err := txbuild.Build(t.Context(), env, intent, wallet)
		require.NoError(t, err, "seed %d", seed)
		unsigned, err := tx.Decode(built.CBOR)
		require.NoError(t, err)
		utxos := slices.Concat(built.Inputs, built.Collateral, intent.References)
		require.Equal(t, built.Signers.Needed, env.CheckUnsigned(built.CBOR, utxos).Signers.Needed, "seed %d", seed)

		// Whoever is still named signs, in any order, and the ledger accepts just when nobody is.
		signed := unsigned
		for lacking := built.Signers; lacking.Needed > 0; lacking = env.CheckUnsigned(signed.Raw, utxos).Signers {
			require.NotEmpty(t, env.Check(signed.Raw, utxos), "seed %d", seed)
			signed, err = tx.Decode(signed.WithWitnesses(members[pick(g.generator, lacking.Keys()...)].Witness(built.Hash)))
			require.NoError(t, err)
		}
		require.Empty(t, env.Check(signed.Raw, utxos), "seed %d", seed)

		var all []tx.Witness
		for _, key := range built.Signers.Keys() {
			all = append(all, members[key].Witness(built.Hash))
		}
		_, err = chain.Submit(signed.WithWitnesses(all...))
		require.NoError(t, err, "seed %d: the fee covers every key named", seed)
		assert.Equal(t, intent.Outputs, built.Outputs[:len(intent.Outputs)], "seed %d", seed)
	}
}

type composer struct {
	generator
	chain *testbed.Chain
	keys  []cardano.Hash28
	now   uint64
}

// native can always be satisfied, and always needs a signature.
func (g composer) native(depth int) cardano.NativeScript {
	if depth == 0 {
		return cardano.NativeScript{Key: pick(g.generator, g.keys...)}
	}
	rule := cardano.NativeScript{Kind: pick(g.generator, cardano.AllOf, cardano.AnyOf, cardano.AtLeast)}
	for range 1 + g.IntN(3) {
		rule.Clauses = append(rule.Clauses, g.native(g.IntN(depth)))
	}
	if rule.Required = 1 + g.Int64N(int64(len(rule.Clauses))); rule.Kind == cardano.AllOf {
		rule.Clauses = append(rule.Clauses, pick(g.generator,
			cardano.NativeScript{Kind: cardano.After, Slot: g.Uint64N(g.now)}, cardano.NativeScript{Kind: cardano.Before, Slot: g.now + 600 + g.Uint64N(9000)}))
	}
	return rule
}

func (g composer) composition() (intent txbuild.Intent, wallet txbuild.Wallet) {
	wallet.Address = cardano.EnterpriseAddress(pick(g.generator, g.keys...))
	scripts := []cardano.Script{g.native(2).Script(), g.native(1).Script()}
	if g.IntN(3) == 0 {
		wallet.Address, wallet.Script = cardano.ScriptAddress(scripts[0].Hash()), &scripts[0]
	} else {
		scripts = append(scripts, alwaysPasses, cardano.Script{Language: cardano.PlutusV2, Bytes: cardano.Must[cardano.Hex]("480100002221200101")})
	}
	var held []cardano.Token
	for _, script := range slices.CompactFunc(scripts, func(a, b cardano.Script) bool { return a.Hash() == b.Hash() }) {
		for i := range g.IntN(3) {
			mint := txbuild.Mint{Asset: cardano.Asset{Policy: script.Hash(), Name: fmt.Sprint(i)}, Quantity: pick[int64](g.generator, -5, -1, 1, math.MaxInt64-5), Redeemer: unit}
			intent.Mints, held = append(intent.Mints, mint), append(held, cardano.Token{Asset: mint.Asset, Quantity: 5})
		}
		for range g.IntN(3) {
			locked := cardano.Output{Address: cardano.ScriptAddress(script.Hash()), Value: cardano.NewValue(9 * ap3x), Datum: unit}
			intent.Spends = append(intent.Spends, txbuild.Spend{UTxO: g.chain.Create(locked)[0], Redeemer: unit})
		}
		if intent.Scripts = append(intent.Scripts, script); g.IntN(3) == 0 {
			intent.References = append(intent.References, g.chain.Create(cardano.Output{Address: bob.Address, Value: cardano.NewValue(9 * ap3x), Script: &script})...)
		}
	}
	intent.Outputs = []cardano.Output{txbuild.AtLeastMinimum(g.params, cardano.Output{Address: bob.Address, Datum: pick(g.generator, nil, unit)})}
	for range g.IntN(3) {
		intent.Signers = append(intent.Signers, pick(g.generator, g.keys...))
	}
	intent.Metadata, _ = txbuild.MetadataFromJSON([]byte(pick(g.generator, "", `{"721":{"a":1},"1":2}`)))
	wallet.UTxOs = []cardano.UTxO{g.chain.Give(wallet.Address, 30*ap3x, held...), g.chain.Give(wallet.Address, 5*ap3x)}
	return intent, wallet
}
