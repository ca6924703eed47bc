package chain_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/chain/ogmios"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/sharedtest"
)

var alice = testbed.NewWallet("alice")

func serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Cleanup(server.CloseClientConnections)
	return server.URL
}

func connect(t testing.TB, config chain.Config) *chain.Client {
	client := chain.New(config)
	t.Cleanup(client.Close)
	return client
}

// replying returns a client of a server that says which chain it is, and gives one
// reply to all else.
func replying[Body ~string | ~[]byte](t testing.TB, status int, body Body) *chain.Client {
	return connect(t, testbed.Upstreams(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch request, _ := io.ReadAll(r.Body); {
		case strings.Contains(string(request), ogmios.QueryStartTime) && !strings.Contains(string(body), ogmios.QueryStartTime):
			fmt.Fprint(w, `{"result":"2025-07-09T10:38:04Z"}`)
		case strings.HasSuffix(r.URL.Path, "/genesis"):
			http.NotFound(w, r)
		default:
			w.WriteHeader(status)
			_, _ = w.Write([]byte(body))
		}
	}))))
}

func vector(t *testing.T, name string) []byte {
	return sharedtest.Read(t, "public/ogmios/generated/"+name+".json")
}

func TestUTxOVectorsSurviveARoundTrip(t *testing.T) {
	type entry struct {
		Transaction struct{ ID string }
		Index       uint32
		Address     string
		Value       map[string]map[string]uint64
		Datum       string
		DatumHash   string
		Script      struct{ Language, CBOR string }
	}
	for _, name := range []string{"utxo-ok-1", "utxo-ok-2", "utxo-ok-3"} {
		var want struct{ Result []entry }
		require.NoError(t, json.Unmarshal(vector(t, name), &want, json.MatchCaseInsensitiveNames(true)))
		utxos, err := replying(t, http.StatusOK, vector(t, name)).UTxOsAt(t.Context(), alice.Address)
		require.NoError(t, err, name)

		// Ogmios gives a native script's CBOR only if its operator asks, and we write none.
		written, err := json.Marshal(ogmios.UTxOs(utxos))
		require.NoError(t, err)
		var (
			got      []entry
			fromJSON ogmios.UTxOs
		)
		require.NoError(t, json.Unmarshal(written, &got, json.MatchCaseInsensitiveNames(true)))
		require.NoError(t, json.Unmarshal(written, &fromJSON))
		for i, utxo := range fromJSON {
			if utxo.Script != nil {
				got[i].Script.CBOR = cardano.Hex(utxo.Script.Bytes).String()
			}
		}
		assert.ElementsMatch(t, want.Result, got, name)
	}
}

func TestParameterVectors(t *testing.T) {
	for name, perByte := range map[string]uint64{"ok-1": 871230, "ok-2": 997025, "ok-v6.8": 871230, "ok-v7": 51248} {
		params, err := replying(t, http.StatusOK, vector(t, "protocolParameters-"+name)).Params(t.Context())
		require.NoError(t, err, name)
		assert.Equal(t, perByte, params.FeePerByte)
		assert.Equal(t, "6/5", params.RefScriptMultiplier.String())
		if name == "ok-v7" {
			assert.Equal(t, "97454227627.38133", params.RefScriptBase.FloatString(5))
			assert.Equal(t, "2844940967036204297/10000000000000000000", params.MemoryPrice.String())
			assert.Len(t, params.CostModels[cardano.PlutusV3], 269)
		}
	}
	lacking := strings.Replace(string(vector(t, "protocolParameters-ok-1")), "minUtxoDepositCoefficient", "other", 1)
	_, err := replying(t, http.StatusOK, lacking).Params(t.Context())
	assert.ErrorContains(t, err, "missing minUtxoDepositCoefficient")
}

func TestTimeVectors(t *testing.T) {
	start, err := replying(t, http.StatusOK, vector(t, "startTime-ok-1")).StartTime(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "1864-05-08T01:04:16.594696334Z", start.Format(time.RFC3339Nano))

	tip, err := replying(t, http.StatusOK, vector(t, "tip-ok-1")).Tip(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 2463, tip.Slot)
	tip, err = replying(t, http.StatusOK, `{"result":"origin"}`).Tip(t.Context())
	require.NoError(t, err)
	assert.Zero(t, tip)

	eras, err := replying(t, http.StatusOK, vector(t, "eraSummaries-ok-2")).Eras(t.Context())
	require.NoError(t, err)
	require.Len(t, eras, 6)
	assert.Equal(t, ledger.Era{StartSlot: 13427473, StartEpoch: 14286385, StartOffset: 21 * time.Second, SlotLength: 16111 * time.Millisecond, EpochLength: 3139978}, eras[0])
}

