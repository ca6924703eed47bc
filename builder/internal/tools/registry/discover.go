package registry

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

const (
	listedDescription = 256
	maxSearchWords    = 32
)

type search struct {
	Capability string          `json:"capability,omitzero" doc:"Part of one"`
	Framework  string          `json:"framework,omitzero"`
	Owner      cardano.Address `json:"owner,omitzero" doc:"Address"`
	Query      string          `json:"query,omitzero" doc:"Words, all found in the profile"`
	tool.Paging
}

type discovery struct {
	Agents []card `json:"agents"`
	tool.Page
}

func (t tools) discover(ctx context.Context, in search) (out discovery, err error) {
	matches, err := in.matcher()
	if err != nil {
		return out, err
	}
	chain, err := t.KnownNetwork(ctx)
	if err != nil {
		return out, err
	}
	agents, err := t.searched.agents(ctx, t, chain)
	if err != nil {
		return out, err
	}
	var found []*entry
	for _, agent := range agents {
		if matches(agent) {
			found = append(found, agent)
		}
	}
	out.Agents, out.Page = tool.PaginateWithin(found, in.Paging, func(e *entry) card { return newCard(e.listing, chain.SystemStart, listedDescription) })
	return out, nil
}

func (s search) matcher() (func(*entry) bool, error) {
	owner, byOwner := s.Owner.PaymentKey()
	if !byOwner && !s.Owner.IsZero() {
		return nil, fault.Invalid("owner", "must be a wallet's address: only a key can own an agent.")
	}
	capability, words := strings.ToLower(s.Capability), strings.Fields(strings.ToLower(s.Query))
	if len(words) > maxSearchWords {
		return nil, fault.Invalid("query", "has %d words; the most is %d.", len(words), maxSearchWords)
	}
	return func(e *entry) bool {
		return (!byOwner || e.owner == records.Key(owner)) &&
			(s.Framework == "" || strings.EqualFold(e.Framework, s.Framework)) &&
			strings.Contains(e.capabilities, capability) &&
			!slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(e.everything, word) })
	}, nil
}

func (d discovery) Text() string {
	if d.Total == 0 {
		return "No agents found.\n"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# Agent Discovery\n\nFound **%d** agent(s), oldest first, with the first registry's last.\n", d.Total)
	for i, agent := range d.Agents {
		fmt.Fprintf(&text, "\n### %d. %s\n**DID:** %s\n%s", d.Offset+i+1, quote(agent.Name), agent.DID, agent.rows("", ", "))
	}
	return text.String() + d.Footer()
}
