package main

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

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

// trips makes the call behind the gauge.
func (c call) trips(s *side, delay time.Duration) (int, time.Duration) {
	return s.gauge.count(delay, func() { s.must(s.distant, c.tool, c.args, c.want) })
}

func (b *bench) builderTools(section string, calls []call) {
	for _, c := range calls {
		result := b.measure(section, c.name(), c.overHTTP)
		for i, s := range b.sides {
			switch {
			case result[i].wall == 0:
			case section == smallTools:
				result[i].trips, result[i].distant = c.trips(s, distantDelay)
			case i == 0:
				result[i].trips, _ = c.trips(s, shortDelay)
			}
		}
		b.report.addRow(section, c.name(), result)
	}
}

const longestBuild = "Characters read from the longest build, with the courier"

// otherTransports makes the calls as a user's own builder gets them: with the journal on
// disk, and a signer beside it.
func (b *bench) otherTransports(calls []call) {
	for _, c := range calls {
		if c.want == built && b.wants(goals, longestBuild) {
			b.longestBuild = max(b.longestBuild, shown(b.courier.OK(c.tool, c.args)))
		}
		b.ourRow(overStdio, c.name(), c.withCourier)
		b.command(overCommandLine, "vector-builder call "+strings.ReplaceAll(c.name(), "`", ""), func(*side) *exec.Cmd {
			return b.ownerCommand("call", c.tool, encoded(b.t, c.args))
		})
	}
}

// withCourier looks for no label, since a build then leaves out its bytes.
func (c call) withCourier(s *side) *job {
	c.want = ""
	return c.job(s, s.courier.Client)
}

func (b *bench) toolsThatWrite() {
	b.row(smallTools, "`submit_transaction`", func(s *side) *job {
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
		{"vector_devnet_rollback", "", harness.Args{"blocks": 1}, ""},
		{"vector_devnet_lag", "", harness.Args{"blocks": 1}, ""},
		{"vector_devnet_fault", "", harness.Args{"service": "koios", "fault": "none"}, ""},
	} {
		b.ourRow(smallTools, c.name(), func(s *side) *job {
			s.offered[c.tool] = true
			embedding := harness.StartBuilder(b.t)
			control := c.job(s, embedding.Client)
			control.before = func() { embedding.Fund(shop.String(), "5") } // a block to roll back
			control.server = nil                                           // its CPU time would include that
			return control
		})
	}
	pay := call{payTool, "through `--remote`", payment(b.spender), built}
	b.ourRow(overStdio, pay.name(), func(s *side) *job {
		relayed := pay.job(s, harness.ConnectStdio(b.t, s.builderAt(b.chain.URL, "--stdio", "--remote", s.builder.Process.URL)))
		relayed.server = nil // two processes share the work
		return relayed
	})
}

func (b *bench) payments(w *world) {
	paymentFrom := func(utxos int) call {
		wallet := addressOf(fmt.Sprint("payer", utxos)).String()
		b.chain.Create(coins(wallet, utxos)...)
		return call{payTool, "", payment(wallet), built}
	}
	small := paymentFrom(smallCount)
	const cpuGoal = "Builder CPU per payment, 10 UTxOs"
	b.timeGoal(cpuGoal, 10, cpuOf, small.overHTTP)
	b.timeGoal(cpuGoal+", with the courier and the journal", 10, cpuOf, variant(small.withCourier, small.overHTTP))
	b.timeGoal("Payment from 10,000 UTxOs", 3, wallOf, paymentFrom(largeCount).overHTTP)
	b.timeGoal("Register an agent", 5, wallOf, call{registerTool, "", w.own(profile()), built}.overHTTP)
}

var noMatch = call{"vector_discover_agents", "", harness.Args{"capability": "alchemy"}, "No agents found"}

func (b *bench) search() {
	b.timeGoal("Search of 1,000 agents with no match, in the same block", 5, wallOf, noMatch.overHTTP)
	b.timeGoal("Search of 1,000 agents with no match, after a new block", 5, wallOf, searchAfterABlock)
}

func searchAfterABlock(s *side) *job {
	search := noMatch.overHTTP(s)
	search.before = func() { s.chain.Advance(0) }
	return search
}
