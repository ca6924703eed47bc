// Package blueprint reads CIP-57 blueprints (plutus.json): it applies a validator's
// parameters, and turns plain JSON into datums and redeemers and back. It is pure.
package blueprint

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blinklabs-io/gouroboros/cbor"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const maxShownName = 100

// Contract is a script with what its blueprint says of it, if it has one. Its JSON is stored.
type Contract struct {
	Language cardano.Language `json:"language"`
	Code     cardano.Hex      `json:"code"`
	Title    string           `json:"title,omitzero"`
	// Purposes are such as "spend" and "mint".
	Purposes []string `json:"purposes,omitzero"`
	// Parameters are those yet to be applied.
	Parameters []Argument `json:"parameters,omitzero"`

	DatumSchema *Schema            `json:"datum,omitzero"`
	SpendSchema *Schema            `json:"spend,omitzero"`
	MintSchema  *Schema            `json:"mint,omitzero"`
	Definitions map[string]*Schema `json:"definitions,omitzero"`
}

// Bare is a contract of which only the script is known.
func Bare(script cardano.Script) Contract {
	return Contract{Language: script.Language, Code: script.Bytes}
}

// Script gives the contract's code.
func (c Contract) Script() cardano.Script { return cardano.Script{Language: c.Language, Bytes: c.Code} }

// TypeOf reads one of the contract's schemas. Nil stands for any data.
func (c Contract) TypeOf(schema *Schema) Type { return Type{schema, c.Definitions} }

// OnlyForOtherPurposes reports whether the blueprint gives the script nothing to do on a spend.
func (c Contract) OnlyForOtherPurposes() bool {
	return len(c.Purposes) > 0 && !slices.Contains(c.Purposes, "spend")
}

// Argument is a datum, a redeemer or a parameter.
type Argument struct {
	Title  string  `json:"title,omitzero"`
	Schema *Schema `json:"schema,omitzero"`
}

type file struct {
	Preamble struct {
		PlutusVersion string `json:"plutusVersion"`
	} `json:"preamble"`
	Validators  []entry            `json:"validators"`
	Definitions map[string]*Schema `json:"definitions"`
}

// entry is one use of a script. Aiken writes one for each purpose, all with the same code.
type entry struct {
	Title      string         `json:"title"`
	Datum      *Argument      `json:"datum"`
	Redeemer   Argument       `json:"redeemer"`
	Parameters []Argument     `json:"parameters"`
	Code       cardano.Hex    `json:"compiledCode"`
	Hash       cardano.Hash28 `json:"hash"`
}

var (
	languages = map[string]cardano.Language{"v1": cardano.PlutusV1, "v2": cardano.PlutusV2, "v3": cardano.PlutusV3}
	purposes  = []string{"spend", "mint", "withdraw", "publish", "vote", "propose", "else"}
)

// Parse lists a blueprint's contracts. No error repeats text that is not a blueprint's.
func Parse(text []byte) ([]Contract, error) {
	var parsed file
	if err := json.Unmarshal(text, &parsed); err != nil || len(parsed.Validators) == 0 {
		return nil, fmt.Errorf(`is not a CIP-57 blueprint, which is JSON with a "preamble" and a list of "validators"%s`, faultyLine(text, err))
	}
	var contracts []Contract
	places := map[[2]string]int{}
	for _, e := range parsed.Validators {
		if len(e.Code) == 0 {
			continue // the standard lets a blueprint describe a validator without its code
		}
		script, err := e.script(languages[strings.ToLower(parsed.Preamble.PlutusVersion)])
		if err != nil {
			return nil, fmt.Errorf("has a validator, %s, %w", untrusted.Quote(e.Title, maxShownName), err)
		}
		title, purpose := e.use(script.Language)
		key := [2]string{title, string(script.Bytes)}
		if _, listed := places[key]; !listed {
			places[key] = len(contracts)
			contracts = append(contracts, Contract{Language: script.Language, Code: script.Bytes, Title: title, Parameters: e.Parameters, Definitions: parsed.Definitions})
		}
		contracts[places[key]].add(e, purpose)
	}
	if len(contracts) == 0 {
		return nil, errors.New("has no validator with compiledCode")
	}
	return contracts, nil
}

func faultyLine(text []byte, err error) string {
	lineOf := func(offset int64) int { return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) }
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf(": line %d is not valid JSON", lineOf(syntax.ByteOffset))
	} else if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Sprintf(": line %d has a value of the wrong type", lineOf(meaning.ByteOffset))
	}
	return ""
}

