package devnet_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

func TestKoiosPages(t *testing.T) {
	c := testbed.Start(t)
	holder := cardano.Output{Address: alice.Address, Value: cardano.NewValue(0, cardano.Token{Asset: gold, Quantity: 1})}
	c.Create(slices.Repeat([]cardano.Output{holder}, 2500)...)
	newest := c.Give(alice.Address, 5*ap3x)
	history := func(query string, headers ...string) answer {
		return post(t, c.URL+"//api/v1/address_txs"+query, fmt.Sprintf(`{"_addresses":["%s"]}`, alice.Address), headers...)
	}

	all := history("?limit=5000")
	assert.Equal(t, 1000, strings.Count(all.body, "tx_hash"))
	assert.Equal(t, "0-999/*", all.header.Get("Content-Range"))
	assert.True(t, strings.HasPrefix(all.body, `[{"tx_hash":"`+newest.Ref.TxHash.String()))

	counted := history("?order=block_height.asc,tx_hash.asc&offset=2500", "Prefer", "count=exact")
	assert.Equal(t, http.StatusPartialContent, counted.status)
	assert.Equal(t, "2500-2500/2501", counted.header.Get("Content-Range"))
	assert.Contains(t, counted.body, newest.Ref.TxHash.String())
	assert.Equal(t, http.StatusRequestedRangeNotSatisfiable, history("?offset=3000", "Prefer", "count=exact").status)
	assert.Equal(t, "[]", history("?offset=3000").body)
	for _, query := range []string{"?order=colour.asc", "?limit=-1", "?block_height=in.(5)", "?tx_hash=gt.5"} {
		assert.Equal(t, http.StatusBadRequest, history(query).status, query)
	}

	listed, err := c.Client.AddressTxs(t.Context(), chain.HistoryQuery{Addresses: alice.Address.Wallet(), Offset: 900, Limit: 1200})
	require.NoError(t, err)
	assert.Len(t, listed.Txs, 1200)
	assert.Equal(t, 2501, listed.Total)
	assert.Equal(t, 1, strings.Count(history("?block_height=gt.2&block_height=lte.3").body, "tx_hash"))
	since := post(t, c.URL+"/api/v1/address_txs", fmt.Sprintf(`{"_addresses":["%s"],"_after_block_height":3}`, alice.Address))
	assert.Equal(t, 1, strings.Count(since.body, "tx_hash"))

	holders, err := c.Client.AssetUTxOs(t.Context(), gold)
	require.NoError(t, err)
	assert.Equal(t, slices.DeleteFunc(c.UTxOsAt(alice.Address), func(u cardano.UTxO) bool { return u.Ref == newest.Ref }), holders)
}

func TestKoiosRefusals(t *testing.T) {
	c := testbed.Start(t)
	hashes := strings.Repeat(`"`+cardano.Hash32{}.String()+`",`, 15) + `"` + cardano.Hash32{}.String() + `"`
	for _, test := range []struct {
		name, body string
		status     int
		has        string
	}{
		{"tx_info", `{"_tx_hashes":[` + hashes + `]}`, http.StatusRequestEntityTooLarge, "1024"},
		{"tx_info", `{"_tx_hashes":["zz"]}`, http.StatusBadRequest, `"code"`},
		{"tx_info", `{"_hashes":[]}`, http.StatusNotFound, "PGRST202"},
		{"pool_list", `{}`, http.StatusNotFound, "PGRST202"},
		{"tx_info", `{"_tx_hashes":["` + cardano.Hash32{1}.String() + `"]}`, http.StatusOK, "[]"},
		{"tx_status", `{"_tx_hashes":["` + cardano.Hash32{1}.String() + `"]}`, http.StatusOK, `"num_confirmations":null`},
		{"address_info", `{"_addresses":["` + bob.Address.String() + `","nonsense"]}`, http.StatusOK, "[]"},
	} {
		reply := post(t, c.URL+"/api/v1/"+test.name, test.body)
		assert.Equal(t, test.status, reply.status, test.body)
		assert.Contains(t, reply.body, test.has)
	}
}

