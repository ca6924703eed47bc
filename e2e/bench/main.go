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
	// agent has a sealed wallet of its own, which its courier pays from.
	agent   harness.Signer
	courier harness.Builder
	// sealed has the homes whose wallet is under a passphrase.
	sealed               map[string]bool
	serial, longestBuild int
	report               report
}

func main() {
	builder := flag.String("builder", "", "`command` of another builder, which serves HTTP and logs url=<its /mcp URL>")
	signer := flag.String("signer", "", "`command` of another signer, which serves stdio")
	scripts := flag.String("identity-scripts", "", "`folder` of mainnet's validators, for identities and the marketplace; stand-ins if absent")
	only := flag.String("run", "", "measure only the rows whose \"section/row\" matches this `regexp`")
	pace := flag.Duration("time", 100*time.Millisecond, "how long to time a row; a goal's row gets twenty times this")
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
		b := &bench{t: t, only: filter, pace: *pace, mnemonic: harness.NewMnemonic(t), sealed: map[string]bool{}, report: newReport(t, *scripts)}
		defer b.report.write(os.Stdout) // a row that fails does not lose those before it
		b.startChain()
		if *builder != "" {
			b.addSide(strings.Fields(*builder), strings.Fields(*signer))
		}
		b.walletRows()
		b.signerRows()
		b.sweepRow(smallCommands, smallCount)
		b.sweepRow(largeCommands, largeCount)
		// Testnet, whose contracts the other side uses, has no identities or marketplace.
		harness.Check(t, os.Setenv("VECTOR_SCRIPTS_DIR", *scripts))
		firstRegistry := b.sides[0]
		b.startChain()
		b.identityRows(firstRegistry)
		const ofExecute = 200
		b.report.addGoal(goal{name: longestBuild, atMost: float64(anyBuild.read - ofExecute), figures: [2]float64{float64(b.longestBuild)}})
		b.tripGoal("a payment's build", "build_send_apex", 1)
		b.tripGoal("the worst build", "build_", 2)
		b.waitingRows()
		if *only == "" {
			b.report.listUntimed(append(b.courier.Tools(), b.agent.Tools()...))
		}
	})
}

// startChain begins on a new devnet, with our side alone.
func (b *bench) startChain() {
	// Some builders ask Koios for more at once than the public ones take.
	b.chain = harness.StartChain(b.t, "0", "--koios-max-body", "1048576")
	b.gauge, b.sides = startTripGauge(b.t, b.chain.URL), nil
	b.addSide([]string{harness.Binary(b.t, "vector-builder")}, []string{harness.Binary(b.t, "vector-signer")})
	b.spender = b.sides[0].signer.OK("vector_signer_get_address", nil).Get("address").String()
	b.agent = b.seal(b.t.TempDir(), harness.NewMnemonic(b.t))
	b.courier = b.agent.Courier(harness.Upstreams(b.chain.URL))
	b.chain.Give(b.spender, fortune)
	b.chain.Give(b.agent.Address, fortune)
}

// walletRows go from small to large, since the chain only grows.
func (b *bench) walletRows() {
	b.startUp()
	b.wholeJobs()
	w := newWorld(b.t, b.chain)
	b.payments(w)
	b.builderTools(smallTools, w.calls())
	b.otherTransports(w.calls())
	b.toolsThatWrite()
	b.otherCommands()
	b.courierRows(smallTools, smallCommands)

	w.addAgents(1000)
	b.search()
	w.grow()
	b.builderTools(largeTools, w.calls())
	b.chain.Create(coins(b.agent.Address, largeCount)...)
	b.courierRows(largeTools, largeCommands)
}

func (b *bench) signerRows() {
	small, usual, large := &history{records: smallCount, today: true}, &history{records: 100_000, today: true}, &history{records: 1_000_000, today: true}
	b.signBesideTheDisk()
	b.signGoals("", &history{records: usual.records}, &history{records: large.records})
	b.signGoals(" from today", usual, large)
	b.signerTools(smallTools, small)
	b.statements()
	b.signerTools(largeTools, large)
	b.logCommands(smallCommands, small)
	b.logCommands(largeCommands, large)
	b.importCommand(usual)
	usual.sealed, large.sealed = true, true
	b.signGoals(" from today, sealed", usual, large)
	b.sealedCommands(smallCommands, small)
	b.sealedCommands(largeCommands, large)
}

func (b *bench) wants(section, name string) bool { return b.only.MatchString(section + "/" + name) }

// next gives a new number each time, to make a payment or a key differ from all before.
func (b *bench) next() int {
	b.serial++
	return b.serial
}
