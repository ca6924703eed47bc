package txbuild_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/blinklabs-io/gouroboros/ledger/conway"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

const ap3x = amount.PerAP3X

var (
	alice, bob = testbed.NewWallet("alice"), testbed.NewWallet("bob")
	unit       = []byte{0xd8, 0x79, 0x80}
	// (program 1.1.0 (lam context (con unit ())))
	alwaysPasses = cardano.Script{Language: cardano.PlutusV3, Bytes: cardano.Must[cardano.Hex]("450101002499")}
)

func utxo(hashDigits string, index uint32, address cardano.Address, coin amount.Lovelace, tokens ...cardano.Token) cardano.UTxO {
	ref := cardano.OutRef{TxHash: cardano.Must[cardano.Hash32](strings.Repeat(hashDigits, 32)), Index: index}
	return cardano.UTxO{Ref: ref, Output: cardano.Output{Address: address, Value: cardano.NewValue(coin, tokens...)}}
}

func payBob(coin amount.Lovelace) []cardano.Output {
	return []cardano.Output{{Address: bob.Address, Value: cardano.NewValue(coin)}}
}

func lockedSpend(index uint32) []txbuild.Spend {
	return []txbuild.Spend{{UTxO: utxo("bb", index, cardano.ScriptAddress(alwaysPasses.Hash()), 2*ap3x), Redeemer: unit}}
}

// build also requires that the ledger accepts the transaction once alice signs it.
func build(t *testing.T, env ledger.Env, intent txbuild.Intent, utxos ...cardano.UTxO) (built *txbuild.Tx, signed []byte) {
	t.Helper()
	built, err := txbuild.Build(t.Context(), env, intent, txbuild.Wallet{Address: alice.Address, UTxOs: utxos})
	require.NoError(t, err)
	signed = alice.Sign(t, built.CBOR)
	require.Empty(t, env.Check(signed, slices.Concat(utxos, built.Inputs, intent.References)))
	return built, signed
}

// leastFee is worked out here from Vector's figures, apart from the code under test.
func leastFee(signed []byte, units ledger.Units) amount.Lovelace {
	return amount.Lovelace(156_253 + 45*uint64(len(signed)-1) + (units.Memory*577_000+units.CPU*721+9_999_999)/10_000_000)
}

// assertBarelyAbove allows five bytes, for the ways in which wallets add a witness.
func assertBarelyAbove(t *testing.T, least, fee amount.Lovelace) {
	t.Helper()
	assert.GreaterOrEqual(t, fee, least)
	assert.LessOrEqual(t, fee, least+5*45)
}

func TestTheFeeCoversEachFutureSignatureOnce(t *testing.T) {
	intent := txbuild.Intent{Spends: lockedSpend(0), Scripts: []cardano.Script{alwaysPasses}, Signers: []cardano.Hash28{alice.KeyHash, alice.KeyHash}}
	built, signed := build(t, testbed.Start(t).Env(), intent, utxo("aa", 0, alice.Address, 20*ap3x))
	require.Len(t, built.Inputs, 1)
	assertBarelyAbove(t, leastFee(signed, built.Units), built.Fee)
}

func TestReferenceScriptsArePricedInTiers(t *testing.T) {
	var references []cardano.UTxO
	for i := range uint32(2) {
		holder := utxo("cc", i, bob.Address, 70*ap3x)
		holder.Script = &cardano.Script{Language: cardano.PlutusV3, Bytes: wire.Bytes(nil, make([]byte, 15_000-3))}
		references = append(references, holder)
	}
	built, signed := build(t, testbed.Start(t).Env(), txbuild.Intent{Outputs: payBob(2 * ap3x), References: references}, utxo("aa", 0, alice.Address, 20*ap3x))
	assertBarelyAbove(t, leastFee(signed, ledger.Units{})+463_200, built.Fee)
}

