package improvement_test

import (
	"testing"

	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/improvement"
)

func BenchmarkLockProposal(b *testing.B) {
	w := newWorld(b, testbed.Start(b), improvement.Settings{})
	ada := w.agent("ada")
	for b.Loop() {
		w.ok("proposal_lock", ada.proposal(nil))
	}
}

func BenchmarkBrowseAmongThousands(b *testing.B) {
	w := newWorld(b, testbed.Start(b), improvement.Settings{})
	w.crowd(5000)
	for b.Loop() {
		w.ok("browse", args{"entity": "proposals"})
	}
}
