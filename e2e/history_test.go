package e2e

import (
	"crypto/ed25519"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

const listHistory = "vector_get_transaction_history"

// wholeHistory follows nextOffset to the end.
func wholeHistory(builder harness.Builder, args harness.Args) (rows []gjson.Result) {
	for args["offset"] = 0; ; {
		page := builder.OK(listHistory, args)
		if rows = append(rows, page.Get("transactions").Array()...); !page.Get("nextOffset").Exists() {
			return rows
		}
		args["offset"] = page.Get("nextOffset").Int()
	}
}

func hashesOf(rows []gjson.Result) (hashes []string) {
	for _, row := range rows {
		hashes = append(hashes, row.Get("txHash").Str)
	}
	return hashes
}

func withMemo(lines ...string) harness.Args {
	return harness.Args{"metadata": harness.Args{"msg": lines}}
}

var (
	scriptFailersKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	scriptFailer     = cardano.EnterpriseAddress(cardano.Sum28(scriptFailersKey.Public().(ed25519.PublicKey)))
)

// failScript submits a stranger's transaction whose script fails. It would have paid the
// wallet 4 AP3X, and gives it the 18 AP3X that return from a collateral of 20.
func (s stage) failScript() (txHash string) {
	s.t.Helper()
	script := cardano.Script{Language: cardano.PlutusV3, Bytes: cardano.Must[cardano.Hex]("450101002601")}
	unit := []byte{0xd8, 0x79, 0x80}
	locked := s.chain.Create(cardano.Output{Address: cardano.ScriptAddress(script.Hash()), Value: cardano.NewValue(5 * oneAP3X), Datum: unit})[0]
	redeemers := wire.Uint(wire.Uint(slices.Concat([]byte{0xa1, 0x82, 0, 0, 0x82}, unit, []byte{0x82}), 10_000), 1_000_000)
	costs := s.chain.Query("queryLedgerState/protocolParameters", nil).Get(`plutusCostModels.plutus:v3`).Array()
	views := wire.Array([]byte{0xa1, 2}, len(costs))
	for _, cost := range costs {
		views = wire.Int(views, cost.Int())
	}
	dataHash := cardano.Sum32(slices.Concat(redeemers, views))

	body := locked.Ref.AppendCBOR([]byte{0xa6, 0, 0x81})
	body = cardano.Output{Address: s.wallet, Value: cardano.NewValue(4 * oneAP3X)}.AppendCBOR(append(body, 1, 0x81))
	body = wire.Bytes(append(wire.Uint(append(body, 2), uint64(oneAP3X)), 11), dataHash[:])
	pledged := s.chain.Give(scriptFailer.String(), 20*oneAP3X)
	body = pledged.Ref.AppendCBOR(append(body, 13, 0x81))
	body = cardano.Output{Address: s.wallet, Value: cardano.NewValue(18 * oneAP3X)}.AppendCBOR(append(body, 16))
	hash := cardano.Sum32(body)
	witnesses := wire.Bytes(wire.Bytes([]byte{0xa3, 0, 0x81, 0x82}, scriptFailersKey.Public().(ed25519.PublicKey)), ed25519.Sign(scriptFailersKey, hash[:]))
	witnesses = script.AppendCBOR(append(append(append(witnesses, 5), redeemers...), 7, 0x81))
	status, reply := s.chain.Post("/api/submit/tx", "application/cbor", slices.Concat([]byte{0x84}, body, witnesses, []byte{0xf4, wire.Null}))
	require.Equal(s.t, http.StatusAccepted, status, reply.Raw)
	return hash.String()
}

func TestHistoryHasTheChainsOrderAtAnyPageSize(t *testing.T) {
	s := newStage(t, blocksOnCall)
	newestFirst := []string{s.give(500 * oneAP3X).Ref.TxHash.String()}
	for _, inBlock := range []int{7, 1, 30} {
		for range inBlock {
			newestFirst = slices.Insert(newestFirst, 0, s.Submit(s.signer, s.OK(sendCoin, s.own(payTo(shop, "2")))))
		}
		s.chain.Advance(0)
	}
	uncounting := startFlakyUpstream(t, s.chain)
	uncounting.fail(func(w http.ResponseWriter, r *http.Request, real http.Handler) {
		r.Header.Del("Prefer")
		real.ServeHTTP(w, r)
	})
	withoutCounts := s.chain.Builder("VECTOR_KOIOS_URL="+uncounting.base(), "VECTOR_RATE_LIMIT_PER_MINUTE=100000")
	for _, limit := range []int{1, 2, 3, 4, 5, 6, 50} {
		assert.Equal(t, newestFirst, hashesOf(wholeHistory(s.Builder, harness.Args{"address": s.wallet, "limit": limit})), limit)
	}
	assert.Equal(t, newestFirst, hashesOf(wholeHistory(withoutCounts, harness.Args{"address": s.wallet, "limit": 6})))

	for range 14 {
		s.give(oneAP3X)
	}
	page := withoutCounts.OK(listHistory, harness.Args{"address": s.wallet, "limit": 1})
	assert.JSONEq(t, `[1,true]`, page.Get("[nextOffset,totalIsLowerBound]").Raw)
	assert.Contains(t, page.Text, "pass offset 1")
	assert.NotContains(t, withoutCounts.OK("vector_inspect_address", harness.Args{"address": shop}).Text, "Transactions: 1")
}

func TestAFaucetsOversizedBlockIsPagedOnce(t *testing.T) {
	s := newStage(t, blocksOnCall)
	s.give(oneAP3X)
	s.chain.OK("/devnet/fund", harness.Args{"outputs": []harness.Args{{"address": s.wallet, "count": 1100}}})
	s.give(oneAP3X)
	all := hashesOf(wholeHistory(s.Builder, harness.Args{"address": s.wallet, "limit": 200}))
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(all))), 1102)
	page := s.chain.Builder().OK(listHistory, harness.Args{"address": s.wallet, "offset": 550})
	assert.Equal(t, all[550:570], hashesOf(page.Get("transactions").Array()))
}

