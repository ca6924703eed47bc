package view

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/network"
)

// ChainID names the chain for its journal. A public network goes by its name. All devnets
// have the same first slot, so each goes by the moment at which its server started.
func (r *Reader) ChainID(ctx context.Context) (string, error) {
	if known := r.chainID.Load(); known != nil {
		return *known, nil
	}
	if r.network == network.MainnetName || r.network == network.TestnetName {
		return r.network, nil
	}
	found, err := r.Identify(ctx)
	if err != nil {
		return "", err
	}
	id := found.Name
	switch found.Name {
	case UnknownNetwork:
		id = fmt.Sprintf("chain-%d", found.SystemStart.Unix())
	case network.DevnetName:
		started, err := r.node.ServerStart(ctx)
		if err != nil {
			return "", err
		}
		id = fmt.Sprintf("devnet-%d", started.UnixNano())
	}
	r.chainID.CompareAndSwap(nil, &id)
	return *r.chainID.Load(), nil
}
