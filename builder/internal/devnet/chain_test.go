package devnet_test

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/sharedtest"
)

func TestMempoolChainsAndRefusesDoubleSpends(t *testing.T) {
	c := testbed.StartPaused(t)
	funds := c.Give(alice.Address, 10*ap3x)
	first, change := move(funds, alice.Address)
	second, paid := move(change, bob.Address)
	rival, _ := move(funds, bob.Address)

	reply := post(t, c.URL+devnet.SubmitPath, first.signed(t), "Content-Type", "application/cbor")
	assert.Equal(t, http.StatusAccepted, reply.status)
	assert.Equal(t, fmt.Sprintf("%q", first.hash()), reply.body)
	require.NoError(t, c.Client.Submit(t.Context(), second.signed(t)))
	assert.Equal(t, chain.InputsSpent, fault.CodeOf(c.Client.Submit(t.Context(), rival.signed(t))))

	held := func() []cardano.UTxO {
		utxos, err := c.Client.UTxOsAt(t.Context(), alice.Address, bob.Address)
		require.NoError(t, err)
		return utxos
	}
	assert.Equal(t, []cardano.UTxO{funds}, held(), "queries ignore the mempool")
	c.Forge()
	assert.Equal(t, []cardano.UTxO{paid}, held())
}

func TestSubmitAPIAnswersAsTheRealOne(t *testing.T) {
	c := testbed.Start(t)
	d, _ := move(c.Give(alice.Address, 10*ap3x), bob.Address)
	assert.Equal(t, http.StatusUnsupportedMediaType, post(t, c.URL+devnet.SubmitPath, d.signed(t), "Content-Type", "application/json").status)
	submit(t, c, d)
	again := post(t, c.URL+devnet.SubmitPath, d.signed(t), "Content-Type", "application/cbor")
	assert.JSONEq(t, string(sharedtest.Read(t, "public/submit-api/rejected-inputs-spent.json")), again.body)
}

func TestFailedScriptForfeitsOnlyItsCollateral(t *testing.T) {
	c := testbed.Start(t)
	d := unlock(t, c, fails)
	d.scriptsFail = true
	submit(t, c, d)

	returned := cardano.UTxO{Ref: cardano.OutRef{TxHash: d.hash(), Index: 1}, Output: coinAt(alice.Address, 18*ap3x)}
	assert.Equal(t, []cardano.UTxO{returned}, c.UTxOsAt(alice.Address))
	assert.Len(t, c.UTxOsAt(cardano.ScriptAddress(fails.Hash())), 1)
	infos, err := c.Client.TxInfo(t.Context(), chain.Whole, d.hash())
	require.NoError(t, err)
	assert.True(t, infos[0].ScriptsFailed)
	assert.EqualValues(t, 2*ap3x, infos[0].Fee)
}

// onFakeClock needs no socket, so that synctest can move the time.
func onFakeClock(t *testing.T, config devnet.Config) *devnet.Devnet {
	time.Sleep(time.Until(network.Devnet.SystemStart.Add(time.Hour)))
	config.Genesis = validators.Genesis{Network: network.Devnet}
	d, err := devnet.New(config)
	require.NoError(t, err)
	return d
}

func TestBlocksFollowTheClockAndDropWhatExpired(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := onFakeClock(t, devnet.Config{BlockInterval: 10 * time.Second})
		funds, err := d.Fund(coinAt(alice.Address, 10*ap3x), coinAt(alice.Address, 10*ap3x))
		require.NoError(t, err)
		expiring, change := move(funds[0], alice.Address)
		expiring.body[keyTTL] = number(3605)
		change.Ref.TxHash = expiring.hash()
		child, _ := move(change, bob.Address)
		lasting, paid := move(funds[1], bob.Address)
		for _, waiting := range []draft{expiring, child, lasting} {
			_, err := d.Submit(waiting.signed(t))
			require.NoError(t, err)
		}
		go d.Run(t.Context())
		synctest.Sleep(30 * time.Second)

		assert.Equal(t, funds[:1], d.UTxOsAt(alice.Address))
		assert.Equal(t, []cardano.UTxO{paid}, d.UTxOsAt(bob.Address))
		assert.Equal(t, devnet.Stats{Height: 5, Slot: 3630, UTxOs: 2}, d.Stats())
	})
}

func TestLatencyDelaysTheUpstreamsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := onFakeClock(t, devnet.Config{Latency: time.Minute})
		for path, want := range map[string]time.Duration{"/health": time.Minute, "/api/v1/tip": time.Minute, "/devnet/stats": 0} {
			began, recorder := time.Now(), httptest.NewRecorder()
			d.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, path, nil))
			assert.Equal(t, http.StatusOK, recorder.Code)
			assert.Equal(t, want, time.Since(began), path)
		}
		assert.Equal(t, map[string]int{"health": 1, "tip": 1}, d.Stats().Requests)
	})
}

func TestAdvance(t *testing.T) {
	c := testbed.StartPaused(t)
	before := c.Env().Slot
	confirmed, _ := move(c.Give(alice.Address, 10*ap3x), bob.Address)
	confirmed.body[keyTTL] = number(before + 600)
	submit(t, c, confirmed)
	assert.Equal(t, http.StatusOK, post(t, c.URL+"/devnet/advance", `{"seconds":86400}`).status)
	assert.InDelta(t, before+86400, c.Env().Slot, 300)
	assert.Len(t, c.UTxOsAt(bob.Address), 1, "what was waiting confirms before the clock moves")

	forgotten, _ := move(c.Give(alice.Address, 10*ap3x), bob.Address)
	submit(t, c, forgotten)
	assert.Equal(t, http.StatusOK, post(t, c.URL+"/devnet/advance", `{"seconds":0,"dropMempool":true}`).status)
	assert.Len(t, c.UTxOsAt(bob.Address), 1)

	for _, body := range []string{`{"seconds":-1}`, `{"seconds":1.5}`, `{"seconds":3153600000}`, `{"seconds":1e30}`, `{}`} {
		reply := post(t, c.URL+"/devnet/advance", body)
		assert.Equal(t, http.StatusBadRequest, reply.status, body)
		assert.Contains(t, reply.body, "seconds")
	}
}

func TestFundingMany(t *testing.T) {
	c := testbed.Start(t)
	reply := post(t, c.URL+"/devnet/fund", fmt.Sprintf(`{"outputs":[
		{"address":"%s","amount":"1.5","count":10000},
		{"address":"%s","assets":{"%s":"18446744073709551615"},"datum":"%x","script":{"language":"plutus:v3","cbor":"%x"}}]}`,
		alice.Address, bob.Address, gold, unit, succeeds.Bytes))
	var made struct {
		UTxOs []cardano.OutRef `json:"utxos"`
	}
	require.NoError(t, json.Unmarshal([]byte(reply.body), &made))
	require.Len(t, made.UTxOs, 10_001)

	many, err := c.Client.UTxOsAt(t.Context(), alice.Address)
	require.NoError(t, err)
	require.Len(t, many, 10_000)
	assert.Equal(t, coinAt(alice.Address, 1_500_000), many[0].Output)

	rich, err := c.Client.UTxOsByRef(t.Context(), made.UTxOs[10_000])
	require.NoError(t, err)
	want := cardano.Output{Address: bob.Address, Value: cardano.NewValue(0, cardano.Token{Asset: gold, Quantity: 1<<64 - 1}), Datum: unit, Script: &succeeds}
	want.Value.Coin = c.Env().Params.MinCoin(want)
	assert.Equal(t, want, rich[0].Output)
}

func TestFundingRefusesWhatNoLedgerHolds(t *testing.T) {
	c := testbed.Start(t)
	var assets []string
	for i := range 200 {
		assets = append(assets, fmt.Sprintf(`"%s":1`, cardano.Hash28{byte(i)}))
	}
	for extra, reason := range map[string]string{
		`"amount":0.1`:   "minimum",
		`"amount":0`:     "above zero",
		`"datum":"ff"`:   "not Plutus data",
		`"count":200000`: "at most 200000",
		`"colour":"red"`: "unknown",
		`"script":{"language":"plutus:v3","cbor":"00"}`: "cannot run",
		`"script":{"language":"native","cbor":"00"}`:    "cannot run",
		`"assets":{` + strings.Join(assets, ",") + `}`:  "fund them in several",
	} {
		reply := post(t, c.URL+"/devnet/fund", fmt.Sprintf(`{"outputs":[{"address":"%[1]s"},{"address":"%[1]s",%s}]}`, alice.Address, extra))
		assert.Equal(t, http.StatusBadRequest, reply.status, reason)
		assert.Contains(t, reply.body, reason)
	}
	assert.Empty(t, c.UTxOsAt(alice.Address), "a refused request creates nothing")
}
