package devnet_test

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/ogmios"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/sharedtest"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// rpc calls the devnet's Ogmios and checks each reply against the published schema.
type rpc struct {
	*testbed.Chain
	schemas *jsonschema.Compiler
}

// schemaSlips are two rules of the published schema that no reply can meet: a value
// must have "ada" and may not, and an error must have "string" and may not.
var schemaSlips = map[string]string{
	`("title": "Value"[\s,]+"type": "object"[\s,]+"propertyNames"[\s:{]+"pattern": ")`: `${1}^ada$$|`,
	`("required":\s*\[\s*"code",\s*)"string"`:                                          `${1}"message"`,
}

func startRPC(t *testing.T) rpc {
	schemas := jsonschema.NewCompiler()
	for _, name := range []string{"ogmios.json", "cardano.json"} {
		text := sharedtest.Read(t, "public/ogmios/schema/"+name)
		for slip, meant := range schemaSlips {
			text = regexp.MustCompile(slip).ReplaceAll(text, []byte(meant))
		}
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		require.NoError(t, err)
		require.NoError(t, schemas.AddResource("schema:///"+name, document))
	}
	return rpc{testbed.StartPaused(t), schemas}
}

// call returns the reply, which must fit the named schema, and its error's code.
func (r rpc) call(t *testing.T, schemaName, method, params string) (body string, code int) {
	t.Helper()
	if params != "" {
		params = `,"params":` + params
	}
	reply := post(t, r.URL, fmt.Sprintf(`{"jsonrpc":"2.0","method":%q,"id":"mine"%s}`, method, params))
	schema, err := r.schemas.Compile("schema:///ogmios.json#/properties/" + schemaName)
	require.NoError(t, err)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(reply.body))
	require.NoError(t, err)
	require.NoError(t, schema.Validate(document), "%.600s", reply.body)
	var parsed struct {
		Error ogmios.Error `json:"error"`
		ID    string       `json:"id"`
	}
	require.NoError(t, json.Unmarshal([]byte(reply.body), &parsed))
	assert.Equal(t, "mine", parsed.ID)
	assert.Equal(t, map[bool]int{true: http.StatusOK, false: http.StatusBadRequest}[parsed.Error.Code == 0], reply.status)
	return reply.body, parsed.Error.Code
}

func (r rpc) evaluate(t *testing.T, cbor []byte, additional ...cardano.UTxO) (string, int) {
	t.Helper()
	utxos, err := json.Marshal(ogmios.UTxOs(additional))
	require.NoError(t, err)
	return r.call(t, "EvaluateTransactionResponse", ogmios.Evaluate, fmt.Sprintf(`{"transaction":{"cbor":"%x"},"additionalUtxo":%s}`, cbor, utxos))
}

func TestQueriesFitTheSchema(t *testing.T) {
	r := startRPC(t)
	native := cardano.Script{Bytes: cardano.Must[cardano.Hex]("830301828200581c" + alice.KeyHash.String() + "820405")}
	utxo := r.Create(
		cardano.Output{Address: alice.Address, Value: cardano.NewValue(0, cardano.Token{Asset: gold, Quantity: 1<<64 - 1}), Datum: unit, Script: &succeeds},
		cardano.Output{Address: bob.Address, DatumHash: cardano.Hash32{1}, Script: &native},
	)[0]
	for _, query := range []struct{ schema, method, params, has string }{
		{"QueryNetworkStartTime", ogmios.QueryStartTime, "", "2025-01-01T00:00:0"},
		{"QueryNetworkTip", ogmios.QueryTip, "", fmt.Sprint(r.Env().Slot)},
		{"QueryLedgerStateTip", "queryLedgerState/tip", "", fmt.Sprint(r.Env().Slot)},
		{"QueryNetworkBlockHeight", "queryNetwork/blockHeight", "", `"result":2`},
		{"QueryLedgerStateEpoch", "queryLedgerState/epoch", "", fmt.Sprint(r.Env().Slot / 432_000)},
		{"QueryLedgerStateEraSummaries", ogmios.QueryEras, "", `"milliseconds":1000`},
		{"QueryLedgerStateProtocolParameters", ogmios.QueryParams, "", "156253"},
		{"QueryLedgerStateUtxo", ogmios.QueryUTxO, "", r.Network().Deployment.ParamsRef.TxHash.String()},
		{"QueryLedgerStateUtxo", ogmios.QueryUTxO, "{}", `"atLeast":1`},
		{"QueryLedgerStateUtxo", ogmios.QueryUTxO, fmt.Sprintf(`{"addresses":["%s","%s"]}`, bob.Address, alice.Address), "18446744073709551615"},
		{"QueryLedgerStateUtxo", ogmios.QueryUTxO, fmt.Sprintf(`{"outputReferences":[{"transaction":{"id":"%s"},"index":0}]}`, utxo.Ref.TxHash), "plutus:v3"},
		{"QueryLedgerStateUtxo", ogmios.QueryUTxO, fmt.Sprintf(`{"outputReferences":[{"transaction":{"id":"%s"},"index":1}]}`, utxo.Ref.TxHash), `"result":[]`},
		{"HasTransaction", "hasTransaction", "", "4000"},
	} {
		body, _ := r.call(t, query.schema+"Response", query.method, query.params)
		assert.Contains(t, body, query.has, query.method)
	}
	_, code := r.call(t, "RpcError", ogmios.QueryUTxO, `{"addresses":["addr1nonsense"]}`)
	assert.Equal(t, ogmios.InvalidRequest, code)
	_, code = r.call(t, "RpcError", "nextBlock", "")
	assert.Equal(t, ogmios.InvalidRequest, code)
	assert.Equal(t, http.StatusBadRequest, post(t, r.URL, `[{"jsonrpc":"2.0","method":"queryNetwork/tip"}]`).status, "a batch")
}

