// Package compose reads the parts of a transaction that a caller lays out: scripts and
// blueprints, datums, script inputs, mints and outputs. It refuses a lock that can be
// seen to have no way out.
package compose

import (
	"cmp"
	"context"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/blueprint"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// maxArgument is many times what a transaction can hold, to allow for JSON's bulk.
const maxArgument = 256 << 10

// Source is the arguments that name a script. Any one way will do, and several must agree.
type Source struct {
	Code scriptText      `json:"scriptCbor,omitzero"`
	Type string          `json:"scriptType,omitzero" enum:"PlutusV1,PlutusV2,PlutusV3,Native"`
	Ref  *cardano.OutRef `json:"scriptRef,omitzero" doc:"hash#index"`
	Hash cardano.Hash28  `json:"scriptHash,omitzero"`
	FromBlueprint
}

// scriptText is hex, a cardano-cli file or a native script's JSON.
type scriptText string

func (s *scriptText) UnmarshalText(text []byte) error {
	*s = scriptText(strings.TrimPrefix(string(text), byteOrderMark))
	return nil
}

func (scriptText) AcceptsObject() {}

const byteOrderMark = "\ufeff"

// Script is a contract that a caller has named.
type Script struct {
	blueprint.Contract
	Hash cardano.Hash28
	// Ref is the UTxO that publishes it, if the caller named one.
	Ref *cardano.OutRef
}

// Resolve finds the script, and remembers it. Errors name the arguments after a prefix.
func (s Source) Resolve(ctx context.Context, k *kit.Kit, prefix string) (Script, error) {
	var published *cardano.Script
	if s.Ref != nil {
		snapshot, err := k.View(ctx, view.Query{Refs: []cardano.OutRef{*s.Ref}})
		if err != nil {
			return Script{}, err
		}
		holder, err := holderOf(snapshot, *s.Ref, prefix)
		if err != nil {
			return Script{}, err
		}
		published = holder.Script
	}
	contract, err := s.contract(ctx, k, published, prefix)
	if err != nil {
		return Script{}, err
	}
	if contract, err = contract.Apply(string(s.Parameters)); err != nil {
		return Script{}, fault.Invalid(prefix+"parameters", "%v.", err)
	}
	hash := contract.Script().Hash()
	switch {
	case s.Type != "" && s.Type != contract.Language.String():
		return Script{}, fault.Invalid(prefix+"scriptType", "is %s, but the script is %s.", s.Type, contract.Language)
	case !s.Hash.IsZero() && s.Hash != hash:
		return Script{}, fault.Invalid(prefix+"scriptHash", "is %s, but the %s script given has the hash %s. Check its bytes, its version and its parameters.", s.Hash, contract.Language, hash)
	case published != nil && published.Hash() != hash:
		return Script{}, fault.Invalid(prefix+"scriptRef", "holds script %s, but the one given is %s.", published.Hash(), hash)
	}
	return Script{Contract: k.Remember(ctx, contract), Hash: hash, Ref: s.Ref}, nil
}

func (s Source) contract(ctx context.Context, k *kit.Kit, published *cardano.Script, prefix string) (blueprint.Contract, error) {
	var none blueprint.Contract
	switch {
	case s.Blueprint != "" && s.Code != "":
		return none, fault.Invalid(prefix+"scriptCbor", "does not go with blueprint, which has the script.")
	case s.Blueprint != "":
		contracts, err := s.Read(ctx, prefix)
		if err != nil {
			return none, err
		}
		return s.Choose(contracts, prefix)
	case s.Validator != "":
		return none, fault.Invalid(prefix+"validator", "goes with blueprint.")
	case s.Code != "":
		script, err := s.readCode(prefix)
		return blueprint.Bare(script), err
	case s.Parameters != "":
		return none, fault.Invalid(prefix+"parameters", "go with blueprint or scriptCbor. A hash names a script that has its parameters already.")
	case published != nil:
		return blueprint.Bare(*published), nil
	case !s.Hash.IsZero():
		return k.Contract(ctx, s.Hash)
	default:
		return none, fault.Invalid(prefix+"scriptCbor", "give scriptCbor with scriptType, or blueprint, scriptRef or scriptHash.")
	}
}

// languages has the names in scriptType and in cardano-cli's files.
var languages = map[string]cardano.Language{
	"Native": cardano.Native, "PlutusV1": cardano.PlutusV1, "PlutusV2": cardano.PlutusV2, "PlutusV3": cardano.PlutusV3,
	"SimpleScript": cardano.Native, "SimpleScriptV2": cardano.Native,
	"PlutusScriptV1": cardano.PlutusV1, "PlutusScriptV2": cardano.PlutusV2, "PlutusScriptV3": cardano.PlutusV3,
}

func (s Source) readCode(prefix string) (cardano.Script, error) {
	field, text := prefix+"scriptCbor", []byte(s.Code)
	if len(text) > 2*maxArgument {
		return cardano.Script{}, fault.Invalid(field, "is %d characters, far more than a transaction can hold.", len(text))
	}
	if tx.IsJSON(text) && !strings.Contains(string(s.Code), `"cborHex"`) {
		rule, err := cardano.ParseNativeJSON(text)
		if err != nil && strings.Contains(string(s.Code), `"validators"`) {
			return cardano.Script{}, fault.Invalid(field, "is a blueprint: give it as blueprint.")
		} else if err != nil {
			return cardano.Script{}, fault.Invalid(field, "%v.", err)
		}
		return rule.Script(), nil
	}
	envelope, err := tx.OpenEnvelope(text, "a script", func(envelopeType string) bool { _, known := languages[envelopeType]; return known })
	if err != nil {
		return cardano.Script{}, fault.Invalid(field, "%v.", err)
	}
	language, stated := languages[cmp.Or(envelope.Type, s.Type)]
	_, notNative := cardano.ParseNative(envelope.CBOR)
	switch {
	case language != cardano.Native:
		return cardano.Script{Language: language, Bytes: blueprint.OneLayer(envelope.CBOR)}, nil
	case notNative == nil:
		return cardano.Script{Language: cardano.Native, Bytes: envelope.CBOR}, nil
	case stated:
		return cardano.Script{}, fault.Invalid(field, "%v.", notNative)
	default:
		return cardano.Script{}, fault.Invalid(prefix+"scriptType", "is required with scriptCbor.")
	}
}

func holderOf(snapshot *view.Snapshot, ref cardano.OutRef, prefix string) (cardano.UTxO, error) {
	holder, found := snapshot.Get(ref)
	switch {
	case !found:
		return holder, fault.New(fault.NotFound, "%sscriptRef %s is spent or never existed. Give scriptCbor, or publish the script again.", prefix, ref)
	case holder.Script == nil:
		return holder, fault.Invalid(prefix+"scriptRef", "%s holds no script.", ref)
	}
	return holder, nil
}
