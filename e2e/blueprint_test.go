package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

const (
	buildAny      = "vector_build_transaction"
	readBlueprint = "vector_read_blueprint"
)

func (s stage) key() string {
	key, _ := s.wallet.PaymentKey()
	return key.String()
}

func TestAContractRunsItsWholeLifeFromItsBlueprint(t *testing.T) {
	home := t.TempDir()
	s, path := newStage(t, instantBlocks).inWindow(home, "VECTOR_TOOLSETS=all"), filepath.Join(home, "plutus.json")
	require.NoError(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(harness.CounterBlueprint(t), "\n", "\r\n")), 0o600))
	s.give(100 * oneAP3X)

	listed := s.OK(readBlueprint, harness.Args{"blueprint": home}).Get("validators.0")
	assert.Equal(t, "{step: integer}", listed.Get("parameters").String())
	assert.Equal(t, "{owner: bytes, count: integer}", listed.Get("datum").String())
	assert.False(t, listed.Get("scriptAddress").Exists(), "there is no address until the parameters are applied")
	applied := s.OK(readBlueprint, harness.Args{"blueprint": path, "validator": "counter", "parameters": harness.Args{"step": 5}}).Get("validators.0")
	address, hash := applied.Get("scriptAddress").String(), applied.Get("scriptHash").String()

	state := func(count int) harness.Args { return harness.Args{"owner": s.signer.Address, "count": count} }
	first := s.run(deploy, harness.Args{
		"blueprint": path, "parameters": []int{5}, "scriptHash": hash, "initialDatum": state(0), "lovelaceAmount": 9 * oneAP3X, "trialSpend": harness.Args{"redeemer": "Close"},
	})
	assert.Equal(t, address, first.Get("scriptAddress").String())

	// A new process knows the script and its types by the address alone.
	s = s.inWindow(home, "VECTOR_TOOLSETS=all")
	step := func(utxo string, count int) harness.Args {
		return harness.Args{
			"scriptInputs": []harness.Args{{"utxo": utxo, "redeemer": "Increment"}},
			"outputs":      []harness.Args{{"address": address, "lovelace": 9 * oneAP3X, "datum": state(count)}},
		}
	}
	s.refuses(buildAny, s.own(step(first.Get("utxo").String(), 6)), "script_failed")
	second := s.run(buildAny, step(first.Get("utxo").String(), 5))
	third := s.run(buildAny, step(second.Get("txHash").String()+"#0", 10))
	shown := s.OK("vector_get_utxos", harness.Args{"address": address}).Get("utxos.0.datumJson").String()
	assert.JSONEq(t, fmt.Sprintf(`{"owner":%q,"count":10}`, s.key()), shown)

	// A builder that never saw the blueprint finds the script on the chain.
	s.Builder = s.chain.Builder()
	shown = s.OK("vector_get_utxos", harness.Args{"address": address}).Get("utxos.0.datumJson").String()
	assert.JSONEq(t, fmt.Sprintf(`{"constructor":0,"fields":[{"bytes":%q},{"int":10}]}`, s.key()), shown)
	last := s.run(interact, harness.Args{"action": "spend", "scriptHash": hash, "redeemer": "d87a80"})
	assert.Equal(t, 100*oneAP3X-feesOf(first, second, third, last), s.balance())
}

func TestABlueprintIsReadByPathOnlyOnItsUsersMachine(t *testing.T) {
	home := t.TempDir()
	s, secret := newStage(t, instantBlocks), filepath.Join(home, "words")
	require.NoError(t, os.WriteFile(secret, []byte("abandon ability able"), 0o600))
	s.refuses(readBlueprint, harness.Args{"blueprint": secret}, "invalid_argument", "reads no files")

	s = s.inWindow(home, "VECTOR_TOOLSETS=all")
	for content, cause := range map[string]string{
		"abandon ability able":     "not a CIP-57 blueprint",
		`{"validators":"abandon"}`: "not a CIP-57 blueprint",
		`{"type":"PaymentSigningKeyShelley_ed25519","description":"abandon","cborHex":"5820abad"}`: "of type PaymentSigningKeyShelley_ed25519",
	} {
		require.NoError(t, os.WriteFile(secret, []byte(content), 0o600))
		refusal := s.Refused(readBlueprint, harness.Args{"blueprint": secret}).Text
		assert.Contains(t, refusal, cause)
		assert.NotContains(t, refusal, "aba")
	}
	s.refuses(readBlueprint, harness.Args{"blueprint": filepath.Join(home, "absent")}, "invalid_argument", "no such file")
}

