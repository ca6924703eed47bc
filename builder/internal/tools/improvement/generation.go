package improvement

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// generation is what one build does differently in the module on the first registry
// (first.go) and in the one on the identity registry (second.go).
type generation interface {
	// readFor takes the build's view, with an agent in it. about is the proposal that
	// the agent answers, or its lock of such an answer, or zero. It fails with
	// fault.NotFound if the agent is not in this generation's registry.
	readFor(ctx context.Context, agent records.DID, about cardano.OutRef, query view.Query) error
	// authorise checks that the author's key may act for that agent until the given
	// time, and gives the records that show it to a validator.
	authorise(until records.Timestamp) ([]cardano.UTxO, error)
	// readToAmend is both, for as much as an amendment needs.
	readToAmend(ctx context.Context, proposal stake, query view.Query) ([]cardano.UTxO, error)

	// target gives the reference by which an answer names a proposal.
	target(proposal stake) (cardano.OutRef, error)
	// checkIndependent refuses an agent that is too close to the proposer to answer it,
	// and gives the records that show otherwise.
	checkIndependent(proposal stake) ([]cardano.UTxO, error)
	// dated gives a lock as its second step leaves it, if that opens at the given time.
	dated(lock stake, opens records.Timestamp) stake

	// activities lists an author's, latest first.
	activities(author records.Author) []activity
	// count has the intent put an activity back as it now is, or create it.
	count(intent *txbuild.Intent, a activity) error

	// exit takes the build's view, and plans the way out for the payer's stake.
	exit(ctx context.Context, seen stake) (exit, error)
}

func (m *module) generationOf(c *contracts) generation {
	if c.isFirst() {
		return &firstGeneration{module: m}
	}
	return &secondGeneration{module: m}
}
