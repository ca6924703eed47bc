package improvement_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

func BenchmarkLockProposal(b *testing.B) {
	w := newWorld(b, testbed.Start(b), config.Module{})
	ada := w.agent("ada")
	arguments := ada.proposal(args{"agentDid": records.DID{Policy: w.Registry, Name: ada.Agent}})
	for b.Loop() {
		w.ok("proposal_lock", arguments)
	}
}

func BenchmarkBuildInTheSecondModule(b *testing.B) {
	for _, proposals := range []int{0, 5000} {
		w := newWorld(b, testbed.Start(b), config.Module{}).second()
		proposal, bob := w.agent("ada").propose(), w.agent("bob")
		crowd, datum := []cardano.Output{output(w.Module.TreasuryHolder, 2*ap3x, nil)}, records.Encode(w.datum(records.Author{}))
		for i := range proposals {
			crowd = append(crowd, output(w.Module.ProposalSpend.Hash, 25*ap3x, datum, cardano.Asset{Policy: w.Module.ProposalMint.Hash, Name: records.ProposalPrefix + strconv.Itoa(i)}))
		}
		w.Create(crowd...)
		for suffix, arguments := range map[string]args{"proposal_lock": bob.proposal(nil), "critique": bob.critique(proposal, nil)} {
			b.Run(fmt.Sprintf("%s among %d", suffix, proposals), func(b *testing.B) {
				for b.Loop() {
					w.ok(suffix, arguments)
				}
			})
		}
	}
}

func BenchmarkBrowseAmongThousands(b *testing.B) {
	w := newWorld(b, testbed.Start(b), config.Module{})
	w.crowd(5000)
	for b.Loop() {
		w.ok("browse", args{"entity": "proposals"})
	}
}
