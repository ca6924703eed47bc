package compose

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/blueprint"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// CodeUnspendable reports an output that its script can never be run on, or would never release.
const CodeUnspendable fault.Code = "unspendable"

// unit is constructor 0 without fields, the datum and the redeemer by default.
const unit = "d87980"

// readData gives the CBOR of a datum or a redeemer that fits one of the script's schemas.
func (s Script) readData(field string, text tool.JSON, schema *blueprint.Schema) ([]byte, error) {
	if len(text) > maxArgument {
		return nil, fault.Invalid(field, "is %d characters, far more than a transaction can hold.", len(text))
	}
	expected := s.TypeOf(schema)
	if text == "" {
		encoded := cardano.Must[cardano.Hex](unit)
		if _, err := expected.Show(encoded); err != nil {
			return nil, fault.Invalid(field, "is required. By the blueprint, its type is %s.", expected)
		}
		return encoded, nil
	}
	encoded, err := expected.Read(string(text))
	if err != nil {
		return nil, fault.Invalid(field, "%v.", err)
	}
	return encoded, nil
}

// Redeemer is readData for a script that may be native, and so take none.
func (s Script) Redeemer(field string, text tool.JSON, schema *blueprint.Schema) ([]byte, error) {
	if s.Language == cardano.Native && text != "" {
		return nil, fault.Invalid(field, "a native script takes none.")
	}
	return s.readData(field, text, schema)
}

// SpentDatum reads the datum that a caller gives for outputs that hold only its hash.
// They are spent with whatever they hold, so it need not fit the blueprint.
func (s Script) SpentDatum(field string, text tool.JSON) ([]byte, error) {
	datum, err := s.readData(field, text, s.DatumSchema)
	if err != nil {
		if general, generalErr := s.readData(field, text, nil); generalErr == nil {
			return general, nil
		}
	}
	return datum, err
}

// Spend is Prepare, asking the index for a datum that the caller has not given.
func (s Script) Spend(ctx context.Context, k *kit.Kit, utxo cardano.UTxO, datum []byte) (txbuild.Spend, error) {
	if s.Language != cardano.Native && !utxo.DatumHash.IsZero() && utxo.DatumHash != cardano.Sum32(datum) {
		ctx, cancel := context.WithTimeout(ctx, tracker.SideQuery)
		defer cancel()
		datum, _ = k.Datum(ctx, utxo.DatumHash) // without it, Prepare asks the caller
	}
	return s.Prepare(utxo, datum)
}

// Prepare pairs one of the script's outputs with the datum that the script will need.
func (s Script) Prepare(utxo cardano.UTxO, datum []byte) (txbuild.Spend, error) {
	spend := txbuild.Spend{UTxO: utxo}
	switch {
	case s.Language == cardano.Native:
	case !utxo.DatumHash.IsZero():
		if spend.Datum = datum; cardano.Sum32(datum) != utxo.DatumHash {
			return spend, fault.Invalid("datum", "%s holds only the hash %s. Give the datum that it was locked with, in the same encoding.", utxo.Ref, utxo.DatumHash)
		}
	case utxo.Datum == nil && s.Language != cardano.PlutusV3:
		return spend, fault.New(CodeUnspendable, "%s has no datum, and a %s script cannot run without one.", utxo.Ref, s.Language)
	case utxo.Datum != nil && s.Language == cardano.PlutusV1:
		return spend, fault.New(CodeUnspendable, "%s has an inline datum, which a PlutusV1 script cannot read.", utxo.Ref)
	}
	return spend, nil
}

// AddTo lets an intent run the script: by its Ref, which the snapshot must have, or attached.
func (s Script) AddTo(intent *txbuild.Intent, snapshot *view.Snapshot) error {
	if s.Ref == nil {
		intent.Scripts = append(intent.Scripts, s.Script())
		return nil
	}
	holder, err := holderOf(snapshot, *s.Ref, "")
	intent.References = append(intent.References, holder)
	return err
}
