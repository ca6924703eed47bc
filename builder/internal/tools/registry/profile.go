package registry

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// card is how an agent is shown in a list.
type card struct {
	DID records.DID `json:"did"`
	identity.Card
	Registered tool.Time `json:"registered,omitzero" doc:"As the record states it"`
	Status     string    `json:"status" enum:"active,suspended,revoked,retired,unadopted" doc:"unadopted: still in mainnet's first registry"`
}

func newCard(agent listing, systemStart time.Time, descriptionLength int) card {
	limits := records.AgentLimits // an identity's are all lower
	limits.Description = descriptionLength
	return card{DID: agent.did, Card: identity.CardOf(agent.Profile, limits), Registered: tool.Time(agent.registeredAt.Time(systemStart)), Status: agent.status}
}

// quote takes text that is already cleaned and bounded.
func quote(text string) string { return untrusted.Quote(text, len(text)) }

// rows writes what follows the name, with each capability after the separator.
func (c card) rows(first, separator string) string {
	capabilities, registered := "none", "unknown"
	if len(c.Capabilities) > 0 {
		quoted := make([]string, len(c.Capabilities))
		for i, capability := range c.Capabilities {
			quoted[i] = quote(capability)
		}
		capabilities = first + strings.Join(quoted, separator)
	}
	if !c.Registered.IsZero() {
		registered = c.Registered.String()
	}
	return kit.Rows(
		kit.Row{Label: "Description", Value: quote(c.Description)},
		kit.Row{Label: "Capabilities", Value: capabilities},
		kit.Row{Label: "Framework", Value: quote(c.Framework)},
		kit.Row{Label: "Endpoint", Value: quote(c.Endpoint)},
		kit.Row{Label: "Registered", Value: registered},
		kit.Row{Label: "Status", Value: c.Status},
	)
}

type profile struct {
	card
	Owner   cardano.Address `json:"owner" doc:"The enterprise address of the owner's or controller's key"`
	PayTo   cardano.Address `json:"payTo,omitzero" doc:"Where to pay the agent. Absent if it is suspended or has ended"`
	Deposit amount.Lovelace `json:"deposit"`
	UTxO    cardano.OutRef  `json:"utxo"`
	Pending bool            `json:"pending,omitzero" doc:"The latest change is not in a block yet"`
}

func (t tools) profile(ctx context.Context, in agentArgument) (profile, error) {
	found, agent, err := t.findInEither(ctx, in)
	if err != nil {
		return profile{}, err
	}
	out := profile{
		card: newCard(agent.listing, found.Timeline.Start(), records.MaxDescription), Owner: addressOf(agent.owner),
		Deposit: agent.utxo.Value.Coin, UTxO: agent.utxo.Ref, Pending: found.IsWaiting(agent.utxo.Ref.TxHash),
	}
	if !agent.owner.IsScript && (agent.identity == nil || agent.status == records.Active.String()) {
		out.PayTo = out.Owner
	}
	return out, nil
}

func (p profile) Text() string {
	text := fmt.Sprintf("# Agent Profile\n\n**DID:** %s\n**Name:** %s\n%s**Owner:** %s\n**Deposit:** %s\n**Registry UTxO:** %s\n",
		p.DID, quote(p.Name), p.rows("\n- ", "\n- "), p.Owner, p.Deposit, p.UTxO)
	if !p.PayTo.IsZero() {
		text += kit.Rows(kit.Row{Label: "Pay to", Value: p.PayTo.String()})
	}
	if p.Pending {
		text += "\nThe latest change is not in a block yet.\n"
	}
	return text
}