func TestParametersAreVectors(t *testing.T) {
	var published struct {
		Params ogmios.Parameters `json:"ogmiosV6"`
	}
	require.NoError(t, json.Unmarshal(sharedtest.Read(t, "data/protocol-params.json"), &published))
	require.NoError(t, json.Unmarshal([]byte(`{"version":{"major":10},"minFeeReferenceScripts":{"range":25600,"multiplier":1.2}}`), &published.Params))
	want, err := published.Params.Settings()
	require.NoError(t, err)
	served, err := testbed.Start(t).Client.Params(t.Context())
	require.NoError(t, err)
	assert.Equal(t, want, served.Settings)
}

func TestRejections(t *testing.T) {
	r := startRPC(t)
	payment := func() draft { d, _ := move(r.Give(alice.Address, 10*ap3x), bob.Address); return d }
	with := func(d draft, changes fields) []byte {
		for key, value := range changes {
			if d.body[key] = value; value == nil {
				delete(d.body, key)
			}
		}
		return d.signed(t)
	}
	script := func(changes fields) []byte { return with(unlock(t, r.Chain, succeeds), changes) }
	pledge := func(utxos ...cardano.UTxO) fields {
		var refs []cardano.OutRef
		for _, utxo := range utxos {
			refs = append(refs, utxo.Ref)
		}
		return fields{keyCollateral: list(refs...), keyCollateralReturn: nil, keyTotalCollateral: nil}
	}
	unsigned, err := tx.Decode(payment().unsigned())
	require.NoError(t, err)
	scriptless, succeeding := unlock(t, r.Chain, succeeds), unlock(t, r.Chain, succeeds)
	delete(scriptless.witnesses, 7)
	succeeding.scriptsFail = true
	heavy, bulky := coinAt(bob.Address, 9*ap3x), coinAt(bob.Address, 9*ap3x)
	bulky.Datum = list(make([]one, 17_000)...)
	for i := range 200 {
		heavy.Value.Tokens = append(heavy.Value.Tokens, cardano.Token{Asset: cardano.Asset{Policy: cardano.Hash28{byte(i)}}, Quantity: 1})
	}
	rich := func(output cardano.Output, tokens int) []byte {
		half := tokens / 2
		output.Value.Coin = 99 * ap3x
		first, second := r.Give(alice.Address, 50*ap3x, output.Value.Tokens[:half]...), r.Give(alice.Address, 50*ap3x, output.Value.Tokens[half:]...)
		return with(payment(), fields{keyInputs: list(first.Ref, second.Ref), keyOutputs: list(output)})
	}
	five := coinAt(alice.Address, 5*ap3x)

	for _, test := range []struct {
		name   string
		signed []byte
		code   int
		node   string
	}{
		{"not CBOR", []byte{0xff}, -32602, "TxCmdTxReadError"},
		{"wrong signature", unsigned.WithWitnesses(alice.Witness(cardano.Hash32{})), 3100, "InvalidWitnessesUTXOW"},
		{"no signature", unsigned.Raw, 3101, "MissingVKeyWitnessesUTXOW"},
		{"another's signature", bob.Sign(t, unsigned.Raw), 3101, "MissingVKeyWitnessesUTXOW"},
		{"no script", scriptless.signed(t), 3102, "MissingScriptWitnessesUTXOW"},
		{"script data hash", script(fields{keyScriptDataHash: wire.Bytes(nil, make([]byte, 32))}), 3113, "PPViewHashesDontMatch"},
		{"one unknown input", with(payment(), fields{keyInputs: list(unsigned.Body.Inputs[0], cardano.OutRef{})}), 3117, "BadInputsUTxO"},
		{"expired", with(payment(), fields{keyTTL: number(r.Env().Slot)}), 3118, "OutsideValidityIntervalUTxO"},
		{"not yet valid", with(payment(), fields{keyValidFrom: number(r.Env().Slot + 1000)}), 3118, "OutsideValidityIntervalUTxO"},
		{"too large", rich(bulky, 0), 3119, "MaxTxSizeUTxO"},
		{"value too large", rich(heavy, 200), 3120, "OutputTooBigUTxO"},
		{"no inputs", with(payment(), fields{keyInputs: wire.Array(nil, 0)}), 3121, "InputSetEmptyUTxO"},
		{"low fee", with(payment(), fields{keyFee: number(1), keyOutputs: list(coinAt(bob.Address, 10*ap3x-1))}), 3122, "FeeTooSmallUTxO"},
		{"unbalanced", with(payment(), fields{keyOutputs: list(coinAt(bob.Address, 50*ap3x))}), 3123, "ValueNotConservedUTxO"},
		{"dust", with(payment(), fields{keyOutputs: list(coinAt(bob.Address, 1), coinAt(bob.Address, 9*ap3x-1))}), 3125, "BabbageOutputTooSmallUTxO"},
		{"little collateral", script(pledge(r.Give(alice.Address, ap3x))), 3128, "InsufficientCollateral"},
		{"a script's collateral", script(pledge(r.Give(cardano.ScriptAddress(fails.Hash()), 5*ap3x))), 3129, "ScriptsNotPaidUTxO"},
		{"past the horizon", script(fields{keyTTL: number(r.Env().Slot + 10_000_000)}), 3130, "OutsideForecast"},
		{"four pledges", script(pledge(r.Create(five, five, five, five)...)), 3131, "TooManyCollateralInputs"},
		{"no collateral", script(fields{keyCollateral: nil, keyCollateralReturn: nil, keyTotalCollateral: nil}), 3132, "NoCollateralInputs"},
		{"tokens pledged", script(pledge(r.Give(alice.Address, 5*ap3x, cardano.Token{Asset: gold, Quantity: 1}))), 3133, "CollateralContainsNonADA"},
		{"wrong total", script(fields{keyTotalCollateral: number(3 * ap3x)}), 3135, "IncorrectTotalCollateralField"},
		{"script fails", unlock(t, r.Chain, fails).signed(t), 3136, "ValidationTagMismatch"},
		{"script was said to fail", succeeding.signed(t), 3136, "ValidationTagMismatch"},
		{"all inputs spent", with(payment(), fields{keyInputs: list(cardano.OutRef{})}), 3997, "All inputs are spent"},
	} {
		t.Run(test.name, func(t *testing.T) {
			body, code := r.call(t, "SubmitTransactionResponse", ogmios.Submit, fmt.Sprintf(`{"transaction":{"cbor":"%x"}}`, test.signed))
			assert.Equal(t, test.code, code, "%.600s", body)
			reply := post(t, r.URL+devnet.SubmitPath, test.signed, "Content-Type", "application/cbor")
			assert.Equal(t, http.StatusBadRequest, reply.status)
			assert.Contains(t, reply.body, test.node)
		})
	}
	assert.Zero(t, r.Stats().Mempool)

	good := payment()
	body, _ := r.call(t, "SubmitTransactionResponse", ogmios.Submit, fmt.Sprintf(`{"transaction":{"cbor":"%x"}}`, good.signed(t)))
	assert.Contains(t, body, good.hash().String())
}