func TestNoLockWithoutAWayOut(t *testing.T) {
	s, counter := newStage(t, instantBlocks), harness.CounterBlueprint(t)
	s.give(100 * oneAP3X)
	v2, datum := harness.Riddle(t, cardano.PlutusV2), harness.Args{"owner": s.key(), "count": 0}
	applied := harness.Args{"blueprint": counter, "parameters": []int{1}}
	refusesLock := func(code, cause string, parts ...harness.Args) {
		t.Helper()
		s.refuses(interact, s.own(append(parts, harness.Args{"action": "lock"})...), code, cause)
	}
	refusesLock("unspendable", "parameters are not applied", harness.Args{"scriptCbor": "46010100224981", "scriptType": "PlutusV3", "datum": "00"})
	refusesLock("unspendable", "anyone could take", harness.Args{"scriptCbor": "4701000022224981", "scriptType": "PlutusV2", "datum": "00"})
	refusesLock("unspendable", "PlutusV1 or PlutusV2", attached(v2), harness.Args{"scriptType": "PlutusV3", "datum": "00"})
	refusesLock("unspendable", "only 1 argument", harness.Args{"scriptCbor": "450100002499", "scriptType": "PlutusV2", "datum": "00"})
	refusesLock("unspendable", "no signatures", harness.Args{"scriptCbor": `{"type":"before","slot":1}`})
	refusesLock("invalid_argument", "{step: integer}", harness.Args{"blueprint": counter, "datum": datum})
	refusesLock("invalid_argument", "but the script is PlutusV3", applied, harness.Args{"scriptType": "PlutusV2", "datum": datum})
	refusesLock("invalid_argument", "scriptHash", attached(v2), harness.Args{"scriptHash": testPolicy})

	// Without its blueprint, only a trial shows that the default datum will not do.
	bare := harness.Args{"scriptCbor": gjson.Get(counter, "validators.0.compiledCode").String(), "scriptType": "PlutusV3", "parameters": `[{"int":2}]`}
	refusesLock("unspendable", "datum was left out", bare)
	refusesLock("invalid_argument", "is required", applied)
	refusesLock("invalid_argument", `"count" is missing`, applied, harness.Args{"datum": harness.Args{"owner": s.key(), "Count": 0}})
	refusesLock("invalid_argument", "has 2 field(s), not 1", applied, harness.Args{"datum": answerCBOR})
	refusesLock("unspendable", "trialSpend fails", applied, harness.Args{"datum": datum, "trialSpend": harness.Args{"redeemer": "Close", "requiredSigners": testPolicy}})

	address := s.OK(readBlueprint, applied).Get("validators.0.scriptAddress").String()
	next := []harness.Args{{"address": address, "datum": harness.Args{"owner": s.key(), "count": 1}}}
	trial := harness.Args{"redeemer": "Increment", "outputs": next, "validFrom": time.Now().AddDate(1, 0, 0).Format(time.RFC3339)}
	s.OK(buildAny, s.own(harness.Args{"outputs": []harness.Args{{"address": address, "datum": datum, "trialSpend": trial}}}))

	// The same holds for an output of any transaction, and for a plain payment.
	s.refuses(buildAny, s.own(harness.Args{"outputs": []harness.Args{{"address": address, "datum": "00"}}}), "invalid_argument", "outputs[0].datum", "does not fit")
	s.refuses(buildAny, s.own(harness.Args{"outputs": []harness.Args{{"address": cardano.ScriptAddress(testPolicy), "datum": "00"}}}), "script_recipient", "cannot be checked")
	s.OK(deploy, s.own(attached(v2)))
	s.refuses(sendCoin, s.own(payTo(cardano.ScriptAddress(v2.Hash()).String(), "2"), harness.Args{"allowScriptAddress": true}), "unspendable", "without a datum")
}

