// Demo starts both real programs with a throwaway key and a local devnet, and
// does what an agent would, through MCP. It leaves nothing behind.
package main

import (
	"encoding/json/v2"
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

func main() { harness.Main(run) }

type demo struct {
	t       harness.T
	builder harness.Builder
	signer  harness.Signer
	steps   int
}

func run(t harness.T) {
	d := &demo{t: t}
	d.step("Start a devnet, and a builder with a signer that has a throwaway key")
	chain := harness.StartChain(t, "250ms")
	d.signer = harness.StartSigner(t)
	d.builder = d.signer.Courier(append(harness.Upstreams(chain.URL), "VECTOR_TOOLSETS=default"))
	wallet, shop := d.signer.Address, cardano.EnterpriseAddress(cardano.Sum28([]byte("the demo's shop"))).String()
	chain.Give(wallet, 1000*amount.PerAP3X)
	show("wallet", "%s", wallet)
	show("balance", "%s", d.balance(wallet))

	d.step("Pay a shop 25 AP3X, in one call")
	invoice := harness.Args{"to": shop, "amount": 25, "idempotencyKey": "invoice-1042"}
	d.call("vector_pay", invoice, "confirmed")

	d.step("Make the same call again, as an agent that lost its place would")
	d.call("vector_pay", invoice, "confirmed")
	show("shop", "%s", d.balance(shop))

	d.step("Try to pay 400 AP3X, which is over the signer's limit")
	large := harness.Args{"to": shop, "amount": 400, "idempotencyKey": "invoice-1043"}
	held := d.call("vector_pay", large, "held")

	d.step("The owner approves, and the same call finishes it")
	if output, err := d.signer.Owner("approve", "--yes", held.Get("txHash").String()).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	d.call("vector_pay", large, "confirmed")
	show("shop", "%s", d.balance(shop))

	d.step("Register an agent, and find it")
	built := d.builder.OK("vector_build_register_agent", harness.Args{
		"name": "Demo agent", "description": "Pays invoices.", "capabilities": []string{"payments"}, "framework": "claude-code", "endpoint": "",
	})
	show("built", "%s", built.Get("summary"))
	d.call("vector_execute", harness.Args{"txHash": built.Get("txHash").String()[:16]}, "confirmed")
	found := d.builder.OK("vector_discover_agents", harness.Args{"capability": "payments"})
	if found.Get("total").Int() != 1 {
		t.Fatalf("%s", found.Text)
	}
	show("found", "%s, %s", found.Get("agents.0.name"), found.Get("agents.0.did"))

	d.step("Start a supplier with a wallet of its own: serve-jobs --exec '" + harness.Shout + "' --price 2")
	supplier := chain.Supplier(harness.Shout)
	show("serving", "%s at %s", harness.Capability, supplier.URL)

	d.step("Hire it, in one call")
	hired := d.call("vector_hire", harness.Job("greeting-1", "hello, marketplace"), "done")
	if hired.Get("receipt").Str != "valid" {
		t.Fatalf("the receipt should be valid")
	}
	show("balance", "%s", d.balance(wallet))
	fmt.Println("\nDone. The chain, the keys and the logs are now deleted.")
}

// call shows what the agent types and reads.
func (d *demo) call(tool string, args harness.Args, status string) harness.Result {
	typed, err := json.Marshal(args, json.Deterministic(true))
	harness.Check(d.t, err)
	fmt.Printf("   > %s %s\n", tool, typed)
	answer := d.builder.OK(tool, args)
	fmt.Println("   " + strings.ReplaceAll(strings.TrimSpace(answer.Text), "\n", "\n   "))
	if answer.Get("status").String() != status {
		d.t.Fatalf("it should be %s", status)
	}
	return answer
}

func (d *demo) balance(address string) amount.Lovelace {
	return amount.Lovelace(d.builder.Balance(address))
}

func (d *demo) step(title string) {
	d.steps++
	fmt.Printf("\n%d. %s\n", d.steps, title)
}

func show(label, format string, args ...any) {
	fmt.Printf("   %-8s %s\n", label, fmt.Sprintf(format, args...))
}
