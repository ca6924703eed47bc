package ledger_test

// pkg/cardano is checked against gouroboros here, since only the builder may depend on it.

import (
	"bytes"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/blinklabs-io/gouroboros/ledger/babbage"
	"github.com/blinklabs-io/gouroboros/ledger/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

const baseAddress = "addr1qx4va266suscntsljewv2lnpk4g5ky4n5pqx7jetuchvfehelqphrzf6cp5dkerun7ap9tq4fvm7c4tzvf49z4n6j5qs4gcley"

func pointerAddress(pointer string) []byte {
	return slices.Concat([]byte{0x41}, make([]byte, 28), cardano.Must[cardano.Hex](pointer))
}

// byronAddress adds the checksum, which a fuzzer would not find.
func byronAddress(payload []byte) []byte {
	return wire.Uint(wire.Embedded(wire.Array(nil, 2), payload), uint64(crc32.ChecksumIEEE(payload)))
}

func FuzzAddressBytes(f *testing.F) {
	for header := range 256 {
		f.Add(append([]byte{byte(header)}, make([]byte, 28)...))
		f.Add(append([]byte{byte(header)}, make([]byte, 56)...))
	}
	for _, pointer := range []string{"010203", "8fffffff7f83ff7f00", "90808080000000", "0084800000", "80010203", "0102", "01020304"} {
		f.Add(pointerAddress(pointer))
	}
	for _, rest := range []string{"a000", "a002", "a001", "a102451a2d964a0900", "a10143420102 00", "a1014101 00", "a1074100 00", "a1024118 00"} {
		f.Add(slices.Concat[[]byte](wire.Bytes(wire.Array(nil, 3), make([]byte, 28)), cardano.Must[cardano.Hex](rest)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		requireSameAddress(t, data)
		requireSameAddress(t, byronAddress(data))
	})
}

// requireSameAddress expects us to accept exactly what gouroboros reads and writes back unchanged.
func requireSameAddress(t *testing.T, raw []byte) {
	ours, err := cardano.AddressFromBytes(raw)
	theirs, theirErr := common.NewAddressFromBytes(raw)
	var rewritten []byte
	if theirErr == nil {
		rewritten, theirErr = theirs.Bytes()
	}
	if err != nil {
		require.True(t, theirErr != nil || !bytes.Equal(rewritten, raw), "%x: %v", raw, err)
		return
	}
	require.NoError(t, theirErr)
	require.Equal(t, raw, rewritten)
	require.Equal(t, theirs.String(), ours.String())
	require.Equal(t, theirs.NetworkId(), ours.NetworkID())
	if key, ok := ours.PaymentKey(); ok {
		require.Equal(t, common.AddressPayloadKeyHash{Hash: common.AddrKeyHash(key)}, theirs.PayloadPayload())
	}
	if script, ok := ours.PaymentScript(); ok {
		require.Equal(t, common.AddressPayloadScriptHash{Hash: common.ScriptHash(script)}, theirs.PayloadPayload())
	}
}

func FuzzAddressText(f *testing.F) {
	f.Add(baseAddress)
	f.Add(strings.ToUpper(baseAddress))
	f.Add("stake1u8ulsqm33yavq6xmv37flwsj4s25kdlv243xy6j32eaf2qgky0z5j")
	f.Add("addr_test1vz2fxv2umyhttkxyxp8x0dlpdt3k6cwng5pxj3jhsydzerspjrlsz")
	f.Add("Ae2tdPwUPEZFRbyhz3cpfC2CumGzNkFBN2L42rcUc2yjQpEkxDbkPodpMAi")
	f.Add("é€1")
	f.Fuzz(func(t *testing.T, text string) {
		ours, err := cardano.ParseAddress(text)
		text = strings.TrimSpace(text)
		theirs, theirErr := common.NewAddress(text)
		if err != nil {
			require.True(t, theirErr != nil || theirs.String() != text || len(text) > 512, err)
			return
		}
		require.NoError(t, theirErr)
		require.Equal(t, theirs.String(), ours.String())
		require.True(t, strings.EqualFold(text, ours.String()))
	})
}

func TestGouroborosReadsOurOutputs(t *testing.T) {
	script := cardano.Script{Language: cardano.PlutusV2, Bytes: []byte{0x41, 0x00}}
	token := cardano.Token{Asset: cardano.Asset{Policy: script.Hash(), Name: "gold"}, Quantity: math.MaxUint64}
	output := cardano.Output{
		Address: cardano.Must[cardano.Address](baseAddress), Value: cardano.NewValue(5, token),
		Datum: []byte{0x07}, Script: &script,
	}
	decoded, err := babbage.NewBabbageTransactionOutputFromCbor(output.AppendCBOR(nil))
	require.NoError(t, err)
	assert.Equal(t, baseAddress, decoded.Address().String())
	assert.Equal(t, script.Hash().String(), decoded.ScriptRef().Hash().String())
	assert.Equal(t, []byte{0x07}, decoded.Datum().Cbor())
	assert.Equal(t, "18446744073709551615", decoded.Assets().Asset(decoded.ScriptRef().Hash(), []byte("gold")).String())
}
