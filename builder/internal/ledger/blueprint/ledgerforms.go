package blueprint

import (
	"math/big"

	"github.com/blinklabs-io/plutigo/data"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// An address's first byte has these bits, above the network's.
const (
	paymentIsScript = 1 << 4
	stakeIsScript   = 1 << 5
	enterprise      = 6 << 4
)

func credentialOf(text string) (cardano.Hash28, bool) {
	address, _ := cardano.ParseAddress(text) // anything else has no credential
	if key, ok := address.PaymentKey(); ok {
		return key, true
	}
	return address.PaymentScript()
}

// ledgerForms gives the ways in which a script's context could hold an address, or an
// output's reference, that is written as usual.
func ledgerForms(text string) []data.PlutusData {
	if ref := new(cardano.OutRef); ref.UnmarshalText([]byte(text)) == nil {
		hash, index := data.NewByteString(ref.TxHash[:]), data.NewInteger(big.NewInt(int64(ref.Index)))
		return []data.PlutusData{data.NewConstr(0, hash, index), data.NewConstr(0, data.NewConstr(0, hash), index)}
	}
	address, _ := cardano.ParseAddress(text)
	if kind := address.Kind(); kind != cardano.Base && kind != cardano.Enterprise {
		return nil
	}
	raw, stake := address.Bytes(), data.NewConstr(1)
	credential := func(isScript byte, hash []byte) data.PlutusData {
		return data.NewConstr(uint64(min(raw[0]&isScript, 1)), data.NewByteString(hash[:len(cardano.Hash28{})]))
	}
	if address.Kind() == cardano.Base {
		stake = data.NewConstr(0, data.NewConstr(0, credential(stakeIsScript, raw[1+len(cardano.Hash28{}):])))
	}
	return []data.PlutusData{data.NewConstr(0, credential(paymentIsScript, raw[1:]), stake)}
}

// addressOf is the reverse of ledgerForms. It gathers the hashes, and keeps the address
// that gives the same data again.
func addressOf(value data.PlutusData) (cardano.Address, bool) {
	hashes := appendBytesWithin(nil, value)
	for _, kind := range []byte{0, stakeIsScript, enterprise} {
		for _, payment := range []byte{0, paymentIsScript} {
			address, _ := cardano.AddressFromBytes(append([]byte{kind | payment | cardano.NetworkID}, hashes...))
			if forms := ledgerForms(address.String()); len(forms) == 1 && forms[0].Equal(value) {
				return address, true
			}
		}
	}
	return cardano.Address{}, false
}

func appendBytesWithin(b []byte, value data.PlutusData) []byte {
	switch v := value.(type) {
	case *data.ByteString:
		return append(b, v.Inner...)
	case *data.Constr:
		for _, field := range v.Fields() {
			b = appendBytesWithin(b, field)
		}
	}
	return b
}
