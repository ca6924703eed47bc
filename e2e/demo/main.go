// Demo starts both real programs with a throwaway key and an embedded devnet, and
// does what an agent would, through MCP. It leaves nothing behind.
package main

import (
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
	d.step("Start the builder on its own devnet, and the signer with a throwaway key")
	d.builder, d.signer = harness.StartBuilder(t), harness.StartSigner(t)
	wallet, shop := d.signer.Address, cardano.EnterpriseAddress(cardano.Sum28([]byte("the demo's shop"))).String()
	show("builder", "%s, %d tools", d.builder.Process.URL, len(d.builder.Tools()))
	show("signer", "stdio, %d tools", len(d.signer.Tools()))
	show("wallet", "%s", wallet)

	d.step("Fund the wallet")
	d.builder.Fund(wallet, "1000")
	show("balance", "%s", d.balance(wallet))

	d.step("Pay a shop 25 AP3X")
	payment := harness.Args{"changeAddress": wallet, "recipientAddress": shop, "amount": "25"}
	d.carry(d.builder.OK("vector_build_send_apex", payment))
	show("wallet", "%s", d.balance(wallet))
	show("shop", "%s", d.balance(shop))

	d.step("Try to pay 400 AP3X, which is over the signer's limit")
	payment["amount"] = "400"
	refusal := d.signer.Refused("vector_signer_sign", harness.HandOff(d.builder.OK("vector_build_send_apex", payment)))
	fmt.Println("   " + strings.ReplaceAll(strings.TrimSpace(refusal.Text), "\n", "\n   "))
	show("wallet", "%s", d.balance(wallet))

	d.step("Register an agent, and find it")
	d.carry(d.builder.OK("vector_build_register_agent", harness.Args{
		"changeAddress": wallet, "name": "Demo agent", "description": "Pays invoices.",
		"capabilities": []string{"payments"}, "framework": "claude-code", "endpoint": "",
	}))
	found := d.builder.OK("vector_discover_agents", harness.Args{"capability": "payments"})
	if found.Get("total").Int() != 1 {
		t.Fatalf("%s", found.Text)
	}
	show("found", "%s, %s", found.Get("agents.0.name"), found.Get("agents.0.did"))
	show("wallet", "%s", d.balance(wallet))
	fmt.Println("\nDone. The chain, the key and the log are now deleted.")
}

// carry takes a build into a block.
func (d *demo) carry(built harness.Result) {
	hash := built.Get("txHash").String()
	show("build", "%s Fee: %s", built.Get("summary"), amount.Lovelace(built.Get("fee").Uint()))
	signed := d.signer.OK("vector_signer_sign", harness.HandOff(built))
	show("sign", "within the limits; %s charged", amount.Lovelace(signed.Get("outflowLovelace").Uint()))
	d.builder.OK("vector_submit_transaction", harness.Args{"txHash": hash, "witness": signed.Get("witness").String()})
	show("submit", "%s", hash)
	d.builder.Await(hash)
	show("await", "confirmed")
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