type one struct{}

func (one) AppendCBOR(b []byte) []byte { return append(b, 1) }

func TestEvaluation(t *testing.T) {
	r := startRPC(t)

	d := unlock(t, r.Chain, succeeds)
	d.body[keyFee], d.body[keyCollateral] = number(0), list(cardano.OutRef{})
	body, _ := r.evaluate(t, d.unsigned())
	assert.Contains(t, body, `{"validator":{"index":0,"purpose":"spend"},"budget":{"memory":500,`, "no fee, collateral or signature is checked")

	plain, _ := move(cardano.UTxO{Output: coinAt(alice.Address, 5*ap3x)}, bob.Address)
	body, _ = r.evaluate(t, plain.unsigned())
	assert.Contains(t, body, `"result":[]`)

	body, code := r.evaluate(t, unlock(t, r.Chain, fails).unsigned())
	assert.Equal(t, 3010, code)
	assert.Contains(t, body, `"code":3012`)

	unconfirmed := cardano.UTxO{Ref: cardano.OutRef{TxHash: cardano.Hash32{9}}, Output: coinAt(cardano.ScriptAddress(succeeds.Hash()), 10*ap3x)}
	d.body[keyInputs] = list(unconfirmed.Ref)
	body, _ = r.evaluate(t, d.unsigned())
	assert.Contains(t, body, `"code":3110`, "a spent script input")
	_, code = r.evaluate(t, d.unsigned(), unconfirmed)
	assert.Zero(t, code)

	delete(d.witnesses, 7)
	body, _ = r.evaluate(t, d.unsigned(), unconfirmed)
	assert.Contains(t, body, `"code":3011`)

	differing := r.Give(alice.Address, 5*ap3x)
	differing.Value.Coin++
	_, code = r.evaluate(t, d.unsigned(), differing)
	assert.Equal(t, 3002, code)

	_, code = r.evaluate(t, []byte{0x80})
	assert.Equal(t, ogmios.InvalidParams, code)
}
