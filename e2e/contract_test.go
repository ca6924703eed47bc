package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

const (
	deploy   = "vector_build_deploy_contract"
	interact = "vector_build_interact_contract"

	answerCBOR = "d8799f182aff"
	answerJSON = `{"constructor":0,"fields":[{"int":42}]}`
)

func attached(script cardano.Script) harness.Args {
	return harness.Args{"scriptCbor": cardano.Hex(script.Bytes), "scriptType": script.Language.String()}
}

func spending(ref string, redeemer string) harness.Args {
	hash, index, _ := strings.Cut(ref, "#")
	return harness.Args{"action": "spend", "utxoRef": harness.Args{"txHash": hash, "outputIndex": index}, "redeemer": redeemer}
}

// locked puts 5 AP3X behind a PlutusV3 riddle, and returns the arguments that spend it.
func (s stage) locked() harness.Args {
	script := harness.Riddle(s.t, cardano.PlutusV3)
	utxo := s.chain.Create(cardano.Output{Address: cardano.ScriptAddress(script.Hash()), Value: cardano.NewValue(5 * oneAP3X), Datum: cardano.Must[cardano.Hex](answerCBOR)})[0]
	return s.own(attached(script), spending(utxo.Ref.String(), answerJSON))
}

func TestLockAndSpendInEveryPlutusVersion(t *testing.T) {
	for _, language := range []cardano.Language{cardano.PlutusV1, cardano.PlutusV2, cardano.PlutusV3} {
		t.Run(language.String(), func(t *testing.T) {
			s, script := newStage(t, instantBlocks), harness.Riddle(t, language)
			s.give(100 * oneAP3X)
			publication := s.run(deploy, attached(script), harness.Args{"publish": true})
			builds := []harness.Result{publication}
			for _, source := range []harness.Args{attached(script), {"scriptRef": publication.Get("utxo").String()}} {
				lock := s.run(interact, source, harness.Args{"action": "lock", "datum": answerJSON, "lovelaceAmount": 7_000_000})
				listed := s.OK("vector_get_utxos", harness.Args{"address": lock.Get("scriptAddress").String()})
				ref, datum := lock.Get("utxo").String(), harness.Args{}
				assert.Equal(t, ref, listed.Get("utxos.0.utxo").String())
				if language == cardano.PlutusV1 {
					assert.Equal(t, cardano.Sum32(cardano.Must[cardano.Hex](answerCBOR)).String(), listed.Get("utxos.0.datumHash").String())
					datum["datum"] = answerCBOR
				} else {
					assert.Equal(t, answerCBOR, listed.Get("utxos.0.datum").String())
				}
				s.refuses(interact, s.own(source, datum, spending(ref, "182b")), "script_failed", harness.WrongGuess)

				spend := s.run(interact, source, datum, spending(ref, answerCBOR))
				assert.Equal(t, source["scriptRef"] == nil, strings.Contains(spend.Get("txCbor").String(), cardano.Hex(script.Bytes).String()))
				builds = append(builds, lock, spend)
			}
			assert.Equal(t, 100*oneAP3X-feesOf(builds...), s.balance())
		})
	}
}

func TestOneCBORLayerOrTwoGiveOneAddress(t *testing.T) {
	s, script := newStage(t, instantBlocks), harness.Riddle(t, cardano.PlutusV2)
	s.give(100 * oneAP3X)
	for _, encoded := range []cardano.Hex{script.Bytes, wire.Bytes(nil, script.Bytes)} {
		built := s.run(deploy, harness.Args{"scriptCbor": encoded, "scriptType": "plutusv2"})
		assert.Equal(t, cardano.ScriptAddress(script.Hash()).String(), built.Get("scriptAddress").String())
	}
	// One that has no datum can never be spent, and must not block the others.
	stuck := s.chain.Give(cardano.ScriptAddress(script.Hash()).String(), 3*oneAP3X)
	s.refuses(interact, s.own(attached(script), spending(stuck.Ref.String(), "")), "unspendable")
	all := s.run(interact, attached(script), harness.Args{"action": "spend"})
	assert.EqualValues(t, 4*oneAP3X, all.Get("lovelace").Int())
	assert.Contains(t, all.Get("summary").String(), "It leaves 1")
}

