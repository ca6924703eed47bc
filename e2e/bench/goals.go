package main

import (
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
	b.report.addGoal(goal{name: name, unit: "ms", factor: factor, figures: b.measure(goals, name, jobOf).figures(of)})
}

// variant gives ours another set-up. The other side still takes its turns, since a program
// that runs alone keeps the processor's caches to itself, and looks faster.
func variant(ours, others func(*side) *job) func(*side) *job {
	return func(s *side) *job {
		if s.index == 0 {
			return ours(s)
		}
		return others(s)
	}
}

// growthGoal has two jobs of ours take turns, and bounds the second's time by the first's.
func (b *bench) growthGoal(name string, atMost float64, jobs func() [2]*job) {
	if b.wants(goals, name) {
		result := b.race(goals, jobs())
		harness.Check(b.t, result[1].failure)
		b.report.addGoal(goal{name: name, unit: "times", atMost: atMost, figures: [2]float64{float64(result[1].wall) / float64(result[0].wall)}})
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

// program is a server as users start it, alone and in our recommended set-up.
type program struct {
	name, variant       string
	start, startVariant func(*side) *harness.Client
	// helpers gives the memory of the processes that the variant needs beside the server.
	helpers func() float64
}

func (b *bench) startUp() {
	programs := []program{{
		"builder", ", with the courier and the journal",
		func(s *side) *harness.Client { return s.startBuilder(b.chain.URL, defaultTools) },
		func(*side) *harness.Client {
			return b.agent.Courier(append(harness.Upstreams(b.chain.URL), defaultTools)).Client
		},
		func() float64 { return 0 },
	}, {
		"signer", ", sealed",
		func(s *side) *harness.Client { return s.startSigner(s.signer.Process.Cmd.Dir) },
		func(s *side) *harness.Client { return s.startSigner(b.agent.Home) },
		func() float64 { return residentMiB(b.t, b.serviceOf(b.agent)) },
	}}
	var idleGoals []func()
	for _, p := range programs {
		idleGoals = append(idleGoals, b.idleGoal(p))
	}
	for _, p := range programs {
		name := "Start to first `tools/list`, " + p.name
		b.timeGoal(name, 60, wallOf, starting(p.start))
		b.timeGoal(name+p.variant, 60, wallOf, variant(starting(p.startVariant), starting(p.start)))
	}
	for _, measure := range idleGoals {
		measure()
	}
	b.countGoal(goal{name: "Names, descriptions and input schemas of the default tools", unit: "kB", factor: 1}, func(s *side) (size float64) {
		for _, tool := range programs[0].start(s).Tools() {
			size += float64(len(tool.Name) + len(tool.Description) + len(encoded(b.t, tool.InputSchema)))
		}
		return size / 1000
	})
}

// idleGoal starts the program on each side, and returns what measures it later.
func (b *bench) idleGoal(p program) func() {
	g := goal{name: "Idle memory, " + p.name, unit: "MiB", factor: 7}
	if !b.wants(goals, g.name) {
		return func() {}
	}
	idlers := []*harness.Client{p.startVariant(b.sides[0])}
	for _, s := range b.sides {
		idlers = append(idlers, p.start(s))
	}
	for _, idler := range idlers {
		idler.Tools()
	}
	rested := time.After(idleFor)
	return func() {
		<-rested
		resident := func(idler *harness.Client) float64 {
			defer stop(idler)
			return residentMiB(b.t, idler.Process.Cmd.Process.Pid)
		}
		for i, idler := range idlers[1:] {
			g.figures[i] = resident(idler)
		}
		b.report.addGoal(g)
		g.name, g.figures[0] = g.name+p.variant, resident(idlers[0])+p.helpers()
		b.report.addGoal(g)
	}
}

// starting times a server from its start until it has listed its tools.
func starting(start func(*side) *harness.Client) func(*side) *job {
	return func(s *side) *job {
		var client *harness.Client
		return &job{
			run: func() error {
				if client = start(s); len(client.Tools()) == 0 {
					return fmt.Errorf("%s lists no tools", client.Process.Cmd.Path)
				}
				return nil
			},
			after: func() { stop(client) },
		}
	}
}

func stop(client *harness.Client) {
	_ = client.MCP.Close() // the server is killed in any case
	client.Process.Kill()
}

// tripGoal takes the worst of the small rows whose name starts so.
func (b *bench) tripGoal(name, rowPrefix string, atMost float64) {
	g := goal{name: "Sequential round trips for " + name, atMost: atMost}
	for _, row := range b.report.rows[smallTools] {
		for i, sample := range row.samples {
			if strings.HasPrefix(row.name, "`"+rowPrefix) {
				g.figures[i] = max(g.figures[i], float64(sample.trips))
			}
		}
	}
	b.report.addGoal(g)
}