func TestChangeIsSplitAtTheValueSizeLimit(t *testing.T) {
	var tokens []cardano.Token
	for i := range 200 {
		tokens = append(tokens, cardano.Token{Asset: cardano.Asset{Policy: bob.KeyHash, Name: fmt.Sprintf("%032d", i)}, Quantity: 1})
	}
	built, _ := build(t, testbed.Start(t).Env(), txbuild.Intent{Outputs: payBob(2 * ap3x)}, utxo("aa", 0, alice.Address, 100*ap3x, tokens...))
	var kept []cardano.Token
	for _, change := range built.Outputs[1:] {
		assert.LessOrEqual(t, len(change.Value.AppendCBOR(nil)), 5000)
		assert.GreaterOrEqual(t, change.Value.Coin, amount.Lovelace(160+len(change.AppendCBOR(nil)))*4310)
		kept = append(kept, change.Value.Tokens...)
	}
	assert.Equal(t, tokens, kept)
}

func TestARedeemerPointsIntoTheSortedInputs(t *testing.T) {
	intent := txbuild.Intent{Outputs: payBob(8 * ap3x), Spends: lockedSpend(11), Scripts: []cardano.Script{alwaysPasses}}
	built, _ := build(t, testbed.Start(t).Env(), intent, utxo("bb", 6, alice.Address, 4*ap3x), utxo("aa", 0, alice.Address, 4*ap3x))
	decoded, err := conway.NewConwayTransactionFromCbor(built.CBOR)
	require.NoError(t, err)
	assert.Equal(t, []uint{2}, decoded.WitnessSet.WsRedeemers.Indexes(0))
}

func TestTheScriptDataHashCoversOnlyTheLanguageInUse(t *testing.T) {
	env, holder := testbed.Start(t).Env(), utxo("cc", 0, bob.Address, 2*ap3x)
	holder.Script = &alwaysPasses
	built, _ := build(t, env, txbuild.Intent{Spends: lockedSpend(0), References: []cardano.UTxO{holder}}, utxo("aa", 0, alice.Address, 20*ap3x))

	model := env.Params.CostModels[cardano.PlutusV3]
	require.Len(t, model, 297)
	require.Len(t, env.Params.CostModels, 3)
	covered := wire.Uint(wire.Uint(slices.Concat([]byte{0xa1, 0x82, 0, 0, 0x82}, unit, []byte{0x82}), built.Units.Memory), built.Units.CPU)
	covered = wire.Array(append(covered, 0xa1, 2), len(model))
	for _, cost := range model {
		covered = wire.Int(covered, cost)
	}
	hash := cardano.Sum32(covered)
	assert.True(t, bytes.Contains(built.Body, hash[:]))
}

func TestASmallUTxOIsNotPledgedForAReturnBelowTheMinimum(t *testing.T) {
	intent := txbuild.Intent{Spends: lockedSpend(0), Scripts: []cardano.Script{alwaysPasses}}
	intent.Metadata, _ = txbuild.MetadataFromJSON([]byte(`"` + strings.Repeat("x", 4800) + `"`))
	large := utxo("aa", 1, alice.Address, 50*ap3x)
	built, _ := build(t, testbed.Start(t).Env(), intent, utxo("aa", 0, alice.Address, 1_200_000), large)
	assert.InDelta(t, 400_000, uint64(built.Fee), 20_000)
	assert.Equal(t, []cardano.UTxO{large}, built.Collateral)
}

func TestMetadataIsCutBetweenCharacters(t *testing.T) {
	head := strings.Repeat("a", 63)
	encoded, err := txbuild.MetadataFromJSON([]byte(`"` + head + `€"`))
	require.NoError(t, err)
	assert.Equal(t, wire.Text(wire.Text([]byte{0xa1, 0x19, 0x02, 0xa2, 0x82}, head), "€"), encoded)

	for text, cause := range map[string]string{
		`{"a":true}`: `"/a"`, `[1e3]`: "whole numbers", `18446744073709551616`: "64 bits", `{"a":1,"a":2}`: "repeated",
		`{"` + head + `€":1}`: "66 bytes", strings.Repeat("[", 17) + strings.Repeat("]", 17): "nested",
	} {
		_, err := txbuild.MetadataFromJSON([]byte(text))
		assert.ErrorContains(t, err, cause)
	}
}
