package main

import (
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/records"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
)

const (
	capability  = "demo.echo.v1"
	marketBuild = "vector_build_marketplace_"
	marketRead  = "vector_marketplace_"
	// largeMarket is a number of adverts, and of escrows.
	largeMarket = 2000
)

// hireRows have a real supplier answer each job.
func (b *bench) hireRows(tools, commands string) {
	const hireTool, answer = "vector_hire", "HELLO."
	supplier := b.chain.Supplier(harness.Shout)
	defer func() { supplier.Kill() }()
	if tools == smallTools {
		b.wholeJob("Hire, for a result of 6 characters", cost{1, 150, 800 + len(answer)}, func(c *conversation) {
			more := harness.Job("translation-1042", greeting)
			delete(more, "prompt")
			c.ask(c.courier.Client, hireTool, harness.Args{"prompt": greeting}, more, answer)
		})
	}
	b.ourRow(tools, "`hire`", changing(b.courier, hireTool, answer, func() harness.Args { return harness.Job(b.newKey(), greeting) }))
	b.command(commands, "vector-builder jobs --all", func(*side) *exec.Cmd { return b.ownerCommand("jobs", "--all") })
	b.ourRow(commands, "`vector-builder serve-jobs`, until it listens", func(*side) *job {
		return &job{before: func() { supplier.Kill() }, run: func() error { supplier.Restart(); return nil }}
	})

	buyer := newAccount(b.t, b.chain, b.chain.Builder())
	advert := buyer.builder.OK(marketRead+"list_adverts", harness.Args{"supplier": supplier.Signer.Address}).Get("adverts.0.advert_ref").Str
	post := func() harness.Args {
		ref := buyer.run(marketBuild+"post_escrow", harness.Args{"advert_ref": advert, "payload": greeting}).Get("escrow_ref").Str
		return harness.Args{"escrow_ref": ref, "buyerAddress": buyer.owner.Address, "payload": greeting}
	}
	supplier.Restart("--concurrency", "256") // so that no job waits for the one before
	posted := post()
	result := call{marketRead + "get_job", "", with(posted, harness.Args{"job_id": buyer.builder.OK(marketRead+"send_job", posted).Get("job_id").Str}), answer}
	delete(result.args, "payload")
	for buyer.builder.OK(result.tool, result.args).Get("status").Str == "pending" {
		time.Sleep(10 * time.Millisecond)
	}
	if b.builderTools(tools, []call{result}); tools == smallTools {
		b.otherTransports([]call{result})
	}
	b.ourRow(tools, "`marketplace_send_job`", changing(buyer.builder, marketRead+"send_job", "accepted", post))
}

// crowdMarket gives each of the account's agents an advert, and a stranger's escrow.
// Only a real transaction shows who posted an advert, so those are paid for.
func (a account) crowdMarket(agents []cardano.Hash32) {
	const perTransaction = 50
	contracts, key := a.deployment().Market, keyOf(a.owner.Address)
	a.chain.Give(a.owner.Address, fortune)
	var adverts []harness.Args
	var escrows []cardano.Output
	for i, agent := range agents {
		advert := records.Advert{
			Supplier: key, Agent: agent, Capability: "weather", Model: "forecast", Endpoint: fmt.Sprint(a.chain.URL, "/", i),
			MaxProcessingMS: 3_600_000, Price: 3*ap3x + amount.Lovelace(i), SupplierBond: ap3x, BuyerBond: ap3x,
		}
		escrow := records.Escrow{Buyer: cardano.Sum28(agent[:]), Supplier: key, Agent: agent, Capability: advert.Capability, Payment: advert.Price}
		adverts = append(adverts, harness.Args{"address": contracts.Advert.Address(), "lovelace": 3_000_000, "datum": cardano.Hex(records.Encode(advert))})
		escrows = append(escrows, cardano.Output{Address: contracts.Escrow.Address(), Value: cardano.NewValue(5 * ap3x), Datum: records.Encode(escrow)})
	}
	for outputs := range slices.Chunk(adverts, perTransaction) {
		a.run("vector_build_transaction", harness.Args{"outputs": outputs})
	}
	a.chain.Create(escrows...)
}

// promptHash is that of the greeting, as a buyer wraps it.
var promptHash = receipt.Sum([]byte(`[{"content":"` + greeting + `","role":"user"}]`))

