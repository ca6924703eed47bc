package chain

import (
	"context"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Node answers for the ledger as one node has it now. It does not see the mempool.
type Node interface {
	StartTime(ctx context.Context) (time.Time, error)
	Tip(ctx context.Context) (Point, error)
	FreshTip(ctx context.Context) (Point, error)
	Switches() uint64
	Height(ctx context.Context) (uint64, error)
	Locate(ctx context.Context, point Point) (tip Block, onChain bool, err error)
	ServerStart(ctx context.Context) (time.Time, error)
	Params(ctx context.Context) (*ledger.Params, error)
	Eras(ctx context.Context) ([]ledger.Era, error)
	UTxOsAt(ctx context.Context, addresses ...cardano.Address) ([]cardano.UTxO, error)
	UTxOsByRef(ctx context.Context, refs ...cardano.OutRef) ([]cardano.UTxO, error)
}

// Index answers for the chain's past. It trails the node, and may be down.
type Index interface {
	IndexTip(ctx context.Context) (IndexTip, error)
	Confirmations(ctx context.Context, hashes ...cardano.Hash32) (map[cardano.Hash32]uint64, error)
	AddressTxs(ctx context.Context, q HistoryQuery) (History, error)
	TxInfo(ctx context.Context, detail Detail, hashes ...cardano.Hash32) ([]TxInfo, error)
	AssetUTxOs(ctx context.Context, assets ...cardano.Asset) ([]cardano.UTxO, error)
	AssetTxs(ctx context.Context, asset cardano.Asset, limit int) ([]TxSummary, error)
	FirstMinted(ctx context.Context, policy cardano.Hash28, limit int) ([]cardano.Asset, error)
	Script(ctx context.Context, hash cardano.Hash28) (cardano.Script, error)
	Datum(ctx context.Context, hash cardano.Hash32) ([]byte, error)
}

// Submitter hands signed transactions to a node.
type Submitter interface {
	Submit(ctx context.Context, signed []byte) error
}

// Prober says how each configured URL is doing.
type Prober interface {
	Health(ctx context.Context) Health
}

// Services are the upstreams as the layers above see them.
type Services struct {
	Node      Node
	Index     Index
	Submitter Submitter
	Prober    Prober
}

// Services offers the client in each of its roles.
func (c *Client) Services() Services { return Services{Node: c, Index: c, Submitter: c, Prober: c} }
