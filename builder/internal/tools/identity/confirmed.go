package identity

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// CodeBehind reports an upstream that is too far behind the chain to answer.
const CodeBehind fault.Code = "upstream_behind"

// ReadConfirmed is ReadIn without pending transactions, and with the whole of some
// addresses. The result's snapshot holds only the chain's tip.
func (d *Directory) ReadConfirmed(ctx context.Context, deployment network.Deployment, wanted Wanted, whole ...cardano.Address) (*Records, error) {
	return d.search(ctx, deployment, wanted, func(places []cardano.OutRef, addresses []cardano.Address) (*Records, error) {
		addresses = slices.Concat(whole, addresses)
		env, atAddresses, atPlaces, err := d.kit.Confirmed(ctx, addresses, places)
		if err != nil {
			return nil, err
		}
		return newRecords(&view.Snapshot{Env: env}, deployment, addresses, append(atAddresses, atPlaces...)), nil
	})
}

// readToJudge is for answers that a caller will trust an agent by, so it leaves out
// what is not in a block.
func (t tools) readToJudge(ctx context.Context, wanted Wanted) (*Records, error) {
	deployment, err := t.directory.Deployment(ctx)
	if err != nil {
		return nil, err
	}
	return t.directory.ReadConfirmed(ctx, deployment, wanted)
}
