package main

import (
	"bufio"
	"fmt"
	"os"
	"time"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// history is a signer's log of earlier signatures.
type history struct {
	records int
	today   bool
	// homes holds each side's copy, once it is needed.
	homes [2]string
}

// home is where the side's signer finds this log. It starts in the reference's format,
// which ours imports.
func (h *history) home(s *side) string {
	home := &h.homes[s.index]
	if *home == "" {
		*home = s.t.TempDir()
		harness.Check(s.t, h.write(logIn(*home)))
	}
	return *home
}

func (h *history) write(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	// The reference's day starts at 00:00 UTC, and ours 24 hours ago.
	last := time.Now().UTC()
	span := last.Sub(last.Truncate(24 * time.Hour))
	if !h.today {
		last, span = last.AddDate(0, 0, -2), 365*24*time.Hour
	}
	out, separator := bufio.NewWriter(file), "["
	for i := range h.records {
		at := last.Add(-span / time.Duration(h.records) * time.Duration(h.records-i))
		fmt.Fprintf(out, `%s{"timestamp":%q,"txHash":"%s","decision":"signed","netOutflowLovelace":"5170000","assetMovements":0}`,
			separator, at.Format("2006-01-02T15:04:05.000Z"), cardano.Sum32(fmt.Append(nil, i)))
		separator = ",\n"
	}
	fmt.Fprintln(out, "]")
	return out.Flush()
}

// freshPayment has a new hash each time, since a signer charges a hash only once.
func (b *bench) freshPayment(least amount.Lovelace) harness.Result {
	b.paymentsBuilt++
	args := payment(b.spender)
	args["amount"] = amount.AP3X(least + amount.Lovelace(b.paymentsBuilt)).Decimal()
	return b.sides[0].builder.OK(payTool, args)
}

// signerJob calls a tool of a signer that has the history, until the row ends.
func (h *history) signerJob(tool, want string) func(*side) *job {
	return func(s *side) *job {
		if !s.offered[tool] {
			return nil
		}
		signer, args := s.startSigner(h.home(s)), harness.Args{}
		j := &job{server: signer.Process, end: signer.Process.Kill}
		j.run = func() error { _, err := s.call(signer, tool, args, want); return err }
		switch tool {
		case signTool, decodeTool:
			j.before = func() { args = s.toSigner(s.freshPayment(5 * ap3x)) }
		case pauseTool:
			j.after = func() { harness.Check(s.t, runCommand(s.signerIn(h.home(s), "resume"))) }
		}
		return j
	}
}

// flat is how many times longer a signature may take with ten times the records.
const flat = 1.25

func (b *bench) signGoals(large *history) {
	usual := &history{records: large.records / 10, today: large.today}
	b.timeGoal("Sign with 100,000 log records"+usual.age(), 50, wallOf, usual.signerJob(signTool, signed))
	name := "Sign with 1,000,000 log records" + large.age() + ", against 100,000"
	if ours := b.sides[0]; b.wants(goals, name) {
		result := b.race(goals, [2]*job{usual.signerJob(signTool, signed)(ours), large.signerJob(signTool, signed)(ours)})
		harness.Check(b.t, result[1].failure)
		b.report.addGoal(goal{name: name, unit: "times", atMost: flat, figures: [2]float64{float64(result[1].wall) / float64(result[0].wall)}})
	}
}

func (h *history) age() string {
	if h.today {
		return " from today"
	}
	return ""
}

func (b *bench) signerTools(section string, h *history) {
	for _, c := range []call{
		{tool: "vector_signer_get_address", want: b.spender},
		{tool: decodeTool, want: "ALLOWED"},
		{tool: signTool, want: signed},
		{tool: "vector_signer_get_spend_limits", want: "Per transaction"},
		{tool: "vector_signer_get_activity", want: "signed"},
		{tool: pauseTool, want: "aused"},
	} {
		b.row(section, c.name(), h.signerJob(c.tool, c.want))
	}
}
