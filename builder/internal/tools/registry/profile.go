package registry

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// card is an agent's own description of itself, cleaned.
type card struct {
	DID          records.DID `json:"did"`
	Name         string      `json:"name"`
	Description  string      `json:"description"`
	Capabilities []string    `json:"capabilities"`
	Framework    string      `json:"framework"`
	Endpoint     string      `json:"endpoint"`
	Registered   tool.Time   `json:"registered,omitzero" doc:"As the owner states it"`
}

func newCard(agent Agent, systemStart time.Time, descriptionLength int) card {
	c := card{
		DID: agent.DID, Name: untrusted.Clean(agent.Name, records.MaxName), Description: untrusted.Clean(agent.Description, descriptionLength),
		Framework: untrusted.Clean(agent.Framework, records.MaxFramework), Endpoint: untrusted.Clean(agent.Endpoint, records.MaxEndpoint),
		Registered: tool.Time(agent.RegisteredAt.Time(systemStart)),
	}
	for _, capability := range agent.Capabilities[:min(len(agent.Capabilities), records.MaxCapabilities)] {
		c.Capabilities = append(c.Capabilities, untrusted.Clean(capability, records.MaxCapability))
	}
	return c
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
	)
}

type profile struct {
	card
	Owner   cardano.Address `json:"owner" doc:"The enterprise address of the owner's payment key"`
	Deposit amount.Lovelace `json:"deposit"`
	UTxO    cardano.OutRef  `json:"utxo"`
	Pending bool            `json:"pending,omitzero" doc:"The latest change is not in a block yet"`
}

func (t tools) profile(ctx context.Context, in agentArgument) (profile, error) {
	snapshot, agent, err := t.find(ctx, in, view.Query{})
	if err != nil {
		return profile{}, err
	}
	return profile{
		card: newCard(agent, snapshot.Timeline.Start(), records.MaxDescription), Owner: agent.ownerAddress(),
		Deposit: agent.UTxO.Value.Coin, UTxO: agent.UTxO.Ref, Pending: snapshot.IsWaiting(agent.UTxO.Ref.TxHash),
	}, nil
}

func (p profile) Text() string {
	text := fmt.Sprintf("# Agent Profile\n\n**DID:** %s\n**Name:** %s\n%s**Owner:** %s\n**Deposit:** %s\n**Registry UTxO:** %s\n",
		p.DID, quote(p.Name), p.rows("\n- ", "\n- "), p.Owner, p.Deposit, p.UTxO)
	if p.Pending {
		text += "\nThe latest change is not in a block yet.\n"
	}
	return text
}