// marketCalls gives the calls on escrows whose deadlines must first pass, and a function
// that sets up the others.
func marketCalls(buyer, seller account) (overdue []call, live func() []call) {
	supplier := seller.newIdentity()
	// The devnet stands in for the supplier's server, and answers at once that it has no status.
	terms := with(supplier, harness.Args{
		"capability_id": capability, "model": "echo", "endpoint_url": seller.chain.URL, "max_output_tokens": 0,
		"max_processing_ms": 3_600_000, "price_lovelace": 2_000_000, "supplier_bond_lovelace": 1_000_000, "buyer_bond_lovelace": 1_000_000,
	})
	advert := harness.Args{"advert_ref": seller.run(marketBuild+"advert_post", terms).Get("advert_ref").Str}
	order, claim := with(advert, harness.Args{"payload": greeting}), with(advert, harness.Args{"prompt_hash": promptHash})
	post := func() (escrow harness.Args, signedReceipt harness.Args) {
		ref := buyer.run(marketBuild+"post_escrow", order).Get("escrow_ref").Str
		unsigned := harness.Args{"receipt": receiptOf(seller.owner.Address, cardano.Must[cardano.OutRef](ref), supplier["did"].(string))}
		signature := seller.owner.OK("vector_signer_sign_receipt", unsigned).Get("signature").Str
		return harness.Args{"escrow_ref": ref}, with(unsigned, harness.Args{"receipt_signature": signature})
	}
	claimed := func() (escrow harness.Args, signedReceipt harness.Args) {
		escrow, signedReceipt = post()
		seller.run(marketBuild+"claim", with(escrow, claim))
		return escrow, signedReceipt
	}
	served := func() (escrow harness.Args, signedReceipt harness.Args) {
		escrow, signedReceipt = claimed()
		seller.run(marketBuild+"submit", with(escrow, signedReceipt))
		return escrow, signedReceipt
	}
	abandoned, _ := post()
	unaccepted, _ := served()
	return []call{
		{marketBuild + "reclaim", "", buyer.own(abandoned), built},
		{marketBuild + "release", "", seller.own(unaccepted), built},
	}, func() []call {
		open, _ := post()
		retired := seller.newIdentity()
		lastAdvert := seller.run(marketBuild+"advert_post", with(terms, retired)).Get("advert_ref").Str
		stranded := buyer.run(marketBuild+"post_escrow", with(order, harness.Args{"advert_ref": lastAdvert})).Get("escrow_ref").Str
		seller.run(identityBuild+"retire", retired)
		working, toSubmit := claimed()
		done, toVerify := served()
		return append(vaultCalls(buyer, order), []call{
			{marketRead + "list_capabilities", "", harness.Args{}, capability},
			{marketRead + "list_suppliers", "", harness.Args{"only_free": false}, capability},
			{marketRead + "list_suppliers", "of one capability", harness.Args{"only_free": false, "capability_id": capability}, capability},
			{marketRead + "get_supplier", "", advert, capability},
			{marketRead + "list_adverts", "", harness.Args{"supplier": seller.owner.Address}, capability},
			{marketRead + "list_escrows", "", harness.Args{"buyer": buyer.owner.Address}, "Submitted"},
			{marketRead + "get_escrow", "", done, "Submitted"},
			{marketRead + "verify_receipt", "", with(done, toVerify, harness.Args{"result": greeting}), "valid"},
			{marketBuild + "advert_post", "", seller.own(terms), built},
			{marketBuild + "advert_update", "", seller.own(advert, harness.Args{"price_lovelace": 3_000_000}), built},
			{marketBuild + "advert_retire", "", seller.own(advert), built},
			{marketBuild + "post_escrow", "", buyer.own(order), built},
			{marketBuild + "claim", "", seller.own(open, claim), built},
			{marketBuild + "submit", "", seller.own(working, toSubmit), built},
			{marketBuild + "accept", "", buyer.own(done), built},
			{marketBuild + "refund_revoked", "", buyer.own(harness.Args{"escrow_ref": stranded}), built},
		}...)
	}
}

func receiptOf(supplier string, escrow cardano.OutRef, did string) receipt.Receipt {
	return receipt.Receipt{PromptHash: promptHash, ResponseHash: receipt.Sum([]byte(greeting)), Model: "echo", Supplier: keyOf(supplier), Escrow: escrow, AgentDID: did}
}

func vaultCalls(owner account, order harness.Args) []call {
	delegation := owner.delegate(owner.newIdentity())
	opening := with(delegation, harness.Args{"amount": 20})
	vault := harness.Args{"vault_ref": owner.run("vector_build_vault_open", opening).Get("vault_ref").Str}
	return []call{
		{"vector_get_delegation", "", delegation, "marketplace"},
		{"vector_check_delegation_use", "", with(delegation, harness.Args{"action": "marketplace.hire", "resource": "any"}), ""},
		{"vector_build_delegation_undelegate", "", owner.own(delegation), built},
		{"vector_get_vault", "", vault, "Live"},
		{"vector_build_vault_open", "", owner.own(opening), built},
		{"vector_build_vault_pay", "", owner.own(vault, order), built},
		{"vector_build_vault_close", "", owner.own(harness.Args{"vault_refs": []any{vault["vault_ref"]}}), built},
	}
}
