package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// history is a signer's log of earlier signatures.
type history struct {
	records int
	today   bool
	// sealed puts our wallet under a passphrase.
	sealed bool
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
	if h.sealed && s.index == 0 && !s.sealed[*home] {
		s.seal(*home, s.mnemonic)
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
	// Left to the kernel, these bytes would be written while a signature waits for the disk.
	return errors.Join(out.Flush(), file.Sync())
}

// freshPayment has a new hash each time, since a signer charges a hash only once.
func (b *bench) freshPayment(least amount.Lovelace) harness.Result {
	args := payment(b.spender)
	args["amount"] = amount.AP3X(least + amount.Lovelace(b.next())).Decimal()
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

func (b *bench) signGoals(variant string, usual, large *history) {
	b.timeGoal("Sign with 100,000 log records"+variant, 50, wallOf, usual.signerJob(signTool, signed))
	b.growthGoal("Sign with 1,000,000 log records"+variant+", against 100,000", flat, func() [2]*job {
		return [2]*job{usual.signerJob(signTool, signed)(b.sides[0]), large.signerJob(signTool, signed)(b.sides[0])}
	})
}

// signBesideTheDisk has signing take turns with the two writes that a signature waits for:
// bbolt syncs a record's pages, then the page that points to them.
func (b *bench) signBesideTheDisk() {
	const name = "Sign with 10 log records"
	if !b.wants(goals, name) {
		return
	}
	file, err := os.Create(filepath.Join(b.t.TempDir(), "sync"))
	harness.Check(b.t, err)
	defer file.Close()
	write := func() error {
		_, err := file.WriteAt(make([]byte, os.Getpagesize()), 0)
		return errors.Join(err, file.Sync())
	}
	sign := (&history{records: smallCount}).signerJob(signTool, signed)(b.sides[0])
	times := b.race(goals, [2]*job{sign, {run: func() error { return errors.Join(write(), write()) }}}).figures(wallOf)
	b.report.addGoal(goal{name: name, unit: "ms", figures: [2]float64{times[0]}})
	b.report.addGoal(goal{name: "The disk's own time for a signature's two syncs", unit: "ms", figures: [2]float64{times[1]}})
}

func (b *bench) statements() {
	for _, c := range []call{
		{"vector_signer_get_public_key", "", nil, "Key hash"},
		{"vector_signer_sign_message", "", harness.Args{"message": greeting}, ""},
		{"vector_signer_sign_attestation", "", harness.Args{"subject": records.Canonical(document), "digest": document, "issued_at": 1_800_000_000_000}, ""},
		{"vector_signer_sign_receipt", "", harness.Args{"receipt": receiptOf(b.spender, cardano.OutRef{}, records.Canonical(document).String())}, ""},
	} {
		b.ourRow(smallTools, c.name(), func(s *side) *job { return c.job(s, s.signer) })
	}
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