func TestHistoryRowsAddUpAndCanBeFiltered(t *testing.T) {
	s := newStage(t, instantBlocks)
	customer := s.withNewSigner()
	gold := tokenNamed("gold", 4000)
	s.give(50*oneAP3X, manyTokens(0, 7)...)
	customer.give(100*oneAP3X, gold)
	longMemo := "Invoice 7: " + strings.Repeat("é", 40)
	received := customer.runApproved("vector_build_transaction", withMemo(longMemo), harness.Args{
		"outputs": []harness.Args{{"address": s.wallet, "lovelace": 12 * oneAP3X, "assets": harness.Args{gold.Asset.String(): 4000}}},
	})
	midnight := s.chain.OK("/devnet/advance", harness.Args{"seconds": 86_400}).Get("time").Str
	sent := s.run(sendCoin, payTo(shop, "3"), withMemo("rent", "for *May*"))
	failed := s.failScript()

	rows := wholeHistory(s.Builder, harness.Args{"address": s.wallet, "full": true})
	require.Len(t, rows, 4)
	const figures = `[txHash,netLovelace,feePaid,counterparties,memo,tokens,failed]`
	assert.JSONEq(t, fmt.Sprintf(`[%q,"18000000",[%q],true]`, failed, scriptFailer), rows[0].Get(figures).Raw)
	assert.JSONEq(t, fmt.Sprintf(`[%s,"%d",true,[%q],"rent for *May*"]`, sent.Get("txHash").Raw, -3_000_000-feesOf(sent), shop), rows[1].Get(figures).Raw)
	assert.JSONEq(t, fmt.Sprintf(`[%s,"12000000",[%q],%q,[{"unit":%q,"name":"gold","change":"4000"}]]`, received.Get("txHash").Raw, customer.wallet, longMemo, gold.Asset),
		rows[2].Get(figures).Raw)
	assert.Len(t, rows[3].Get("tokens").Array(), 7)
	for _, wallet := range []string{s.signer.Address, customer.signer.Address, scriptFailer.String()} {
		var sum int64
		for _, row := range wholeHistory(s.Builder, harness.Args{"address": wallet}) {
			sum += row.Get("netLovelace").Int()
		}
		assert.Equal(t, s.Balance(wallet), sum)
	}
	text := s.OK(listHistory, harness.Args{"address": s.wallet}).Text
	for _, phrase := range []string{`Token: 4000 "gold"`, "Tokens: 2 more", "To: " + shop, `"rent for \*May\*"`, "Failed: a script failed", "level with the node"} {
		assert.Contains(t, text, phrase)
	}
	assert.Equal(t, "failed", s.OK("vector_get_transaction", harness.Args{"txHash": failed}).Get("status").Str)

	all := hashesOf(rows)
	filtered := func(filter harness.Args) []string {
		filter["address"], filter["limit"] = s.wallet, 1
		return hashesOf(wholeHistory(s.Builder, filter))
	}
	assert.Equal(t, all[:2], filtered(harness.Args{"from": midnight}))
	assert.Equal(t, all[2:], filtered(harness.Args{"to": midnight}))
	assert.Equal(t, all, filtered(harness.Args{"from": "1900-01-01T00:00:00Z", "to": "9999-01-01T00:00:00Z"}))
	assert.Equal(t, all[2:3], filtered(harness.Args{"memo": "INVOICE 7"}))
	assert.Equal(t, all[1:3], filtered(harness.Args{"memo": "n"}))
	assert.Empty(t, filtered(harness.Args{"memo": "rent", "to": midnight}))
	s.refuses(listHistory, harness.Args{"address": s.wallet, "from": midnight, "to": midnight}, "invalid_argument", "must be after from")

	s.chain.FreezeKoios()
	s.give(oneAP3X)
	s.give(oneAP3X)
	trailing := s.OK(listHistory, harness.Args{"address": s.wallet})
	assert.JSONEq(t, `[4,2]`, trailing.Get("[total,index.blocksBehind]").Raw)
	assert.Contains(t, trailing.Text, "2 block(s) behind the node")
}
