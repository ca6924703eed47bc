package koios

import (
	"encoding/json/jsontext"
	"slices"

	"github.com/blinklabs-io/plutigo/data"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Reference names an output.
type Reference struct {
	TxHash cardano.Hash32 `json:"tx_hash"`
	Index  uint32         `json:"tx_index"`
}

// Output has the columns that every form of an output shares.
type Output struct {
	Reference
	Value     amount.Lovelace  `json:"value"`
	DatumHash *cardano.Hash32  `json:"datum_hash"` // of an inline datum too
	Datum     *Datum           `json:"inline_datum"`
	Script    *ReferenceScript `json:"reference_script"`
	Assets    *[]Asset         `json:"asset_list"`
}

// TxOutput is an input or an output in tx_info.
type TxOutput struct {
	Address struct {
		Text string `json:"bech32"`
	} `json:"payment_addr"`
	Output
}

// AssetUTxO is a row of asset_utxos.
type AssetUTxO struct {
	Address string `json:"address"`
	Output
}

// Asset is a quantity of a token.
type Asset struct {
	Policy   cardano.Hash28  `json:"policy_id"`
	Name     cardano.Hex     `json:"asset_name"`
	Quantity amount.Quantity `json:"quantity"`
	Decimals *int            `json:"decimals"`
}

// Datum is Plutus data, as CBOR and in the detailed JSON schema.
type Datum struct {
	Bytes *cardano.Hex   `json:"bytes"`
	Value jsontext.Value `json:"value"`
}

// DatumOf converts CBOR. Data that has no JSON form gets a null.
func DatumOf(encoded []byte) Datum {
	datum := Datum{Bytes: new(cardano.Hex(encoded))}
	if decoded, err := data.Decode(encoded); err == nil {
		if text, err := data.EncodeJSON(decoded); err == nil {
			datum.Value = text
		}
	}
	return datum
}

// Script has no bytes if it is native.
type Script struct {
	Type  string       `json:"type"`
	Bytes *cardano.Hex `json:"bytes"`
	Size  *int         `json:"size"`
	// Value is a native script, as cardano-cli writes it.
	Value jsontext.Value `json:"value"`
}

// ReferenceScript is a script on an output.
type ReferenceScript struct {
	Hash cardano.Hash28 `json:"hash"`
	Script
}

var scriptTypes = []string{
	cardano.Native: "timelock", cardano.PlutusV1: "plutusV1", cardano.PlutusV2: "plutusV2", cardano.PlutusV3: "plutusV3",
}

// ScriptOf converts a script.
func ScriptOf(script cardano.Script) Script {
	if script.Language == cardano.Native {
		rule, _ := cardano.ParseNative(script.Bytes) // the ledger has read it
		return Script{Type: scriptTypes[cardano.Native], Value: jsontext.Value(rule.JSON())}
	}
	return Script{Type: scriptTypes[script.Language], Bytes: new(cardano.Hex(script.Bytes)), Size: new(len(script.Bytes))}
}

// Plutus returns the script, or nil if Koios gave no Plutus bytecode.
func (s Script) Plutus() *cardano.Script {
	language := slices.Index(scriptTypes, s.Type)
	if language <= int(cardano.Native) || s.Bytes == nil {
		return nil
	}
	return &cardano.Script{Language: cardano.Language(language), Bytes: *s.Bytes}
}

// Any is Plutus for a script that may be native. Check its hash: JSON does not say how it was encoded.
func (s Script) Any() *cardano.Script {
	if rule, err := cardano.ParseNativeJSON(s.Value); err == nil {
		return new(rule.Script())
	}
	return s.Plutus()
}

// OutputOf converts a UTxO, with every column filled.
func OutputOf(utxo cardano.UTxO) Output {
	assets := make([]Asset, len(utxo.Value.Tokens))
	for i, token := range utxo.Value.Tokens {
		assets[i] = Asset{Policy: token.Asset.Policy, Name: cardano.Hex(token.Asset.Name), Quantity: token.Quantity}
	}
	output := Output{Reference: Reference(utxo.Ref), Value: utxo.Value.Coin, Assets: &assets}
	if utxo.Datum != nil {
		output.Datum, output.DatumHash = new(DatumOf(utxo.Datum)), new(cardano.Sum32(utxo.Datum))
	} else if !utxo.DatumHash.IsZero() {
		output.DatumHash = &utxo.DatumHash
	}
	if utxo.Script != nil {
		output.Script = &ReferenceScript{Hash: utxo.Script.Hash(), Script: ScriptOf(*utxo.Script)}
	}
	return output
}

// UTxO is the reverse of OutputOf. Anyone can pay to an odd address, so one that
// cannot be read is left zero and fails no list.
func (o Output) UTxO(address string) cardano.UTxO {
	utxo := cardano.UTxO{Ref: cardano.OutRef(o.Reference)}
	utxo.Address, _ = cardano.ParseAddress(address)
	var tokens []cardano.Token
	if o.Assets != nil {
		for _, held := range *o.Assets {
			asset := cardano.Asset{Policy: held.Policy, Name: string(held.Name)}
			tokens = append(tokens, cardano.Token{Asset: asset, Quantity: held.Quantity})
		}
	}
	utxo.Value = cardano.NewValue(o.Value, tokens...)
	if o.Datum != nil && o.Datum.Bytes != nil {
		utxo.Datum = *o.Datum.Bytes
	} else if o.DatumHash != nil {
		utxo.DatumHash = *o.DatumHash
	}
	if o.Script != nil {
		utxo.Script = o.Script.Plutus()
	}
	return utxo
}
