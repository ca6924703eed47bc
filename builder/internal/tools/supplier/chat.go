package supplier

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
)

// chatRequest is the part of an OpenAI Responses request that suppliers take.
type chatRequest struct {
	Input             jsontext.Value    `json:"input"`
	Instructions      *string           `json:"instructions,omitzero"`
	MaxOutputTokens   uint64            `json:"max_output_tokens,omitzero"`
	Tools             *[]jsontext.Value `json:"tools,omitzero"`
	ToolChoice        *jsontext.Value   `json:"tool_choice,omitzero"`
	ParallelToolCalls *bool             `json:"parallel_tool_calls,omitzero"`
	Reasoning         *jsontext.Value   `json:"reasoning,omitzero"`
	Text              *jsontext.Value   `json:"text,omitzero"`
	Temperature       *float64          `json:"temperature,omitzero"`
	TopP              *float64          `json:"top_p,omitzero"`
	// The last two are accepted, but neither sent nor hashed.
	Model  string `json:"model,omitzero"`
	Stream bool   `json:"stream,omitzero"`
}

// chatItem is a message, a function call, its output, or reasoning.
type chatItem struct {
	Type    string         `json:"type"`
	Role    string         `json:"role,omitzero"`
	Content jsontext.Value `json:"content,omitzero"`
	Rest    jsontext.Value `json:",embed"`
}

type chatPart struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Refusal string `json:"refusal,omitzero"`
}

// chatBody writes the request as the supplier will have normalised it.
func chatBody(in Input, maxOutputTokens uint64) ([]byte, error) {
	var request chatRequest
	const names = "input, instructions, max_output_tokens, tools, tool_choice, parallel_tool_calls, reasoning, text, temperature and top_p"
	if err := readRequest(in.Request, &request, names); err != nil {
		return nil, err
	}
	outside := func(value *float64, most float64) bool { return value != nil && (*value < 0 || *value > most) }
	switch {
	case in.Text != "" && request.Input != nil:
		return nil, fault.Invalid("request.input", "is given as the payload too. Give one of them.")
	case in.Text == "" && request.Input == nil:
		return nil, errNoText
	case request.Stream:
		return nil, fault.Invalid("request.stream", "a job's result cannot be streamed.")
	case outside(request.Temperature, 2) || outside(request.TopP, 1):
		return nil, fault.Invalid("request", "temperature must be from 0 to 2, and top_p from 0 to 1.")
	}
	var err error
	if in.Text != "" {
		if request.Input, err = receipt.Marshal(in.Text); err != nil {
			return nil, err
		}
	}
	if request.Input, err = normaliseInput(request.Input); err != nil {
		return nil, err
	}
	request.Model = ""
	request.MaxOutputTokens = min(cmp.Or(request.MaxOutputTokens, maxOutputTokens), maxOutputTokens)
	body, err := receipt.Marshal(request)
	if err != nil {
		return nil, fault.Invalid("request", "%v.", err)
	}
	return body, nil
}

func normaliseInput(input jsontext.Value) (jsontext.Value, error) {
	var items []chatItem
	if input.Kind() == '"' {
		items = []chatItem{{Role: "user", Content: input}}
	} else if json.Unmarshal(input, &items) != nil || len(items) == 0 {
		return nil, fault.Invalid("request.input", "must be text, or a list of messages.")
	}
	for i := range items {
		if !items[i].normalise() {
			return nil, fault.Invalid("request.input", "item %d must be a function call, its output, reasoning, or a message with a role (system, developer, user or assistant) and only text for content.", i)
		}
	}
	return json.Marshal(items)
}

// normalise spells out the short forms of a message, and reports whether the item is valid.
func (item *chatItem) normalise() bool {
	if item.Type = cmp.Or(item.Type, "message"); item.Type != "message" {
		return slices.Contains([]string{"function_call", "function_call_output", "reasoning"}, item.Type)
	}
	if item.Content.Kind() == '"' {
		partType := "input_text"
		if item.Role == "assistant" {
			partType = "output_text"
		}
		item.Content = slices.Concat([]byte(`[{"type":"`+partType+`","text":`), item.Content, []byte(`}]`))
	}
	var parts []chatPart
	return slices.Contains([]string{"system", "developer", "user", "assistant"}, item.Role) &&
		item.Content.Kind() == '[' && json.Unmarshal(item.Content, &parts) == nil &&
		!slices.ContainsFunc(parts, func(part chatPart) bool {
			return part.Type != "input_text" && part.Type != "output_text" && part.Type != "refusal"
		})
}

// chatText joins the messages of a response's output. An output with anything else
// that the buyer must act on, such as a function call, is given whole as JSON.
func chatText(output jsontext.Value) (text []byte, mediaType string) {
	var items []chatItem
	if json.Unmarshal(output, &items, lenient) != nil {
		return output, jsonType
	}
	for _, item := range items {
		if item.Type == "reasoning" {
			continue
		}
		var parts []chatPart
		if item.Type != "message" || json.Unmarshal(item.Content, &parts, lenient) != nil {
			return output, jsonType
		}
		for _, part := range parts {
			text = append(text, cmp.Or(part.Text, part.Refusal)...)
		}
	}
	return text, textType
}