func TestATrialWithReferencesNamesTheWalletsTokens(t *testing.T) {
	s := newStage(t, instantBlocks)
	s.give(50 * oneAP3X)
	open := cardano.Script{Language: cardano.PlutusV3, Bytes: cardano.Must[cardano.Hex]("450101002499")}
	gold := cardano.Token{Asset: cardano.Asset{Policy: open.Hash(), Name: "gold"}, Quantity: 5}
	utxos := s.chain.Create(cardano.Output{Address: cardano.Must[cardano.Address](shop)}, cardano.Output{Address: s.wallet, Value: cardano.NewValue(2*oneAP3X, gold)})
	trial := harness.Args{"referenceInputs": utxos[0].Ref, "outputs": []harness.Args{{"address": shop, "assets": harness.Args{gold.Asset.Fingerprint(): 1}}}}
	built := s.OK(interact, s.own(attached(open), harness.Args{"action": "lock", "datum": "00", "trialSpend": trial}))
	assert.NotEmpty(t, built.Get("txHash").Str)
}

func TestOneTransactionSpendsMintsAndReferences(t *testing.T) {
	s := newStage(t, instantBlocks)
	s.give(50 * oneAP3X)
	v2, v3, open := harness.Riddle(t, cardano.PlutusV2), harness.Riddle(t, cardano.PlutusV3), cardano.Script{Language: cardano.PlutusV3, Bytes: cardano.Must[cardano.Hex]("450101002499")}
	utxos := s.chain.Create(
		cardano.Output{Address: cardano.ScriptAddress(v2.Hash()), Datum: []byte{1}},
		cardano.Output{Address: cardano.ScriptAddress(v3.Hash()), Datum: []byte{2}},
		cardano.Output{Address: cardano.Must[cardano.Address](shop), Script: &v3},
	)
	file := fmt.Sprintf(`{"type": "PlutusScriptV2", "description": "", "cborHex": "%x"}`, wire.Bytes(nil, v2.Bytes))
	native := harness.Args{"type": "sig", "keyHash": s.key()}
	nativeHash := cardano.WalletPolicy(cardano.Must[cardano.Hash28](s.key()), 0).Script().Hash()
	gold := cardano.Asset{Policy: open.Hash(), Name: "gold"}
	built := s.runApproved(buildAny, harness.Args{
		"scripts":         []harness.Args{{"scriptCbor": file}, {"scriptCbor": native}, attached(open)},
		"scriptInputs":    []harness.Args{{"utxo": utxos[0].Ref, "redeemer": "01"}, {"utxo": utxos[1].Ref, "redeemer": `{"int":2}`}},
		"referenceInputs": utxos[2].Ref,
		"mint":            []harness.Args{{"policyId": gold.Policy, "assetName": "gold", "quantity": 4000}, {"policyId": nativeHash, "assetName": "silver", "quantity": 1}},
		"outputs":         []harness.Args{{"address": shop, "assets": harness.Args{gold.Fingerprint(): 4000}}},
		"requiredSigners": s.signer.Address, "validFrom": "now", "validUntil": time.Now().Add(time.Hour).Format("20060102T1504-0700"),
		"metadata": `{"1967": {"nonce": 7}}`, "inputs": "null", "allowScriptAddress": "null",
	})
	assert.Contains(t, built.Get("summary").String(), `AP3X and 4000 of token "gold"`)
	assert.Equal(t, s.key(), built.Get("required_signers.0.key_hash").String())
	assert.NotContains(t, built.Get("txCbor").String(), cardano.Hex(v3.Bytes).String(), "a referenced script is not attached")
	paid := decoded(t, built).Body.Outputs[0]
	assert.EqualValues(t, (160+len(paid.AppendCBOR(nil)))*4310, paid.Value.Coin)
	assert.Equal(t, "4000", s.OK("vector_get_balance", harness.Args{"address": shop}).Get("tokens.0.quantity").String())
	assert.Equal(t, "silver", s.OK("vector_get_balance", harness.Args{"address": s.signer.Address}).Get("tokens.0.assetName").String())
}
