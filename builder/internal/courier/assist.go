package courier

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// signersValue is an argument that the signer supplies when the caller leaves it out.
type signersValue struct {
	argument string
	// tools lists those that it applies to; nil means all that have the argument.
	tools []string
	// field is a member of the result of the signer's tool.
	signerTool, field string
}

var defaults = []signersValue{
	{argument: "changeAddress", signerTool: addressTool, field: "address"},
	{argument: "address", signerTool: addressTool, field: "address", tools: []string{
		"vector_get_balance", "vector_get_utxos", "vector_get_transaction_history", "vector_await_payment", "vector_devnet_fund",
	}},
	{argument: "controller", signerTool: publicKeyTool, field: "publicKey", tools: []string{"vector_build_identity_register", "vector_build_identity_adopt"}},
	{argument: "issuer", signerTool: publicKeyTool, field: "publicKey", tools: []string{"vector_build_attestation_attest"}},
}

const (
	publicKeyTool = "vector_signer_get_public_key"

	includeBytes = "includeCbor"
	executeNext  = "Nothing is sent yet. Pass txHash to vector_execute."
	severalKeys  = " It needs several keys: name each of this signer's in signerKeys, as in [\"wallet\", \"party-0\"]. Other holders need txCbor, which includeCbor adds to a build."
)

// schema is the part of a JSON schema that assist changes.
type schema struct {
	Rest       jsontext.Value `json:",embed"`
	Properties jsontext.Value `json:"properties"`
	Required   []string       `json:"required,omitempty"`
}

func (s schema) has(name string) bool {
	var properties object
	return json.Unmarshal(s.Properties, &properties) == nil && properties[name] != nil
}

func (s *schema) makeOptional(names ...string) {
	s.Required = slices.DeleteFunc(s.Required, func(name string) bool { return slices.Contains(names, name) })
}

// schemaOf takes a local tool's schema as written, and a relayed one's as parsed.
func schemaOf(written []byte, parsed mcp.ToolArgumentsSchema) (s schema) {
	if written == nil {
		written, _ = parsed.MarshalJSON() // it was read from JSON
	}
	_ = json.Unmarshal(written, &s) // a schema that cannot be read has nothing to change
	return s
}

// Extend gives a builder's tools as they are for an agent that has the signer at hand, and
// adds the courier's own. These win over any of the same name that a hosted builder offers.
func (c *Courier) Extend(tools []server.ServerTool) []server.ServerTool {
	own := c.Tools()
	extended := tool.Define(own)
	for _, t := range tools {
		if !slices.ContainsFunc(own, func(o tool.Tool) bool { return o.Name == t.Tool.Name }) {
			extended = append(extended, c.assist(t))
		}
	}
	return extended
}

// assist gives defaults to the arguments that name the wallet. It keeps a build for
// vector_execute, and leaves its bytes out of the result.
func (c *Courier) assist(t server.ServerTool) server.ServerTool {
	name, call := t.Tool.Name, t.Handler
	input := schemaOf(t.Tool.RawInputSchema, mcp.ToolArgumentsSchema(t.Tool.InputSchema))
	supplied := slices.DeleteFunc(slices.Clone(defaults), func(d signersValue) bool {
		return d.tools != nil && !slices.Contains(d.tools, name) || !input.has(d.argument)
	})
	if len(supplied) == 0 {
		return t
	}
	for _, d := range supplied {
		input.makeOptional(d.argument)
	}
	output := schemaOf(t.Tool.RawOutputSchema, mcp.ToolArgumentsSchema(t.Tool.OutputSchema))
	builds := output.has("txHash") && output.has("txBody")
	if builds {
		output.makeOptional("txBody", "txCbor")
		t.Tool.OutputSchema, t.Tool.RawOutputSchema = mcp.ToolOutputSchema{}, encode(output)
		input.Properties = append(input.Properties[:len(input.Properties)-1], `,"`+includeBytes+`":{"type":"boolean"}}`...)
	}
	t.Tool.InputSchema, t.Tool.RawInputSchema = mcp.ToolInputSchema{}, encode(input)

	t.Handler = func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var arguments object
		if raw := request.Params.RawArguments; len(raw) > 0 && json.Unmarshal(raw, &arguments) != nil {
			return call(ctx, request) // The tool itself names what is wrong.
		}
		reply, err := c.assisted(ctx, MCP(withMeta(call, request.Params.Meta)), name, arguments, supplied, builds)
		if err != nil {
			failure := tool.Failure(ctx, err)
			return mcp.NewToolResultError(failure.Message + "\n\nError code: " + string(failure.Code)), nil
		}
		return reply, nil
	}
	return t
}

func encode(s schema) []byte {
	encoded, _ := json.Marshal(s) // its parts were read as JSON
	return encoded
}

func withMeta(call server.ToolHandlerFunc, meta *mcp.Meta) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		request.Params.Meta = meta
		return call(ctx, request)
	}
}

func (c *Courier) assisted(ctx context.Context, call MCP, name string, arguments object, supplied []signersValue, builds bool) (*mcp.CallToolResult, error) {
	// The end of input cancels too, and a piped request needs its answer.
	steady := context.WithoutCancel(ctx)
	if arguments == nil {
		arguments = object{}
	}
	for _, d := range supplied {
		if arguments.lacks(d.argument) {
			answer, err := Ask[object](steady, c.Signer, d.signerTool, struct{}{})
			if err != nil {
				return nil, err
			}
			arguments[d.argument] = answer[d.field]
		}
	}
	var options struct {
		Whole bool `json:"includeCbor,omitzero"`
	}
	if given, ok := arguments[includeBytes]; ok && builds {
		if err := tool.Decode(object{includeBytes: given}.encoded(), &options); err != nil {
			return nil, err
		}
		delete(arguments, includeBytes)
	}
	reply, err := call.Reply(ctx, name, arguments.encoded())
	if err != nil || !builds || reply.IsError {
		return reply, err
	}
	attempt, err := c.remember(steady, name, arguments.encoded(), reply.RawStructuredContent)
	if err != nil || options.Whole {
		return reply, err
	}
	next := executeNext
	if signers, _ := readAnswer[kit.Signers](name, attempt.Result); len(signers.RequiredSigners) > 1 {
		next += severalKeys
	}
	lean, err := json.Marshal(struct {
		TxHash   string         `json:"txHash"`
		Rest     jsontext.Value `json:",embed"`
		NextStep string         `json:"nextStep"`
	}{attempt.Hash.String(), attempt.Result, next})
	if err != nil {
		return nil, fault.New(CodeBadAnswer, "the answer of %s cannot be passed on.", name).Because(err)
	}
	reply = mcp.NewToolResultText(string(lean))
	reply.RawStructuredContent = lean
	return reply, nil
}
