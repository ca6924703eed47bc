package registry

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// snapshotCache keeps the registries as they were at one block, so that paging and refining a
// search read them once. They are read again as soon as the tip is another block.
type snapshotCache struct {
	latest atomic.Pointer[registrySnapshot]
	// reading lets one search at a time read the registry, which can be 100 MB in memory.
	reading sync.Mutex
}

type registrySnapshot struct {
	tip    chain.Point
	readAt time.Time
	agents []*entry
}

// entry is an agent with its texts in lower case, for searching.
type entry struct {
	listing
	// place is the record's output, if the entry holds for as long as that is unspent.
	place                    cardano.OutRef
	capabilities, everything string
}

// fieldBreak joins texts so that a search cannot match across two of them.
const fieldBreak = "\x00"

func (c *snapshotCache) agents(ctx context.Context, t tools, in network.Network) ([]*entry, error) {
	began := time.Now()
	// The tip comes first, so that what is filed under it is never older than it.
	tip, err := t.Tip(ctx)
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
	var earlier []*entry
	if kept := c.latest.Load(); kept != nil {
		earlier = kept.agents
	}
	agents, err := t.readAll(ctx, in, earlier)
	if err != nil {
		return nil, err
	}
	c.latest.Store(&registrySnapshot{tip: tip, readAt: readAt, agents: agents})
	return agents, nil
}

// readAll lists the identities that have not ended, then the first registry's agents,
// each oldest first. It leaves out a record that does not decode, and decodes again
// none of the earlier entries that still hold.
func (t tools) readAll(ctx context.Context, in network.Network, earlier []*entry) (agents []*entry, err error) {
	policies := slices.DeleteFunc([]cardano.Hash28{in.Deployment.Identity.Registry.Hash, in.Deployment.Registry}, cardano.Hash28.IsZero)
	found, err := t.directory.ReadConfirmed(ctx, in.Deployment, identity.Wanted{}, validators.Addresses(policies...)...)
	if err != nil {
		return nil, err
	}
	unchanged := make(map[cardano.OutRef]*entry, len(earlier))
	for _, e := range earlier {
		unchanged[e.place] = e
	}
	for _, policy := range policies {
		first := len(agents)
		for place := range found.All(policy) {
			if e := unchanged[place.UTxO.Ref]; e != nil {
				agents = append(agents, e)
			} else if agent, err := agentRecordIn(found, in, place.ID); err == nil && !agent.hasEnded {
				agents = append(agents, newEntry(agent, records.At(found.Now())))
			}
		}
		slices.SortFunc(agents[first:], func(a, b *entry) int {
			return cmp.Or(cmp.Compare(a.registeredAt, b.registeredAt), a.did.Name.Compare(b.did.Name))
		})
	}
	return agents, nil
}

func newEntry(agent agentRecord, now records.Timestamp) *entry {
	capabilities := strings.ToLower(strings.Join(agent.Capabilities, fieldBreak))
	everything := strings.ToLower(strings.Join([]string{agent.Name, agent.Description, agent.Framework, agent.Endpoint, capabilities}, fieldBreak))
	e := &entry{listing: agent.listing, capabilities: capabilities, everything: everything}
	if agent.identity == nil || agent.identity.StaysActive(now) {
		e.place = agent.utxo.Ref
	}
	return e
}
