package main

import (
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

func (c call) name() string {
	return strings.TrimSpace("`" + strings.TrimPrefix(c.tool, "vector_") + "` " + c.variant)
}

// job has a server make the call. The first transaction that it builds must also pass
// the ledger's rules.
func (c call) job(s *side, server *harness.Client) *job {
	if !s.offered[c.tool] {
		return nil
	}
	unchecked := c.want == built
	return &job{server: server.Process, run: func() error {
		result, err := s.call(server, c.tool, c.args, c.want)
		if err == nil && unchecked {
			ours := s.sides[0]
			_, err = ours.call(ours.builder, "vector_dry_run", harness.Args{"txCbor": fenced(result)}, "Valid: Yes")
			unchecked = false
		}
		return err
	}}
}

func (c call) overHTTP(s *side) *job { return c.job(s, s.builder) }

func (c call) trips(s *side) int {
	return s.gauge.count(func() { s.must(s.distant, c.tool, c.args, c.want) })
}

func (b *bench) builderTools(section string, w *world) {
	for _, c := range w.calls() {
		result := b.measure(section, c.name(), c.overHTTP)
		for i, s := range b.sides {
			if result[i].wall > 0 {
				result[i].trips = c.trips(s)
			}
		}
		b.report.addRow(section, c.name(), result)
	}
}

func (b *bench) toolsThatWrite(section string) {
	b.row(section, "`submit_transaction`", func(s *side) *job {
		var args harness.Args
		return &job{
			before: func() {
				args = s.toBuilder(s.must(s.signer, signTool, s.toSigner(s.must(s.builder, payTool, payment(b.spender), built)), signed))
			},
			run: func() error { _, err := s.call(s.builder, submitTool, args, submitted); return err },
		}
	})
	for _, c := range []call{
		{"vector_devnet_fund", "", harness.Args{"address": shop, "amount": 5}, "AP3X"},
		{"vector_devnet_advance", "", harness.Args{"seconds": 1}, "clock has moved"},
	} {
		b.ourRow(section, c.name(), func(s *side) *job {
			s.offered[c.tool] = true
			return c.job(s, harness.StartBuilder(b.t).Client)
		})
	}
}

func (b *bench) otherTransports(section string, w *world) {
	pay := call{payTool, "", payment(w.owner.Address), built}
	b.ourRow(section, pay.name()+" over stdio", func(s *side) *job {
		return pay.job(s, harness.ConnectStdio(b.t, s.builderAt(b.chain.URL, "--stdio")))
	})
	b.ourRow(section, pay.name()+" through `--remote`", func(s *side) *job {
		relayed := pay.job(s, harness.ConnectStdio(b.t, s.builderAt(b.chain.URL, "--stdio", "--remote", s.builder.Process.URL)))
		relayed.server = nil // two processes share the work
		return relayed
	})
}

func (b *bench) payments(w *world) {
	for _, count := range []int{smallCount, largeCount} {
		wallet := addressOf(fmt.Sprint("payer", count))
		b.chain.Create(coins(wallet, count)...)
		pay := call{payTool, "", payment(wallet.String()), built}
		if count == smallCount {
			b.timeGoal("Builder CPU per payment, 10 UTxOs", 10, cpuOf, pay.overHTTP)
		} else {
			b.timeGoal("Payment from 10,000 UTxOs", 3, wallOf, pay.overHTTP)
		}
	}
	b.timeGoal("Register an agent", 5, wallOf, call{registerTool, "", w.own(profile()), built}.overHTTP)
}

func (b *bench) search() {
	miss := call{"vector_discover_agents", "", harness.Args{"capability": "alchemy"}, "No agents found"}
	b.timeGoal("Search of 1,000 agents with no match, in the same block", 5, wallOf, miss.overHTTP)
	b.timeGoal("Search of 1,000 agents with no match, after a new block", 5, wallOf, func(s *side) *job {
		search := miss.overHTTP(s)
		search.before = func() { b.chain.Advance(0) }
		return search
	})
}
