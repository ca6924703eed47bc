package registry

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const (
	postage    amount.Lovelace = 2 * amount.PerAP3X
	maxPayload                 = 512 // characters
	protocol                   = "a2a"
)

// envelope is a message as it stands under txbuild.MessageLabel.
type envelope struct {
	Protocol []string `json:"msg"`
	From     chunked  `json:"from"`
	FromDID  chunked  `json:"from_did,omitzero"`
	To       chunked  `json:"to"`
	Type     chunked  `json:"type"`
	Payload  chunked  `json:"payload"`
}

// chunked is text that metadata holds as a string, or as a list of pieces.
type chunked string

func (c *chunked) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		return json.UnmarshalDecode(decoder, (*string)(c))
	}
	var pieces []string
	err := json.UnmarshalDecode(decoder, &pieces)
	*c = chunked(strings.Join(pieces, ""))
	return err
}

type outgoing struct {
	kit.Payer
	agentArgument
	Type    string        `json:"message_type" enum:"inquiry,proposal,result"`
	Payload tool.Verbatim `json:"payload" doc:"Up to 512 characters"`
	From    records.DID   `json:"from_did,omitzero"`
}

type builtMessage struct {
	kit.Built
	To        records.DID     `json:"to"`
	Type      string          `json:"type"`
	Payload   string          `json:"payload"`
	Recipient cardano.Address `json:"recipientAddress"`
	Lovelace  amount.Lovelace `json:"lovelace"`
}

func (t tools) message(ctx context.Context, in outgoing) (builtMessage, error) {
	if length := utf8.RuneCountInString(string(in.Payload)); length > maxPayload {
		return builtMessage{}, fault.Invalid("payload", "is %d characters; the most is %d.", length, maxPayload)
	}
	ids := []cardano.Hash32{in.Agent.Name}
	if !in.From.IsZero() {
		ids = append(ids, in.From.Name)
	}
	found, err := t.readBoth(ctx, in.Query(), ids...)
	if err != nil {
		return builtMessage{}, err
	}
	agent, err := found.named("agent_id", in.Agent)
	switch {
	case err != nil:
		return builtMessage{}, err
	case agent.owner.IsScript:
		return builtMessage{}, fault.New(identity.CodeBadRecord, "agent %s names a script as its owner, which might never release the payment.", agent.did)
	case agent.hasEnded:
		return builtMessage{}, fault.New(identity.CodeNotActive, "agent %s is %s, so nobody may read the message. vector_resolve_did shows any successor.", agent.did, agent.status)
	}
	sender, err := in.sender(found)
	if err != nil {
		return builtMessage{}, err
	}
	text, err := json.Marshal(envelope{
		Protocol: []string{protocol}, From: chunked(in.ChangeAddress.String()), FromDID: sender, To: chunked(agent.did.String()),
		Type: chunked(in.Type), Payload: chunked(in.Payload),
	})
	if err != nil {
		return builtMessage{}, err
	}
	out := builtMessage{To: agent.did, Type: in.Type, Payload: untrusted.Clean(string(in.Payload), maxPayload), Recipient: addressOf(agent.owner), Lovelace: postage}
	intent := txbuild.Intent{Outputs: []cardano.Output{{Address: out.Recipient, Value: cardano.Value{Coin: postage}}}}
	if intent.Metadata, err = txbuild.MetadataFromJSON(text); err != nil {
		return out, fault.Invalid("payload", "%v.", err)
	}
	out.Built, err = t.Build(ctx, found.Snapshot, in.Payer, intent, fmt.Sprintf("Sends a public message, with %s for the agent's owner.", postage))
	return out, err
}

// sender gives the DID that the message is from, if any. It refuses one that a reader
// would not believe.
func (in outgoing) sender(found registries) (chunked, error) {
	if in.From.IsZero() {
		return "", nil
	}
	agent, err := found.named("from_did", in.From)
	if err != nil {
		return "", err
	}
	key, err := in.Key()
	if err == nil && !agent.speaksFor(key) {
		err = fault.New(CodeNotOwner, "from_did: the agent must be active (it is %s), and changeAddress's key must control it or be listed for authentication.", agent.status)
	}
	return chunked(agent.did.String()), err
}

func (b builtMessage) Text() string {
	return b.Render(
		kit.Row{Label: "To", Value: b.To.String()},
		kit.Row{Label: "Type", Value: b.Type},
		kit.Row{Label: "Payload", Value: quote(b.Payload)},
		kit.Row{Label: "Recipient Address", Value: b.Recipient.String()},
		kit.Row{Label: "Delivery", Value: fmt.Sprintf("%s, and a fee of %s", b.Lovelace, b.Fee)},
	)
}
