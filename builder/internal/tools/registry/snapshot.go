package registry

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// snapshotCache keeps the registry as it was at one block, so that paging and refining a
// search read it once. It is dropped as soon as the tip is another block.
type snapshotCache struct {
	latest atomic.Pointer[registrySnapshot]
	// reading lets one search at a time read the registry, which can be 100 MB in memory.
	reading sync.Mutex
}

type registrySnapshot struct {
	tip    chain.Point
	readAt time.Time
	agents []*entry // oldest first
}

// entry is an agent with its texts in lower case, for searching.
type entry struct {
	Agent
	capabilities, everything string
}

// fieldBreak joins texts so that a search cannot match across two of them.
const fieldBreak = "\x00"

func (c *snapshotCache) agents(ctx context.Context, reader *view.Reader, registry cardano.Hash28) ([]*entry, error) {
	began := time.Now()
	// The tip comes first, so that what is filed under it is never older than it.
	tip, err := reader.Tip(ctx)
	if err != nil {
		return nil, err
	}
	if kept := c.latest.Load(); kept != nil && kept.tip == tip {
		return kept.agents, nil
	}
	c.reading.Lock()
	defer c.reading.Unlock()
	if kept := c.latest.Load(); kept != nil && (kept.tip == tip || kept.readAt.After(began)) {
		return kept.agents, nil
	}
	readAt := time.Now()
	utxos, err := reader.ConfirmedAt(ctx, cardano.ScriptAddress(registry))
	if err != nil {
		return nil, err
	}
	agents := make([]*entry, 0, len(utxos))
	for _, utxo := range utxos {
		for _, token := range utxo.Value.Under(registry) {
			did, named := records.DIDOf(token.Asset)
			if profile, err := records.Decode[records.Agent](utxo.Datum); err == nil && named && token.Quantity == 1 {
				agents = append(agents, newEntry(Agent{DID: did, Agent: profile}))
			}
		}
	}
	slices.SortFunc(agents, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.RegisteredAt, b.RegisteredAt), bytes.Compare(a.DID.Name[:], b.DID.Name[:]))
	})
	c.latest.Store(&registrySnapshot{tip: tip, readAt: readAt, agents: agents})
	return agents, nil
}

func newEntry(agent Agent) *entry {
	capabilities := strings.ToLower(strings.Join(agent.Capabilities, fieldBreak))
	everything := strings.ToLower(strings.Join([]string{agent.Name, agent.Description, agent.Framework, agent.Endpoint, capabilities}, fieldBreak))
	return &entry{Agent: agent, capabilities: capabilities, everything: everything}
}
