package main

import (
	"log"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

const (
	minRounds = 3
	maxRounds = 10
	maxBatch  = 200
)

// effort is the share of -time that a section's rows get, if not all of it.
var effort = map[string]float64{goals: 20, overStdio: 0.25, overCommandLine: 0}

// job is what one side does for a row.
type job struct {
	// Only run is timed. Before and after go with each run, and end follows the last.
	before, after, end func()
	run                func() error
	// server is the process whose CPU time counts, if there is one.
	server *harness.Process
}

// sample is one side's result. Its figures are zero where they were not measured.
type sample struct {
	wall, cpu time.Duration // the median, and the mean
	trips     int
	// distant is the time of one call whose upstreams are distantDelay away.
	distant time.Duration
	failure error
}

// samples has ours, then the other side's.
type samples [2]sample

func (s samples) figures(of func(sample) time.Duration) [2]float64 {
	return [2]float64{milliseconds(of(s[0])), milliseconds(of(s[1]))}
}

type runner struct {
	*job
	side    int
	times   []time.Duration
	failure error
}

// measure times a row on each side that has a job for it.
func (b *bench) measure(section, name string, jobOf func(*side) *job) samples {
	if !b.wants(section, name) {
		return samples{}
	}
	log.Printf("%4.0f s  %s/%s", time.Since(b.report.began).Seconds(), section, name)
	var jobs [2]*job
	for i, s := range b.sides {
		jobs[i] = jobOf(s)
	}
	return b.race(section, jobs)
}

// race has two jobs take turns. Both make the same number of calls: first to warm up,
// then in timed batches. Only the second may be absent, or fail.
func (b *bench) race(section string, jobs [2]*job) (result samples) {
	var runners []*runner
	for i, job := range jobs {
		if job != nil {
			runners = append(runners, &runner{job: job, side: i})
		}
		if job != nil && job.end != nil {
			defer job.end()
		}
	}
	budget := b.pace
	if share, differs := effort[section]; differs {
		budget = time.Duration(share * float64(budget))
	}
	calls := max(minRounds, int(budget/b.warmUp(runners, budget/2)))
	rounds := min(calls, maxRounds)
	for _, r := range runners {
		r.times, result[r.side].cpu = nil, -cpuTime(b.t, r.server)
	}
	for range rounds {
		b.turn(runners, min(calls/rounds, maxBatch))
	}
	for _, r := range runners {
		if r.failure != nil {
			log.Printf("  the other side failed: %v", r.failure)
			result[r.side] = sample{failure: r.failure}
			continue
		}
		slices.Sort(r.times)
		cpu := result[r.side].cpu + cpuTime(b.t, r.server)
		result[r.side] = sample{wall: r.times[len(r.times)/2], cpu: cpu / time.Duration(len(r.times))}
	}
	return result
}

// warmUp returns how long the last turn of one call each took.
func (b *bench) warmUp(runners []*runner, budget time.Duration) (last time.Duration) {
	for began := time.Now(); last == 0 || time.Since(began) < budget; {
		start := time.Now()
		b.turn(runners, 1)
		last = time.Since(start)
	}
	return last
}

func (b *bench) turn(runners []*runner, calls int) {
	for _, r := range runners {
		for n := 0; n < calls && r.failure == nil; n++ {
			r.once()
		}
		if r.side == 0 {
			harness.Check(b.t, r.failure)
		}
	}
	harness.Check(b.t, b.t.Context().Err())
}

func (r *runner) once() {
	if r.before != nil {
		r.before()
	}
	start := time.Now()
	r.failure = r.run()
	r.times = append(r.times, time.Since(start))
	if r.after != nil {
		r.after()
	}
}

// row measures one line of a section's table.
func (b *bench) row(section, name string, jobOf func(*side) *job) {
	b.report.addRow(section, name, b.measure(section, name, jobOf))
}

// ourRow is row for what only our programs do.
func (b *bench) ourRow(section, name string, jobOf func(*side) *job) {
	b.row(section, name, onlyOurs(jobOf))
}

func onlyOurs(jobOf func(*side) *job) func(*side) *job {
	return func(s *side) *job {
		if s.index > 0 {
			return nil
		}
		return jobOf(s)
	}
}
