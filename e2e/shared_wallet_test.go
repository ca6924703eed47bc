package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// coSigner is one member's signer, with its key for the shared wallet.
type coSigner struct {
	harness.Signer
	keyHash string
}

func newCoSigner(t *testing.T) coSigner {
	signer := harness.StartSigner(t)
	return coSigner{signer, signer.OK("vector_signer_get_public_key", harness.Args{"key": "shared-0"}).Get("keyHash").String()}
}

// sign has the owner approve a key's first spend, which ties the key to its wallet.
func (c coSigner) sign(t *testing.T, built harness.Result) (witness string) {
	args := harness.Args{"txCbor": built.Get("txCbor").String(), "key": "shared-0"}
	if held := c.Call("vector_signer_sign", args); held.IsError {
		require.Contains(t, held.Text, "new_shared_wallet")
		ownerRuns(t, c.Signer, "approve", "--yes", built.Get("txHash").String())
	}
	return c.OK("vector_signer_sign", args).Get("witness").String()
}

func TestThreeSignersSpendTwoOfThree(t *testing.T) {
	s := newStage(t, instantBlocks)
	s.give(100 * oneAP3X)
	a, b, c := newCoSigner(t), newCoSigner(t), newCoSigner(t)
	members := func(required int, keys ...string) harness.Args {
		return harness.Args{"keys": keys, "required": required}
	}
	s.refuses("vector_make_shared_wallet", members(3, a.keyHash, b.keyHash), "invalid_argument", "never be spent")
	s.refuses("vector_make_shared_wallet", members(2, a.keyHash, a.keyHash), "invalid_argument", "twice")
	address := s.OK("vector_make_shared_wallet", members(2, a.keyHash, b.keyHash, c.keyHash)).Get("address").String()
	assert.Equal(t, address, s.OK("vector_make_shared_wallet", members(2, c.keyHash, a.keyHash, b.keyHash)).Get("address").String())
	s.run(sendCoin, payTo(address, "50"))

	payment := s.own(payTo(shop, "5"), harness.Args{"changeAddress": address})
	first := s.OK(sendCoin, payment)
	hash := first.Get("txHash").String()
	assert.Len(t, first.Get("required_signers").Array(), 3)
	assert.EqualValues(t, 2, first.Get("signaturesNeeded").Int())
	inCBOR := func(witness string) string { return "825820" + witness[:64] + "5840" + witness[64:] }
	byC := c.sign(t, first)
	for range 2 { // one member cannot count twice
		s.refuses(submitTool, harness.Args{"txHash": hash, "witness": "a10081" + inCBOR(byC)}, "needs_signatures", "needs 1 signature(s)", a.keyHash, b.keyHash)
	}
	stranger := s.signer.OK("vector_signer_sign", harness.HandOff(first)).Get("witness").String()
	s.refuses(submitTool, harness.Args{"txHash": hash, "witness": stranger}, "wrong_signer", s.key())
	s.OK(submitTool, harness.Args{"txHash": hash, "witness": harness.Args{"type": "TxWitness ConwayEra", "description": "", "cborHex": "8200" + inCBOR(a.sign(t, first))}})
	s.Await(hash)

	// One builder finds the script on the chain, and another, which built nothing, collects.
	second := s.chain.Builder().OK(sendCoin, payment)
	file := harness.Args{"type": "Unwitnessed Tx ConwayEra", "cborHex": second.Get("txCbor").String()}
	s.refuses(submitTool, harness.Args{"signedTxCbor": file, "witness": b.sign(t, second)}, "needs_signatures")
	s.OK(submitTool, harness.Args{"txHash": second.Get("txHash").String(), "witness": []string{inCBOR(c.sign(t, second)), a.sign(t, second)}})
	s.Await(second.Get("txHash").String())
	assert.Equal(t, 40*oneAP3X-feesOf(first, second), s.Balance(address))
	assert.EqualValues(t, 10*oneAP3X, s.Balance(shop))
}

func TestADryRunCountsEveryKeyThatMustSign(t *testing.T) {
	s := newStage(t, instantBlocks)
	dryRun := func(from cardano.UTxO, paid amount.Lovelace, fee uint64, certificate, witnesses []byte) harness.Result {
		body := from.Ref.AppendCBOR(wire.Array(wire.Uint(wire.Map(nil, 3+min(len(certificate), 1)), 0), 1))
		body = cardano.Output{Address: s.wallet, Value: cardano.NewValue(paid)}.AppendCBOR(wire.Array(wire.Uint(body, 1), 1))
		body = slices.Concat(wire.Uint(wire.Uint(body, 2), fee), certificate)
		return s.OK("vector_dry_run", harness.Args{"txCbor": cardano.Hex(slices.Concat([]byte{0x84}, body, witnesses, []byte{wire.True, wire.Null}))})
	}
	script := cardano.Multisig(2, cardano.Hash28{1}, cardano.Hash28{2}).Script()
	pot, attached := s.chain.Give(cardano.ScriptAddress(script.Hash()).String(), 10*oneAP3X), append([]byte{0xa1, 1, 0x81}, script.Bytes...)
	low := dryRun(pot, 10*oneAP3X-165_000, 165_000, nil, attached)
	assert.Contains(t, low.Get("reasons.0").String(), "fee-too-small")
	assert.Contains(t, low.Text, "needs 2 signature(s)")
	assert.True(t, dryRun(pot, 10*oneAP3X-175_000, 175_000, nil, attached).Get("valid").Bool())

	const deposit = 500 * oneAP3X
	registration := wire.Uint(wire.Bytes([]byte{4, 0x81, 0x83, 7, 0x82, 0}, testPolicy[:]), deposit)
	assert.Contains(t, dryRun(s.give(deposit+3*oneAP3X), 2*oneAP3X, oneAP3X, registration, []byte{0xa0}).Text, "needs 2 signature(s)")
}

func TestAMissingWitnessIsNamedByItsKey(t *testing.T) {
	s := newStage(t, instantBlocks)
	s.give(10 * oneAP3X)
	built := decoded(t, s.OK(buildAny, s.own(harness.Args{"outputs": []harness.Args{{"address": shop}}, "requiredSigners": testPolicy})))
	witness := s.signer.OK("vector_signer_sign", harness.Args{"txCbor": cardano.Hex(built.Raw)}).Get("witness").String()
	_, reply := s.chain.Post("/api/submit/tx", "application/cbor", built.WithWitnesses(cardano.Must[tx.Witness](witness)))
	assert.Contains(t, reply.Raw, testPolicy.String())
}
