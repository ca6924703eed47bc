package marketplace

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	// unprobed is the status of a supplier that was not asked.
	unprobed supplier.Liveness = "unknown"

	// These bound the requests that one list can cause. The share of an agent keeps its
	// many adverts from crowding out everyone else's.
	maxProbes         = 256
	maxProbesPerAgent = 16
	parallelProbes    = 64
	probeLifetime     = 5 * time.Second
)

type probe struct {
	status supplier.Liveness
	at     time.Time
}

// liveness asks the suppliers of listed adverts whether they are free, in order.
func (m *Market) liveness(ctx context.Context, d deployment, offers ...offer) func(offer) supplier.Liveness {
	answers := map[string]*supplier.Liveness{}
	asked := map[cardano.Hash32]int{}
	var group errgroup.Group
	group.SetLimit(parallelProbes)
	for _, o := range offers {
		if answers[o.Endpoint] != nil || len(answers) == maxProbes || asked[o.Agent] == maxProbesPerAgent {
			continue
		}
		answer, client := new(supplier.Liveness), d.client(o.advert)
		answers[o.Endpoint] = answer
		asked[o.Agent]++
		group.Go(func() error { *answer = m.probe(ctx, client); return nil })
	}
	_ = group.Wait() // none fails
	return func(o offer) supplier.Liveness {
		if answer := answers[o.Endpoint]; answer != nil {
			return *answer
		}
		return unprobed
	}
}

func (m *Market) probe(ctx context.Context, client supplier.Client) supplier.Liveness {
	if recent, known := m.probes.Get(client.Endpoint); known && time.Since(recent.at) < probeLifetime {
		return recent.status
	}
	status := client.Liveness(ctx)
	if ctx.Err() == nil {
		m.probes.Add(client.Endpoint, probe{status, time.Now()})
	}
	return status
}