// script checks the code against its hash, which also tells the version if the preamble does not.
func (e entry) script(language cardano.Language) (cardano.Script, error) {
	script := cardano.Script{Language: language, Bytes: OneLayer(e.Code)}
	if language != cardano.Native && (e.Hash.IsZero() || script.Hash() == e.Hash) {
		return script, nil
	}
	for script.Language = cardano.PlutusV1; script.Language <= cardano.PlutusV3; script.Language++ {
		switch {
		case script.Hash() != e.Hash:
		case language == cardano.Native:
			return script, nil
		default:
			return script, fmt.Errorf("whose hash is that of a %s script, though the preamble says %s", script.Language, language)
		}
	}
	if e.Hash.IsZero() {
		return script, errors.New("of unknown version: the preamble needs a plutusVersion of v1, v2 or v3")
	}
	return script, errors.New("whose compiledCode does not have its hash: compile it again")
}

// use tells the purpose from the title's ending, or else from the arguments. It is "" if unknown.
func (e entry) use(language cardano.Language) (title, purpose string) {
	title, purpose, _ = strings.CutLast(e.Title, ".")
	switch {
	case slices.Contains(purposes, purpose):
		return title, purpose
	case e.Datum != nil:
		return e.Title, "spend"
	case language != cardano.PlutusV3: // there, a spend always has a datum
		return e.Title, "mint"
	default:
		return e.Title, ""
	}
}

func (c *Contract) add(e entry, purpose string) {
	if purpose != "" && purpose != "else" {
		c.Purposes = append(c.Purposes, purpose)
	}
	if purpose == "spend" || purpose == "" {
		c.SpendSchema = e.Redeemer.Schema
	}
	if purpose == "mint" || purpose == "" {
		c.MintSchema = e.Redeemer.Schema
	}
	if e.Datum != nil {
		c.DatumSchema = e.Datum.Schema
	}
}

// Select finds a contract by its title, with or without its module and its purpose.
// The name may be empty if there is only one.
func Select(contracts []Contract, name string) (Contract, error) {
	short, purpose, _ := strings.CutLast(name, ".")
	if !slices.Contains(purposes, purpose) {
		short = name
	}
	pick := func(fits func(title string) bool) []Contract {
		return slices.DeleteFunc(slices.Clone(contracts), func(c Contract) bool { return !fits(c.Title) })
	}
	found := pick(func(title string) bool { return name == "" || title == name || title == short })
	if len(found) == 0 {
		found = pick(func(title string) bool { return strings.HasSuffix(title, "."+short) })
	}
	if len(found) == 1 {
		return found[0].Among(contracts), nil
	}
	const most = 30
	var titles []string
	for _, contract := range contracts[:min(len(contracts), most)] {
		titles = append(titles, untrusted.Quote(contract.Title, maxShownName))
	}
	return Contract{}, fmt.Errorf("must name one of the blueprint's %d validators: %s", len(contracts), strings.Join(titles, ", "))
}

// Among adds the other uses of the same script, which older compilers list under
// titles of their own, and drops the definitions that none of them needs.
func (c Contract) Among(all []Contract) Contract {
	for _, other := range all {
		if other.Title != c.Title && c.Language != cardano.PlutusV3 && bytes.Equal(other.Code, c.Code) {
			c.Purposes = slices.Concat(c.Purposes, other.Purposes)
			c.DatumSchema, c.SpendSchema, c.MintSchema = cmp.Or(c.DatumSchema, other.DatumSchema), cmp.Or(c.SpendSchema, other.SpendSchema), cmp.Or(c.MintSchema, other.MintSchema)
		}
	}
	waiting := []*Schema{c.DatumSchema, c.SpendSchema, c.MintSchema}
	for _, parameter := range c.Parameters {
		waiting = append(waiting, parameter.Schema)
	}
	used := map[string]*Schema{}
	for i := 0; i < len(waiting); i++ {
		if s := waiting[i]; s != nil {
			if name := s.definition(); used[name] == nil && c.Definitions[name] != nil {
				used[name], waiting = c.Definitions[name], append(waiting, c.Definitions[name])
			}
			waiting = append(waiting, s.parts()...)
		}
	}
	c.Definitions = used
	return c
}

// OneLayer takes a compiler's single CBOR layer or cardano-cli's two. A program starts
// with its version, never with a byte string's head, so they cannot be confused.
func OneLayer(encoded []byte) []byte {
	var inner, program []byte
	if _, err := cbor.DecodeExact(encoded, &inner); err == nil {
		if _, err := cbor.DecodeExact(inner, &program); err == nil {
			return inner
		}
	}
	return encoded
}
