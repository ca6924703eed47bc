// Bench times the real programs through MCP against a devnet, and prints Markdown.
// Given another builder and signer, it times them in turn with ours. It reads CPU time
// and memory from /proc, so it needs Linux. docs/performance.md gives the method.
package main

import (
	"flag"
	"log"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

type bench struct {
	t     harness.T
	only  *regexp.Regexp
	pace  time.Duration
	chain harness.Devnet
	gauge *tripGauge
	// sides has ours first.
	sides []*side
	// mnemonic and spender are the wallet that every side's signer holds.
	mnemonic, spender string
	paymentsBuilt     int
	report            report
}

func main() {
	builder := flag.String("builder", "", "`command` of another builder, which serves HTTP and logs url=<its /mcp URL>")
	signer := flag.String("signer", "", "`command` of another signer, which serves stdio")
	only := flag.String("run", "", "measure only the rows whose \"section/row\" matches this `regexp`")
	pace := flag.Duration("time", 500*time.Millisecond, "how long to time a row; a goal's row gets eight times this")
	flag.Parse()
	log.SetFlags(0)
	filter, err := regexp.Compile("(?i)" + *only)
	if err != nil {
		log.Fatalf("-run: %v", err)
	}
	if (*builder == "") != (*signer == "") {
		log.Fatal("give both -builder and -signer, or neither")
	}
	harness.Main(func(t harness.T) {
		b := &bench{t: t, only: filter, pace: *pace, mnemonic: harness.NewMnemonic(t), report: newReport(t)}
		// Some builders ask Koios for more at once than the public ones take.
		b.chain = harness.StartChain(t, "0", "--koios-max-body", "1048576")
		b.gauge = startTripGauge(t, b.chain.URL)
		b.addSide([]string{harness.Binary(t, "vector-builder")}, []string{harness.Binary(t, "vector-signer")})
		if *builder != "" {
			b.addSide(strings.Fields(*builder), strings.Fields(*signer))
		}
		b.run()
		b.report.write(os.Stdout)
		if *only == "" {
			b.checkEveryToolIsTimed()
		}
	})
}

// run goes from small to large, since the chain only grows.
func (b *bench) run() {
	b.startUp()
	b.spender = b.sides[0].signer.OK("vector_signer_get_address", nil).Get("address").String()
	b.chain.Give(b.spender, 1_000_000*ap3x)
	w := newWorld(b.t, b.chain)
	b.whatTheModelReads()
	b.tripGoals(w)
	b.payments(w)
	b.builderTools(smallTools, w)
	b.toolsThatWrite(smallTools)
	b.otherTransports(smallTools, w)

	w.addAgents(1000)
	b.search()
	w.grow()
	b.builderTools(largeTools, w)

	small, large := &history{records: smallCount, today: true}, &history{records: 1_000_000, today: true}
	b.signGoals(&history{records: large.records})
	b.signGoals(large)
	b.signerTools(smallTools, small)
	b.signerTools(largeTools, large)
	b.logCommands(smallCommands, small)
	b.otherCommands(smallCommands)
	b.logCommands(largeCommands, large)
}

func (b *bench) wants(section, name string) bool { return b.only.MatchString(section + "/" + name) }

func (b *bench) checkEveryToolIsTimed() {
	for _, tool := range append(b.sides[0].builder.Tools(), b.sides[0].signer.Tools()...) {
		if !b.sides[0].called[tool.Name] {
			b.t.Fatalf("no row times %s", tool.Name)
		}
	}
}
