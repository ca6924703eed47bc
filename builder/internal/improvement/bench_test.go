package improvement_test

import (
	"testing"

	"github.com/vectormcp/vector-mcp/builder/internal/devnet/devnettest"
	"github.com/vectormcp/vector-mcp/builder/internal/improvement"
)

func BenchmarkLockProposal(b *testing.B) {
	w := newWorld(b, devnettest.Start(b), improvement.Settings{})
	ada := w.agent("ada")
	for b.Loop() {
		w.ok("proposal_lock", ada.proposal(nil))
	}
}

func BenchmarkBrowseAmongThousands(b *testing.B) {
	w := newWorld(b, devnettest.Start(b), improvement.Settings{})
	w.crowd(5000)
	for b.Loop() {
		w.ok("browse", args{"entity": "proposals"})
	}
}
