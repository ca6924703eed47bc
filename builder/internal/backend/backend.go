// Package backend is what every tool family stands on: the chain as it will be once
// pending transactions confirm, and a transaction's path from build to block.
package backend

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// CodeWrongNetwork reports upstreams that serve a chain other than the one needed.
const CodeWrongNetwork fault.Code = "wrong_network"

// UnknownNetwork names a chain whose start time is none that we know.
const UnknownNetwork = "unknown"

// Config is what a Backend is made of.
type Config struct {
	Chain   *chain.Client
	Pending journal.Store
	// Network is the name that the chain must have; empty accepts any.
	Network string
	// Explorer overrides the explorer of the chain's network.
	Explorer string
}

// Backend is safe for concurrent use, and does no I/O until it is asked something.
type Backend struct {
	Config
	epoch atomic.Pointer[epochRules]
}

// New returns a Backend.
func New(config Config) *Backend { return &Backend{Config: config} }

// Identify tells the network from the chain's start time, which never changes.
func (b *Backend) Identify(ctx context.Context) (network.Network, error) {
	start, err := b.Chain.StartTime(ctx)
	if err != nil {
		return network.Network{}, err
	}
	found, known := network.ByStart(start)
	if !known {
		found = network.Network{Name: UnknownNetwork, SystemStart: start}
	}
	if b.Network != "" && b.Network != found.Name {
		return found, fault.New(CodeWrongNetwork, "VECTOR_NETWORK is %s, but the upstreams serve a chain that is %s (started %s). The operator must correct one of them.",
			b.Network, found.Name, start.UTC().Format(time.RFC3339))
	}
	return found, nil
}

// Deployment gives the contracts of the chain's network.
func (b *Backend) Deployment(ctx context.Context) (network.Deployment, error) {
	found, err := b.Identify(ctx)
	if err == nil && found.Name == UnknownNetwork {
		err = fault.New(CodeWrongNetwork, "the upstreams serve a chain that is neither Vector's testnet nor its mainnet (started %s), so its contracts are not known.",
			found.SystemStart.UTC().Format(time.RFC3339))
	}
	return found.Deployment, err
}

// Link gives the explorer's page for a "transaction" or an "address", or "" where
// there is no explorer. It asks nothing of the chain.
func (b *Backend) Link(kind, id string) string {
	explorer := b.Explorer
	if rules := b.epoch.Load(); explorer == "" && rules != nil {
		found, _ := network.ByStart(rules.timeline.Start())
		explorer = found.Endpoints.Explorer
	}
	if explorer == "" {
		return ""
	}
	return strings.TrimRight(explorer, "/") + "/" + kind + "/" + id
}
