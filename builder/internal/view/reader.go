// Package view is how tools read the chain: as it will be once pending transactions
// confirm, and its past from the index.
package view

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

// Config is what a Reader is made of.
type Config struct {
	Chain   chain.Services
	Journal journal.Store
	// Network is the name that the chain must have; empty accepts any.
	Network string
	// Explorer overrides the explorer of the chain's network.
	Explorer string
}

// Reader is safe for concurrent use, and does no I/O until it is asked something.
type Reader struct {
	node              chain.Node
	index             chain.Index
	prober            chain.Prober
	journal           journal.Store
	network, explorer string
	epoch             atomic.Pointer[epochRules]
	chainID           atomic.Pointer[string]
	departures        departures
}

// NewReader returns a Reader.
func NewReader(c Config) *Reader {
	return &Reader{node: c.Chain.Node, index: c.Chain.Index, prober: c.Chain.Prober, journal: c.Journal, network: c.Network, explorer: c.Explorer}
}

// Identify tells the network from the chain's start time, which never changes.
func (r *Reader) Identify(ctx context.Context) (network.Network, error) {
	start, err := r.node.StartTime(ctx)
	if err != nil {
		return network.Network{}, err
	}
	found, known := network.ByStart(start)
	if !known {
		found = network.Network{Name: UnknownNetwork, SystemStart: start}
	}
	if r.network != "" && r.network != found.Name {
		return found, fault.New(CodeWrongNetwork, "VECTOR_NETWORK is %s, but the upstreams serve a chain that is %s (started %s). The operator must correct one of them.",
			r.network, found.Name, start.UTC().Format(time.RFC3339))
	}
	return found, nil
}

// IsDevnet is false if the chain cannot be identified.
func (r *Reader) IsDevnet(ctx context.Context) bool {
	if r.network != "" {
		return r.network == network.DevnetName
	}
	found, _ := r.Identify(ctx)
	return found.Name == network.DevnetName
}

// Deployment gives the contracts of the chain's network.
func (r *Reader) Deployment(ctx context.Context) (network.Deployment, error) {
	found, err := r.KnownNetwork(ctx)
	return found.Deployment, err
}

// KnownNetwork is Identify for a caller that needs the network's contracts.
func (r *Reader) KnownNetwork(ctx context.Context) (network.Network, error) {
	found, err := r.Identify(ctx)
	if err == nil && found.Name == UnknownNetwork {
		err = fault.New(CodeWrongNetwork, "the upstreams serve a chain that is neither Vector's testnet nor its mainnet (started %s), so its contracts are not known.",
			found.SystemStart.UTC().Format(time.RFC3339))
	}
	return found, err
}

// Link gives the explorer's page for a "transaction" or an "address", or "" where
// there is no explorer. It asks nothing of the chain.
func (r *Reader) Link(kind, id string) string {
	explorer := r.explorer
	if rules := r.epoch.Load(); explorer == "" && rules != nil {
		found, _ := network.ByStart(rules.timeline.Start())
		explorer = found.Endpoints.Explorer
	}
	if explorer == "" {
		return ""
	}
	return strings.TrimRight(explorer, "/") + "/" + kind + "/" + id
}