func TestNothingIsLockedWhereItCouldNotBeSpent(t *testing.T) {
	s, v3 := newStage(t, instantBlocks), harness.Riddle(t, cardano.PlutusV3)
	s.give(100 * oneAP3X)
	for _, encoded := range []string{"deadbeef", "43010203", "d87980", cardano.Hex(v3.Bytes[:len(v3.Bytes)-1]).String()} {
		s.refuses(deploy, s.own(harness.Args{"scriptCbor": encoded, "scriptType": "PlutusV3"}), "invalid_argument", "could never be spent")
	}
	s.refuses(deploy, s.own(attached(v3), harness.Args{"scriptType": "PlutusV2"}), "invalid_argument", "scriptType")
	for _, datum := range []string{"d879", "d8798000", "6161", `{"int":1.5}`, `{"name":"x"}`, "5841" + strings.Repeat("00", 65)} {
		s.refuses(deploy, s.own(attached(v3), harness.Args{"initialDatum": datum}), "invalid_argument", "initialDatum")
	}
	s.refuses(deploy, s.own(attached(v3), harness.Args{"lovelaceAmount": 1000}), "below_minimum")

	v1 := harness.Riddle(t, cardano.PlutusV1)
	for _, datum := range []string{`{"constructor":-1,"fields":[]}`, `{"constructor":18446744073709551616,"fields":[]}`, strings.Repeat("81", 254) + "00"} {
		s.refuses(deploy, s.own(attached(v1), harness.Args{"initialDatum": datum}), "invalid_argument", "initialDatum")
	}
	s.refuses(deploy, s.own(attached(v1), harness.Args{"initialDatum": 10}), "invalid_argument", "bare number")
	s.refuses(deploy, s.own(attached(v1), harness.Args{"initialDatum": "9f" + strings.Repeat("00", 16_000) + "ff"}), "too_large", "never be spent")
	s.refuses(deploy, s.own(attached(harness.RiddleOfSize(t, 16_000))), "too_large", "never be spent")
	lock := s.run(deploy, attached(v1), harness.Args{"initialDatum": answerCBOR})
	s.refuses(interact, s.own(attached(v1), spending(lock.Get("utxo").String(), answerCBOR)), "invalid_argument", "datum", lock.Get("datumHash").String())
	s.refuses(interact, s.own(attached(v3), spending(lock.Get("utxo").String(), answerCBOR)), "invalid_argument", "does not guard")
}

func TestTheLargestLocksCanBeSpent(t *testing.T) {
	s, v1 := newStage(t, instantBlocks), harness.Riddle(t, cardano.PlutusV1)
	s.give(200 * oneAP3X)
	unlock := func(script cardano.Script, datum, redeemer string) harness.Result {
		reference := s.run(deploy, attached(script), harness.Args{"publish": true}).Get("utxo").String()
		lock := s.run(deploy, attached(script), harness.Args{"initialDatum": datum})
		return s.run(interact, harness.Args{
			"action": "spend", "scriptRef": reference, "utxoRef": lock.Get("utxo").String(), "datum": datum, "redeemer": redeemer, "lovelaceAmount": 1,
		})
	}
	deepest := strings.Repeat("81", 253) + "00"
	assert.Contains(t, unlock(v1, deepest, deepest).Get("summary").String(), "lovelaceAmount and assets are not used")
	unlock(harness.RiddleOfSize(t, 15_884), answerCBOR, answerCBOR)
}

