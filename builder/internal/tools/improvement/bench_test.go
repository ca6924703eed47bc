package improvement_test

import (
	"testing"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
)

func BenchmarkLockProposal(b *testing.B) {
	w := newWorld(b, testbed.Start(b), config.Module{})
	ada := w.agent("ada")
	for b.Loop() {
		w.ok("proposal_lock", ada.proposal(nil))
	}
}

func BenchmarkBrowseAmongThousands(b *testing.B) {
	w := newWorld(b, testbed.Start(b), config.Module{})
	w.crowd(5000)
	for b.Loop() {
		w.ok("browse", args{"entity": "proposals"})
	}
}
