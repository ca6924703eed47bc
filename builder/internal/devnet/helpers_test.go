package devnet_test

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

const ap3x = amount.PerAP3X

var (
	alice, bob = testbed.NewWallet("alice"), testbed.NewWallet("bob")

	succeeds = cardano.Script{Language: cardano.PlutusV3, Bytes: cardano.Must[cardano.Hex]("450101002499")}
	fails    = cardano.Script{Language: cardano.PlutusV3, Bytes: cardano.Must[cardano.Hex]("450101002601")}
	unit     = []byte(cardano.Must[cardano.Hex]("d87980"))
	gold     = cardano.Asset{Policy: cardano.Hash28{7}, Name: "gold"}
)

// The keys of a transaction's body.
const (
	keyInputs, keyOutputs, keyFee, keyTTL = 0, 1, 2, 3
	keyValidFrom, keyScriptDataHash       = 8, 11
	keyCollateral, keyCollateralReturn    = 13, 16
	keyTotalCollateral                    = 17
)

// fields is a CBOR map with its values encoded, from which any transaction can be made.
type fields map[uint64][]byte

func (f fields) encode() []byte {
	b := wire.Map(nil, len(f))
	for _, key := range slices.Sorted(maps.Keys(f)) {
		b = append(wire.Uint(b, key), f[key]...)
	}
	return b
}

// draft is a transaction that a test may spoil.
type draft struct {
	body, witnesses fields
	scriptsFail     bool
}

func (d draft) unsigned() []byte {
	flag := map[bool]byte{false: wire.True, true: 0xf4}[d.scriptsFail]
	return slices.Concat(wire.Array(nil, 4), d.body.encode(), d.witnesses.encode(), []byte{flag, wire.Null})
}

func (d draft) signed(t *testing.T) []byte { return alice.Sign(t, d.unsigned()) }

func (d draft) hash() cardano.Hash32 { return cardano.Sum32(d.body.encode()) }

func list[T interface{ AppendCBOR([]byte) []byte }](items ...T) []byte {
	b := wire.Array(nil, len(items))
	for _, item := range items {
		b = item.AppendCBOR(b)
	}
	return b
}

func number[N ~uint64 | ~int](n N) []byte { return wire.Uint(nil, uint64(n)) }

func coinAt(address cardano.Address, coin amount.Lovelace) cardano.Output {
	return cardano.Output{Address: address, Value: cardano.Value{Coin: coin}}
}

// move sends all of a UTxO to an address, less a fee of one AP3X.
func move(from cardano.UTxO, to cardano.Address) (draft, cardano.UTxO) {
	output := coinAt(to, from.Value.Coin-ap3x)
	d := draft{body: fields{keyInputs: list(from.Ref), keyOutputs: list(output), keyFee: number(ap3x)}, witnesses: fields{}}
	return d, cardano.UTxO{Ref: cardano.OutRef{TxHash: d.hash()}, Output: output}
}

// unlock spends 10 AP3X from a script to Alice, who pledges 2 AP3X of 20.
func unlock(t *testing.T, c *testbed.Chain, script cardano.Script) draft {
	locked := coinAt(cardano.ScriptAddress(script.Hash()), 10*ap3x)
	locked.Datum = unit
	d, _ := move(c.Create(locked)[0], alice.Address)
	d.body[keyCollateral] = list(c.Give(alice.Address, 20*ap3x).Ref)
	d.body[keyCollateralReturn], d.body[keyTotalCollateral] = coinAt(alice.Address, 18*ap3x).AppendCBOR(nil), number(2*ap3x)
	redeemers := slices.Concat(wire.Map(nil, 1), []byte{0x82, 0, 0, 0x82}, unit, []byte{0x82}, number(10_000), number(1_000_000))
	d.witnesses[5], d.witnesses[7] = redeemers, list(script)
	views, err := c.Env().Params.LanguageViews([]cardano.Language{cardano.PlutusV3})
	require.NoError(t, err)
	hash := cardano.Sum32(slices.Concat(redeemers, views))
	d.body[keyScriptDataHash] = wire.Bytes(nil, hash[:])
	return d
}

func submit(t *testing.T, c *testbed.Chain, d draft) {
	t.Helper()
	_, err := c.Submit(d.signed(t))
	require.NoError(t, err)
}

// build has Alice carry out an intent.
func build(t *testing.T, c *testbed.Chain, intent txbuild.Intent) *tx.Tx {
	t.Helper()
	built, err := txbuild.Build(t.Context(), c.Env(), intent, txbuild.Wallet{Address: alice.Address, UTxOs: c.UTxOsAt(alice.Address)})
	require.NoError(t, err)
	signed, err := tx.Decode(alice.Sign(t, built.CBOR))
	require.NoError(t, err)
	return signed
}

type answer struct {
	status int
	header http.Header
	body   string
}

// post takes headers as a name followed by a value.
func post[Body ~string | ~[]byte](t *testing.T, url string, body Body, headers ...string) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, bytes.NewReader([]byte(body)))
	require.NoError(t, err)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return answer{response.StatusCode, response.Header, string(text)}
}
