package ogmios

import (
	"encoding/hex"
	"encoding/json/v2"
	"strconv"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// UTxOQuery selects by address or by reference. With neither, it asks for the
// whole ledger.
type UTxOQuery struct {
	Addresses  []string    `json:"addresses,omitzero"`
	References []Reference `json:"outputReferences,omitzero"`
}

// Reference names an output.
type Reference struct {
	Transaction TxID   `json:"transaction"`
	Index       uint32 `json:"index"`
}

// TxID names a transaction.
type TxID struct {
	ID cardano.Hash32 `json:"id"`
}

// ReferencesOf converts references. It never returns nil.
func ReferencesOf(refs []cardano.OutRef) []Reference {
	converted := make([]Reference, len(refs))
	for i, ref := range refs {
		converted[i] = Reference{TxID{ref.TxHash}, ref.Index}
	}
	return converted
}

// OutRef converts the reference.
func (r Reference) OutRef() cardano.OutRef {
	return cardano.OutRef{TxHash: r.Transaction.ID, Index: r.Index}
}

// UTxOs is a query's result, or an evaluation's additional inputs. A wallet can
// have tens of thousands, so they are read and written without reflection.
type UTxOs []cardano.UTxO

// MarshalJSON writes the list.
func (u UTxOs) MarshalJSON() ([]byte, error) {
	const usualSize = 256
	b := append(make([]byte, 0, usualSize*len(u)+2), '[')
	addresses := map[cardano.Address]string{}
	for i, utxo := range u {
		if i > 0 {
			b = append(b, ',')
		}
		if addresses[utxo.Address] == "" {
			addresses[utxo.Address] = utxo.Address.String()
		}
		b = hex.AppendEncode(append(b, `{"transaction":{"id":"`...), utxo.Ref.TxHash[:])
		b = strconv.AppendUint(append(b, `"},"index":`...), uint64(utxo.Ref.Index), 10)
		b = append(appendOutput(append(b, ','), addresses[utxo.Address], utxo.Output), '}')
	}
	return append(b, ']'), nil
}

// Output is an output without a reference, as errors show one.
type Output cardano.Output

// MarshalJSON writes the output.
func (o Output) MarshalJSON() ([]byte, error) {
	return append(appendOutput([]byte{'{'}, o.Address.String(), cardano.Output(o)), '}'), nil
}

// Value is a coin with tokens.
type Value cardano.Value

// MarshalJSON writes the value.
func (v Value) MarshalJSON() ([]byte, error) { return appendValue(nil, cardano.Value(v)), nil }

func appendOutput(b []byte, address string, output cardano.Output) []byte {
	b = append(append(b, `"address":"`...), address...)
	b = appendValue(append(b, `","value":`...), output.Value)
	if output.Datum != nil {
		b = append(hex.AppendEncode(append(b, `,"datum":"`...), output.Datum), '"')
	} else if !output.DatumHash.IsZero() {
		b = append(hex.AppendEncode(append(b, `,"datumHash":"`...), output.DatumHash[:]), '"')
	}
	if output.Script != nil {
		encoded, _ := json.Marshal(scriptOf(*output.Script)) // plain fields of bounded depth
		b = append(append(b, `,"script":`...), encoded...)
	}
	return b
}

func appendValue(b []byte, value cardano.Value) []byte {
	b = append(strconv.AppendUint(append(b, `{"ada":{"lovelace":`...), uint64(value.Coin), 10), '}')
	for run := range value.Policies() {
		b = append(hex.AppendEncode(append(b, `,"`...), run[0].Asset.Policy[:]), `":{`...)
		for _, token := range run {
			b = append(hex.AppendEncode(append(b, '"'), []byte(token.Asset.Name)), `":`...)
			b = append(strconv.AppendUint(b, uint64(token.Quantity), 10), ',')
		}
		b[len(b)-1] = '}'
	}
	return append(b, '}')
}
