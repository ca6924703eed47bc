package main

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/network"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// account is a funded wallet that sets up what rows work on. Its owner approves anything.
type account struct {
	t       harness.T
	chain   harness.Devnet
	builder harness.Builder
	owner   harness.Signer
}

func newAccount(t harness.T, chain harness.Devnet, builder harness.Builder) account {
	a := account{t, chain, builder, harness.StartSigner(t)}
	chain.Give(a.owner.Address, 1000*ap3x)
	return a
}

// run takes a build into a block. It is signed with the wallet's key and any others named.
func (a account) run(tool string, args harness.Args, otherKeys ...string) harness.Result {
	built := a.builder.OK(tool, a.own(args))
	txHash := built.Get("txHash").Str
	for i, key := range append(otherKeys, "wallet") {
		submit := a.builder.Refused // it keeps the witness, and asks for the rest
		if i == len(otherKeys) {
			submit = a.builder.OK
		}
		submit(submitTool, harness.Args{"txHash": txHash, "witness": a.sign(built, key).Get("witness").Str})
	}
	a.builder.Await(txHash)
	return built
}

func (a account) sign(built harness.Result, key string) harness.Result {
	request := harness.Args{"txCbor": built.Get("txCbor").Str, "key": key}
	if a.owner.Call(signTool, request).Code() == "held" {
		harness.Check(a.t, runCommand(a.owner.Owner("approve", "--yes", built.Get("txHash").Str)))
	}
	return a.owner.OK(signTool, request)
}

func (a account) send(tool string, args harness.Args) (txHash string) {
	return a.run(tool, args).Get("txHash").Str
}

// own has the wallet pay for a build.
func (a account) own(parts ...harness.Args) harness.Args {
	return with(harness.Args{"changeAddress": a.owner.Address}, parts...)
}

func with(args harness.Args, more ...harness.Args) harness.Args {
	args = maps.Clone(args)
	for _, part := range more {
		maps.Copy(args, part)
	}
	return args
}

func (a account) publicKey(name string) string {
	return a.owner.OK("vector_signer_get_public_key", harness.Args{"key": name}).Get("publicKey").Str
}

// recordIn reads a transaction's first output, which holds a record and its token.
func (a account) recordIn(txHash string) (_ cardano.Address, policy cardano.Hash28, datum cardano.Hex) {
	output := a.chain.Query("queryLedgerState/utxo", harness.Args{
		"outputReferences": []harness.Args{{"transaction": harness.Args{"id": txHash}, "index": 0}},
	}).Get("0")
	return cardano.Must[cardano.Address](output.Get("address").Str), cardano.Must[cardano.Hash28](output.Get(`value.@keys.#(!="ada")`).Str),
		cardano.Must[cardano.Hex](output.Get("datum").Str)
}

// fill brings the wallet to a number of UTxOs, some of which hold a token each.
func (a account) fill(utxos, tokens int) {
	held := a.builder.OK("vector_get_utxos", harness.Args{"address": a.owner.Address}).Get("total").Int()
	outputs := coins(a.owner.Address, utxos-int(held))
	for i := range tokens {
		outputs[i].Value = cardano.NewValue(2*ap3x, cardano.Token{Asset: cardano.Asset{Policy: tokenPolicy, Name: fmt.Sprint("token", i)}, Quantity: 1000})
	}
	// Each output is a transaction, and no real block holds thousands.
	for block := range slices.Chunk(outputs, 100) {
		a.chain.Create(block...)
	}
}

// coins are outputs of 20 AP3X and a little more.
func coins(address string, count int) []cardano.Output {
	outputs, holder := make([]cardano.Output, count), cardano.Must[cardano.Address](address)
	for i := range outputs {
		outputs[i] = cardano.Output{Address: holder, Value: cardano.NewValue(20*ap3x + amount.Lovelace(i)*1000)}
	}
	return outputs
}

// deployment has the contracts that the chain runs.
func (a account) deployment() network.Deployment {
	start, err := time.Parse(time.RFC3339, a.chain.Query("queryNetwork/startTime", nil).Str)
	harness.Check(a.t, err)
	found, _ := network.ByStart(start)
	return found.Deployment
}
