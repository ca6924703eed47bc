// Package tool defines MCP tools from Go types. An argument struct gives both the
// input schema and the decoding, and a result struct gives the output schema,
// the structured content and the text.
//
// Fields are named by their json tag and are required unless it has an option
// (omitzero, omitempty) or the field has a default. Other tags:
//
//	doc:"…"         the description
//	enum:"a,b"      the permitted strings, matched in any case
//	default:"20"    the value when absent or null
//	min:"1" max:"9" the bounds of an integer, or of a list's length
//
// A type that implements encoding.TextUnmarshaler is a string in schemas, unless
// it is Numeric, and receives either a string's content or a number's digits.
// Embedded structs are flattened; a pointer tells an absent value from a zero.
package tool

import (
	"context"
	"reflect"

	"github.com/mark3labs/mcp-go/mcp"
)

// Effect says what a call does, and becomes the tool's annotations.
type Effect uint8

// The zero Effect is a call that changes nothing and stays on this machine.
const (
	// Writes marks a call that changes something.
	Writes Effect = 1 << iota
	// Irreversible marks a change that cannot be taken back.
	Irreversible
	// Idempotent marks a change that a repeated call does not make twice.
	Idempotent
	// OpenWorld marks a call that reaches the chain or another service.
	OpenWorld
)

// Result is a tool's structured content. Text must say all that the fields say,
// because clients show the model one or the other.
type Result interface{ Text() string }

// Spec describes a tool.
type Spec struct {
	Name        string
	Title       string
	Description string
	Effect      Effect
	// Failure opens the text of an error, as in "Failed to get balance".
	Failure string
	// Builds marks a tool that makes a transaction, which a read-only server leaves out.
	Builds bool
	// Waits marks a tool that may take minutes. It has limits of its own, and ends
	// as soon as its caller cancels.
	Waits bool
	// Optional keeps a tool out of the default toolset.
	Optional bool
}

// Handler runs a tool on the raw JSON of its arguments.
type Handler func(ctx context.Context, arguments []byte) (Result, error)

// Tool is a Spec with its schemas and its handler.
type Tool struct {
	Spec
	// A schema is derived only when asked for, since most tools are not offered.
	Input  func() *Schema
	Output func() *Schema
	Call   Handler
}

// New derives a tool from the types of run. An error that is a *fault.Error is
// shown to the caller; any other is reported only as internal.
func New[In any, Out Result](spec Spec, run func(context.Context, In) (Out, error)) Tool {
	return Tool{
		Spec:   spec,
		Input:  func() *Schema { return schemaOf(reflect.TypeFor[In](), forInput) },
		Output: func() *Schema { return schemaOf(reflect.TypeFor[Out](), forOutput) },
		Call: func(ctx context.Context, arguments []byte) (Result, error) {
			var in In
			if err := Decode(arguments, &in); err != nil {
				return nil, err
			}
			out, err := run(context.WithValue(ctx, nameKey{}, spec.Name), in)
			if err != nil {
				return nil, err
			}
			return out, nil
		},
	}
}

type nameKey struct{}

// NameOf names the tool that is running under ctx, or gives "".
func NameOf(ctx context.Context) string {
	name, _ := ctx.Value(nameKey{}).(string)
	return name
}

func (t Tool) definition() mcp.Tool {
	has := func(effect Effect) bool { return t.Effect&effect != 0 }
	var meta *mcp.Meta
	if t.Waits {
		meta = mcp.NewMetaFromMap(map[string]any{waitsKey: true})
	}
	return mcp.Tool{
		Meta:            meta,
		Name:            t.Name,
		Title:           t.Title,
		Description:     t.Description,
		RawInputSchema:  t.Input().encoded(),
		RawOutputSchema: t.Output().encoded(),
		Annotations: mcp.ToolAnnotation{
			ReadOnlyHint:    new(!has(Writes)),
			DestructiveHint: new(has(Irreversible)),
			IdempotentHint:  new(!has(Writes) || has(Idempotent)),
			OpenWorldHint:   new(has(OpenWorld)),
		},
	}
}

// waitsKey carries Spec.Waits in a tool's definition, for relays.
const waitsKey = "vector/waits"

// Waits reports whether another server's tool has Spec.Waits.
func Waits(definition mcp.Tool) bool {
	return definition.Meta != nil && definition.Meta.AdditionalFields[waitsKey] == true
}
