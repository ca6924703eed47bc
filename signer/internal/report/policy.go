package report

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/preview"
)

// PolicyChange shows the lines that differ between two policies, and then the limits that
// the second comes to. An agent may have written the file, so its text is cleaned.
func PolicyChange(current, next audit.Accepted) string {
	var b strings.Builder
	number := 0
	for line := range bytes.Lines(diff.Diff("in force", policyLines(current), "new", policyLines(next))) {
		switch number++; {
		case number <= 3: // the heading
		case line[0] == '@':
			b.WriteString("  ...\n")
		default:
			fmt.Fprintf(&b, "%c %s\n", line[0], preview.Line(string(line[1:]), len(line)))
		}
	}
	if p, err := policy.FromText(config.Config{PerTx: next.PerTx, Daily: next.Daily}, next.File, next.Text); err == nil {
		fmt.Fprintf(&b, "That is %s per transaction, and %s in any 24 hours.", p.PerTx, p.Daily)
	}
	return b.String()
}

func policyLines(a audit.Accepted) (text []byte) {
	variable := func(name string, limit *amount.Lovelace) {
		if limit != nil {
			text = fmt.Appendf(text, "%s: %s\n", name, *limit)
		}
	}
	variable(config.EnvPerTx, a.PerTx)
	variable(config.EnvDaily, a.Daily)
	text = fmt.Appendf(text, "network: %s\nfile: %s\n", cmp.Or(a.Network, "not named"), cmp.Or(a.File, "none"))
	for line := range strings.Lines(a.Text) {
		text = append(append(text, strings.TrimRight(line, "\r\n")...), '\n')
	}
	return text
}