func TestCollateralIsTheMinimumAndComesBack(t *testing.T) {
	shared := newStage(t, instantBlocks)
	pledge := func(s stage) (total, least amount.Lovelace, refund *cardano.Output) {
		built := s.run(interact, s.locked())
		body := decoded(t, built).Body
		require.NotNil(t, body.TotalCollateral)
		assert.Len(t, body.Inputs, 1, "the wallet's key is needed only as collateral and signer")
		return *body.TotalCollateral, (body.Fee*3 + 1) / 2, body.CollateralReturn
	}

	s := shared.withNewSigner()
	held := s.give(20*oneAP3X, manyTokens(0, 7)...)
	total, least, refund := pledge(s)
	assert.Equal(t, least, total)
	assert.Equal(t, &cardano.Output{Address: s.wallet, Value: cardano.NewValue(20*oneAP3X-total, held.Value.Tokens...)}, refund)

	s = shared.withNewSigner()
	s.give(1_200_000)
	s.give(50 * oneAP3X)
	total, least, refund = pledge(s)
	assert.Equal(t, least, total)
	assert.Equal(t, 50*oneAP3X-total, refund.Value.Coin)

	s = shared.withNewSigner()
	s.refuses(interact, s.locked(), "no_collateral")
	s.give(1_200_000)
	total, _, refund = pledge(s)
	assert.EqualValues(t, 1_200_000, total)
	assert.Nil(t, refund)
}

func TestASpendWithAnIntervalAndASecondSigner(t *testing.T) {
	s := newStage(t, instantBlocks)
	other := s.withNewSigner()
	s.give(20 * oneAP3X)
	args, inTenMinutes := s.locked(), time.Now().Add(10*time.Minute).Truncate(time.Second)
	s.refuses(interact, s.own(args, harness.Args{"validFrom": inTenMinutes.Format(time.RFC3339)}), "invalid_argument", "validFrom")
	s.refuses(interact, s.own(args, harness.Args{"validUntil": inTenMinutes.Unix()}), "invalid_argument", "milliseconds")

	built := s.OK(interact, s.own(args, harness.Args{"validFrom": "now", "validUntil": inTenMinutes.UnixMilli(), "requiredSigners": []string{other.signer.Address}}))
	assert.True(t, built.Get("expiresAt").Time().Equal(inTenMinutes))
	assert.Contains(t, s.OK("vector_dry_run", harness.Args{"txCbor": built.Get("txCbor").String()}).Text, "needs 2 signature(s)")

	hash, mine := built.Get("txHash").String(), s.signer.OK("vector_signer_sign", harness.HandOff(built)).Get("witness").String()
	s.refuses("vector_submit_transaction", harness.Args{"txHash": hash, "witness": mine}, "needs_signatures", "needs 1 signature(s)")
	other.signer.Approve(built)
	theirs := other.signer.OK("vector_signer_sign", harness.HandOff(built)).Get("witness").String()
	s.OK("vector_submit_transaction", harness.Args{"txHash": hash, "witness": theirs})
	s.Await(hash)
}

func TestADryRunShowsAFailingScriptsTraces(t *testing.T) {
	s := newStage(t, instantBlocks)
	s.give(20 * oneAP3X)
	built := s.OK(interact, s.locked())
	cbor := built.Get("txCbor").String()
	passing := s.OK("vector_dry_run", harness.Args{"txCbor": cbor})
	assert.True(t, passing.Get("valid").Bool(), passing.Text)
	assert.Positive(t, passing.Get("cpuUnits").Int())

	// The same transaction, pointed at an output with another datum.
	script := harness.Riddle(t, cardano.PlutusV3)
	input := decoded(t, built).Body.Inputs[0]
	harder := s.chain.Create(cardano.Output{Address: cardano.ScriptAddress(script.Hash()), Value: cardano.NewValue(5 * oneAP3X), Datum: []byte{1}})[0]
	failing := s.OK("vector_dry_run", harness.Args{"txCbor": strings.Replace(cbor, input.TxHash.String(), harder.Ref.TxHash.String(), 1)})
	assert.Contains(t, failing.Text, "Valid: No")
	assert.Contains(t, failing.Text, harness.WrongGuess)
}
