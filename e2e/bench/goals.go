package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

// idleFor lets a runtime give back what it needed only to start.
const idleFor = 15 * time.Second

func wallOf(s sample) time.Duration { return s.wall }
func cpuOf(s sample) time.Duration  { return s.cpu }

// timeGoal measures a row that should beat the other side by a factor.
func (b *bench) timeGoal(name string, factor float64, of func(sample) time.Duration, jobOf func(*side) *job) {
	if figures := b.measure(goals, name, jobOf).figures(of); figures[0] > 0 {
		b.report.addGoal(goal{name: name, unit: "ms", factor: factor, figures: figures})
	}
}

// countGoal takes one figure from each side.
func (b *bench) countGoal(g goal, figure func(*side) float64) {
	if !b.wants(goals, g.name) {
		return
	}
	for i, s := range b.sides {
		g.figures[i] = figure(s)
	}
	b.report.addGoal(g)
}

func (b *bench) startUp() {
	programs := []struct {
		name  string
		start func(*side) *harness.Client
	}{
		{"builder", func(s *side) *harness.Client { return s.startBuilder(b.chain.URL) }},
		{"signer", func(s *side) *harness.Client { return s.startSigner(s.signer.Process.Cmd.Dir) }},
	}
	for _, program := range programs {
		b.timeGoal("Start to first `tools/list`, "+program.name, 30, wallOf, func(s *side) *job {
			return starting(func() *harness.Client { return program.start(s) })
		})
	}
	// No builder or signer of a side has yet done more than list its tools.
	idle := func(client func(*side) *harness.Client) func(*side) float64 {
		return func(s *side) float64 {
			time.Sleep(time.Until(s.started.Add(idleFor)))
			return residentMiB(b.t, client(s).Process)
		}
	}
	b.countGoal(goal{name: "Idle memory, builder", unit: "MiB", factor: 6}, idle(func(s *side) *harness.Client { return s.builder }))
	b.countGoal(goal{name: "Idle memory, signer", unit: "MiB", factor: 6}, idle(func(s *side) *harness.Client { return s.signer }))
}

// starting times a server from its start until it has listed its tools.
func starting(start func() *harness.Client) *job {
	var client *harness.Client
	return &job{
		run: func() error {
			if client = start(); len(client.Tools()) == 0 {
				return fmt.Errorf("%s lists no tools", client.Process.Cmd.Path)
			}
			return nil
		},
		after: func() {
			_ = client.MCP.Close() // the server is killed in any case
			client.Process.Kill()
		},
	}
}

func (b *bench) whatTheModelReads() {
	registration := profile()
	registration["changeAddress"] = b.spender
	b.countGoal(goal{name: "Characters to retype for a payment", atMost: 750}, func(s *side) float64 { return s.retyped(payTool, payment(b.spender)) })
	b.countGoal(goal{name: "Characters to retype to register", atMost: 1800}, func(s *side) float64 { return s.retyped(registerTool, registration) })
	b.countGoal(goal{name: "Names, descriptions and input schemas of the builder's tools", unit: "kB", factor: 1}, func(s *side) (size float64) {
		for _, tool := range s.builder.Tools() {
			schema, err := json.Marshal(tool.InputSchema)
			harness.Check(b.t, err)
			size += float64(len(tool.Name) + len(tool.Description) + len(schema))
		}
		return size / 1000
	})
}

// retyped takes a build into a block, and counts what passes between the two servers.
func (s *side) retyped(tool string, args harness.Args) (characters float64) {
	toSigner := s.toSigner(s.must(s.builder, tool, args, built))
	toBuilder := s.toBuilder(s.must(s.signer, signTool, toSigner, signed))
	s.must(s.builder, submitTool, toBuilder, submitted)
	for _, args := range []harness.Args{toSigner, toBuilder} {
		for _, value := range args {
			characters += float64(len(fmt.Sprint(value)))
		}
	}
	return characters
}

func (b *bench) tripGoals(w *world) {
	for _, g := range []struct {
		name, toolPrefix string
		atMost           float64
	}{
		{"a payment", payTool, 1},
		{"an update", "vector_build_update_agent", 2},
		{"a proposal's second step", moduleBuild + "proposal_spend", 2},
		{"the worst build", "vector_build_", 2},
	} {
		b.countGoal(goal{name: "Sequential round trips for " + g.name, atMost: g.atMost}, func(s *side) float64 {
			most := 0
			for _, c := range w.calls() {
				if strings.HasPrefix(c.tool, g.toolPrefix) && s.offered[c.tool] {
					most = max(most, c.trips(s))
				}
			}
			return float64(most)
		})
	}
}
