package main

import (
	"fmt"
	"maps"
	"regexp"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	ap3x       = amount.PerAP3X
	smallCount = 10
	largeCount = 10_000
)

var (
	shop        = addressOf("shop")
	tokenPolicy = cardano.Sum28([]byte("tokens"))
	didPattern  = regexp.MustCompile(`did:vector:agent:\w+:\w+`)
)

// world is a wallet with something on the chain for every tool to work on. Rows only
// build from it, so it stays as it is until it grows.
type world struct {
	t       harness.T
	chain   harness.Devnet
	builder harness.Builder
	owner   harness.Signer

	// The proposer has a live proposal, the newcomer has locks, and the idler has no stake.
	proposer, newcomer, idler            records.DID
	proposal, proposalLock, critiqueLock string
	message                              string
	riddle                               cardano.Script
	locked                               cardano.OutRef
	agents                               int
}

func newWorld(t harness.T, chain harness.Devnet) *world {
	w := &world{t: t, chain: chain, builder: chain.Builder(), owner: harness.StartSigner(t), riddle: harness.Riddle(t, cardano.PlutusV3)}
	chain.Give(w.owner.Address, 1000*ap3x)
	w.proposer, w.newcomer, w.idler = w.register(), w.register(), w.register()
	lock := w.send(moduleBuild+"proposal_lock", suggestion(w.proposer))
	w.proposal = w.send(moduleBuild+"proposal_spend", harness.Args{"agentDid": w.proposer.Name, "lockTxHash": lock})
	w.proposalLock = w.send(moduleBuild+"proposal_lock", suggestion(w.newcomer))
	w.critiqueLock = w.send(moduleBuild+"critique", w.critique())
	w.message = w.send("vector_build_message_agent", w.inquiry())
	w.locked = chain.Create(cardano.Output{Address: cardano.ScriptAddress(w.riddle.Hash()), Value: cardano.NewValue(5 * ap3x), Datum: cardano.Must[cardano.Hex](unit)})[0].Ref
	w.fill(smallCount, 2)
	w.addAgents(smallCount)
	return w
}

func (w *world) grow() {
	w.fill(largeCount, 2000)
	w.addAgents(largeCount)
	w.copyProposal(1000)
}

func (w *world) send(tool string, args harness.Args) (txHash string) {
	return w.builder.Run(w.owner, tool, args).Get("txHash").String()
}

func (w *world) register() records.DID {
	w.agents++
	return cardano.Must[records.DID](didPattern.FindString(w.builder.Run(w.owner, registerTool, profile()).Text))
}

// own has the wallet pay for a build.
func (w *world) own(parts ...harness.Args) harness.Args {
	args := harness.Args{"changeAddress": w.owner.Address}
	for _, part := range parts {
		maps.Copy(args, part)
	}
	return args
}

// fill brings the wallet to a number of UTxOs, some of which hold a token each.
func (w *world) fill(utxos, tokens int) {
	held := w.builder.OK("vector_get_utxos", harness.Args{"address": w.owner.Address}).Get("total").Int()
	outputs := coins(cardano.Must[cardano.Address](w.owner.Address), utxos-int(held))
	for i := range tokens {
		outputs[i].Value = cardano.NewValue(2*ap3x, cardano.Token{Asset: cardano.Asset{Policy: tokenPolicy, Name: fmt.Sprint("token", i)}, Quantity: 1000})
	}
	w.chain.Create(outputs...)
}

// coins are outputs of 20 AP3X and a little more.
func coins(address cardano.Address, count int) []cardano.Output {
	outputs := make([]cardano.Output, count)
	for i := range outputs {
		outputs[i] = cardano.Output{Address: address, Value: cardano.NewValue(20*ap3x + amount.Lovelace(i)*1000)}
	}
	return outputs
}

// addAgents brings the registry to a total.
func (w *world) addAgents(total int) {
	var outputs []cardano.Output
	for ; w.agents < total; w.agents++ {
		name := fmt.Sprint("Agent ", w.agents)
		did := records.NewDID(w.idler.Policy, cardano.OutRef{TxHash: cardano.Sum32([]byte(name))})
		outputs = append(outputs, cardano.Output{
			Address: cardano.ScriptAddress(did.Policy),
			Value:   cardano.NewValue(records.AgentDeposit, cardano.Token{Asset: did.Asset(), Quantity: 1}),
			Datum: records.Encode(records.Agent{
				Owner: records.Key(cardano.Sum28([]byte(name))), Name: name, Description: "Answers questions about the weather.",
				Capabilities: []string{"weather", "forecasts"}, Framework: "custom", Endpoint: "https://agent.example", RegisteredAt: 1_750_000_000_000,
			}),
		})
	}
	w.chain.Create(outputs...)
}

// copyProposal adds strangers' proposals that are like the wallet's.
func (w *world) copyProposal(count int) {
	original := w.chain.Query("queryLedgerState/utxo", harness.Args{
		"outputReferences": []harness.Args{{"transaction": harness.Args{"id": w.proposal}, "index": 0}},
	}).Get("0")
	proposal, err := records.Decode[records.Proposal](cardano.Must[cardano.Hex](original.Get("datum").String()))
	harness.Check(w.t, err)
	policy := cardano.Must[cardano.Hash28](original.Get(`value.@keys.#(!="ada")`).String())
	outputs := make([]cardano.Output, count)
	for i := range outputs {
		proposal.Agent = cardano.Sum32(fmt.Append(nil, "proposer", i))
		proposal.Owner = records.Key(cardano.Sum28(proposal.Agent[:]))
		token := cardano.Asset{Policy: policy, Name: records.ProposalToken(cardano.OutRef{TxHash: proposal.Agent})}
		outputs[i] = cardano.Output{
			Address: cardano.Must[cardano.Address](original.Get("address").String()),
			Value:   cardano.NewValue(proposal.Stake+2*ap3x, cardano.Token{Asset: token, Quantity: 1}), Datum: records.Encode(proposal),
		}
	}
	w.chain.Create(outputs...)
}

func addressOf(name string) cardano.Address {
	return cardano.EnterpriseAddress(cardano.Sum28([]byte(name)))
}