func TestKoiosDescribesATransaction(t *testing.T) {
	c := testbed.Start(t)
	funds := c.Give(alice.Address, 100*ap3x)
	datum := []byte{0x18, 42}
	locked := c.Create(cardano.Output{Address: cardano.ScriptAddress(succeeds.Hash()), DatumHash: cardano.Sum32(datum)})[0]
	minted := cardano.Asset{Policy: succeeds.Hash(), Name: "new"}
	output := cardano.Output{Address: bob.Address, Value: cardano.NewValue(5*ap3x, cardano.Token{Asset: minted, Quantity: 3}), Datum: unit, Script: &fails}
	const metadata = `{"msg":["a \"quoted\" word,"],"n":18446744073709551615,"none":[]}`
	encoded, err := txbuild.MetadataFromJSON([]byte(metadata))
	require.NoError(t, err)
	signed := build(t, c, txbuild.Intent{
		Outputs: []cardano.Output{output}, Metadata: encoded, Scripts: []cardano.Script{succeeds},
		Spends: []txbuild.Spend{{UTxO: locked, Redeemer: unit, Datum: datum}}, Mints: []txbuild.Mint{{Asset: minted, Quantity: 3, Redeemer: datum}},
	})
	require.NoError(t, c.Client.Submit(t.Context(), signed.Raw))
	hash := signed.Body.Hash

	for depth := range uint64(2) {
		assert.Equal(t, depths{hash: depth}, confirmations(t, c, hash))
		c.Forge()
	}
	infos, err := c.Client.TxInfo(t.Context(), chain.Whole, hash)
	require.NoError(t, err)
	info := infos[0]
	assert.ElementsMatch(t, []cardano.UTxO{funds, locked}, info.Inputs)
	assert.Equal(t, output, info.Outputs[0].Output)
	assert.Equal(t, signed.Body.Fee, info.Fee)
	assert.Equal(t, `{"674":`+metadata+`}`, string(info.Metadata))
	assert.Equal(t, []chain.Redeemer{
		{Purpose: "spend", Script: succeeds.Hash(), Spends: locked.Ref, Data: unit}, {Purpose: "mint", Script: succeeds.Hash(), Data: datum},
	}, info.Redeemers)

	for _, script := range []cardano.Script{succeeds, fails} {
		found, err := c.Client.Script(t.Context(), script.Hash())
		require.NoError(t, err)
		assert.Equal(t, script, found)
	}
	found, err := c.Client.Datum(t.Context(), locked.DatumHash)
	require.NoError(t, err)
	assert.Equal(t, datum, found)
	_, err = c.Client.Datum(t.Context(), cardano.Hash32{1})
	assert.Equal(t, fault.NotFound, fault.CodeOf(err))

	query := func(name, body string, args ...any) string {
		return post(t, c.URL+"/api/v1/"+name, fmt.Sprintf(body, args...)).body
	}
	bare := query("tx_info", `{"_tx_hashes":["%s"]}`, hash)
	for _, withheld := range []string{`"inputs":[]`, `"metadata":null`, `"plutus_contracts":[]`, `"inline_datum":null,"reference_script":null,"asset_list":[]`} {
		assert.Contains(t, bare, withheld)
	}
	assert.NotContains(t, bare, "quantity")
	assert.Contains(t, query("tx_info", `{"_tx_hashes":["%s"],"_scripts":true}`, hash), `"inline_datum":{"bytes":null`)
	assert.Contains(t, query("tx_metadata", `{"_tx_hashes":["%s"]}`, hash), metadata)
	assert.Contains(t, query("asset_utxos", `{"_asset_list":[["%s","%s"]]}`, minted.Policy, minted.NameHex()), `"inline_datum":null,"reference_script":null,"asset_list":null`)
	assert.Contains(t, query("address_info", `{"_addresses":["%s"]}`, bob.Address), `"balance":"5000000","stake_address":"stake1`)
}