func TestErrorVectorsAreNeverEmptyResults(t *testing.T) {
	_, err := replying(t, http.StatusBadRequest, vector(t, "utxo-error-2001")).UTxOsAt(t.Context(), alice.Address)
	assert.Equal(t, chain.Unavailable, fault.CodeOf(err))
	assert.ErrorContains(t, err, "error 2001")
	_, err = replying(t, http.StatusBadRequest, vector(t, "protocolParameters-error-2001")).Params(t.Context())
	assert.ErrorContains(t, err, "error 2001")
	err = replying(t, http.StatusBadRequest, sharedtest.Read(t, "public/submit-api/rejected-inputs-spent.json")).Submit(t.Context(), []byte{0})
	assert.Equal(t, chain.InputsSpent, fault.CodeOf(err))
}

func TestKoiosVectors(t *testing.T) {
	koios := func(name string) *chain.Client {
		return replying(t, http.StatusOK, sharedtest.Read(t, "public/koios/v1-2026/"+name+".json"))
	}
	hash := cardano.Must[cardano.Hash32]

	history, err := koios("account_txs-excerpt").AddressTxs(t.Context(), chain.HistoryQuery{Addresses: alice.Address.Wallet(), Limit: 3})
	require.NoError(t, err)
	assert.Equal(t, chain.TxSummary{
		Hash: hash("ebba1aa14807915b021c82fae1968b57b24f5990f33491046501f7e4adc63e7c"), Height: 4985401, Time: time.Unix(1785163500, 0).UTC(),
	}, history.Txs[2])
	assert.True(t, history.AtLeast, "this server does not count")

	infos, err := koios("tx_info-trimmed").TxInfo(t.Context(), chain.Whole, hash("22ddd669bd04df5bb3e3a623fc24e8a085a6c939e078c528e48a52d78cba1883"))
	require.NoError(t, err)
	assert.EqualValues(t, 170561, infos[0].Fee)
	assert.EqualValues(t, 10200599960, infos[0].Inputs[0].Value.Coin)
	assert.EqualValues(t, 600999000, infos[0].Inputs[0].Value.Tokens[0].Quantity)
	assert.Len(t, infos[0].Outputs, 2)

	utxos, err := koios("utxo-extended-bytes-removed").AssetUTxOs(t.Context(), cardano.Asset{})
	require.NoError(t, err)
	assert.Equal(t, "f3955f42f660fae8b3e4dcf664011876cf769d87aa8450dc73171b4f6b5f520b#1", utxos[0].Ref.String())
	assert.Equal(t, "addr1w9nh0wjderpsgvmhyqtzg5pdjf3k8qg5guqdfxvryk9htkch44hcj", utxos[0].Address.String())

	var recorded struct{ Response struct{ Body jsontext.Value } }
	require.NoError(t, json.Unmarshal(sharedtest.Read(t, "public/koios/v0-2022/tx_status.json"), &recorded, json.MatchCaseInsensitiveNames(true)))
	confirmations, err := replying(t, http.StatusOK, []byte(recorded.Response.Body)).Confirmations(t.Context(), hash("0b8ba3bed976fa4913f19adc9f6dd9063138db5b4dd29cecde369456b5155e94"))
	require.NoError(t, err)
	assert.EqualValues(t, 1112935, confirmations[hash("0b8ba3bed976fa4913f19adc9f6dd9063138db5b4dd29cecde369456b5155e94")])
}

func TestAStrangersDeepScriptFailsNoQuery(t *testing.T) {
	const depth = 6000
	script := strings.Repeat(`{"clause":"all","from":[`, depth) + strings.Repeat("]}", depth)
	utxos, err := replying(t, http.StatusOK, fmt.Sprintf(
		`{"result":[{"transaction":{"id":"%s"},"index":0,"address":"%s","value":{"ada":{"lovelace":5}},"script":{"language":"native","json":%s}}]}`,
		cardano.Hash32{1}, alice.Address, script)).UTxOsAt(t.Context(), alice.Address)
	require.NoError(t, err)
	assert.NotNil(t, utxos[0].Script)
}

func TestBrokenUTxOsAreRefused(t *testing.T) {
	good := fmt.Sprintf(`{"result":[{"transaction":{"id":"%s"},"index":0,"address":"%s","value":{"ada":{"lovelace":5}}}]}`, cardano.Hash32{1}, alice.Address)
	for change := range slices.Chunk([]string{
		`:5}`, `:18446744073709551616}`, `:5}`, `:-5}`, `:5}`, `:5.5}`, `:5}`, `:"5"}`, `:5}`, `:05}`,
		`"lovelace"`, `"other"`, `"index":0,`, ``, `"index":0`, `"index":4294967296`, `"01`, `"`, `"addr1`, `"addr2`,
		`}]}`, `},]}`, `}]}`, `}]`, `}]}`, `}]}}`, `"result"`, `"other"`,
	}, 2) {
		_, err := replying(t, http.StatusOK, strings.Replace(good, change[0], change[1], 1)).UTxOsAt(t.Context(), alice.Address)
		assert.Equal(t, chain.Unavailable, fault.CodeOf(err), change[1])
	}
}
