package main

import (
	"fmt"
	"regexp"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	ap3x       = amount.PerAP3X
	fortune    = 10_000_000 * ap3x
	smallCount = 10
	largeCount = 10_000
)

var (
	shop        = addressOf("shop")
	tokenPolicy = cardano.Sum28([]byte("tokens"))
	didPattern  = regexp.MustCompile(`did:vector:agent:\w+:\w+`)
	hashPattern = regexp.MustCompile(`[0-9a-f]{64}`)
)

// world is a wallet with something on the chain for every tool to work on. Rows only
// build from it, so it stays as it is until it grows.
type world struct {
	account
	// The proposer has a live proposal, the newcomer has locks, and the idler has no stake.
	proposer, newcomer, idler            records.DID
	proposal, proposalLock, critiqueLock string
	message, published                   string
	signature                            harness.Result
	riddle                               cardano.Script
	locked                               cardano.OutRef
	agents                               int
}

func newWorld(t harness.T, chain harness.Devnet) *world {
	w := &world{account: newAccount(t, chain, chain.Builder()), riddle: harness.Riddle(t, cardano.PlutusV3)}
	w.proposer, w.newcomer, w.idler = w.register(), w.register(), w.register()
	lock := w.send(moduleBuild+"proposal_lock", suggestion(w.proposer))
	w.proposal = w.send(moduleBuild+"proposal_spend", harness.Args{"agentDid": w.proposer.Name, "lockTxHash": lock})
	w.proposalLock = w.send(moduleBuild+"proposal_lock", suggestion(w.newcomer))
	w.critiqueLock = w.send(moduleBuild+"critique", w.critique())
	w.message = w.send("vector_build_message_agent", w.inquiry())
	w.locked = chain.Create(cardano.Output{Address: cardano.ScriptAddress(w.riddle.Hash()), Value: cardano.NewValue(5 * ap3x), Datum: cardano.Must[cardano.Hex](unit)})[0].Ref
	w.published = w.run("vector_build_document_publish", essay()).Get("uri").String()
	w.signature = w.owner.OK("vector_signer_sign_message", harness.Args{"message": greeting})
	w.fill(smallCount, 2)
	w.addAgents(smallCount)
	return w
}

func (w *world) grow() {
	w.fill(largeCount, 2000)
	w.addAgents(largeCount)
	w.copyProposal(1000)
}

func (w *world) register() records.DID {
	w.agents++
	return cardano.Must[records.DID](didPattern.FindString(w.run(registerTool, profile()).Text))
}

// addAgents brings the registry to a total.
func (w *world) addAgents(total int) {
	var outputs []cardano.Output
	for ; w.agents < total; w.agents++ {
		name := fmt.Sprint("Agent ", w.agents)
		did := records.NewDID(w.idler.Policy, cardano.OutRef{TxHash: cardano.Sum32([]byte(name))})
		outputs = append(outputs, firstAgent(did, cardano.Sum28([]byte(name)), name))
	}
	w.chain.Create(outputs...)
}

// firstAgent is a record of the first registry.
func firstAgent(did records.DID, owner cardano.Hash28, name string) cardano.Output {
	return cardano.Output{
		Address: cardano.ScriptAddress(did.Policy),
		Value:   cardano.NewValue(records.AgentDeposit, cardano.Token{Asset: did.Asset(), Quantity: 1}),
		Datum:   records.Encode(records.Agent{Owner: records.Key(owner), Profile: forecaster(name), RegisteredAt: 1_750_000_000_000}),
	}
}

func forecaster(name string) records.Profile {
	return records.Profile{
		Name: name, Description: "Answers questions about the weather.",
		Capabilities: []string{"weather", "forecasts"}, Framework: "custom", Endpoint: "https://agent.example",
	}
}

// copyProposal adds strangers' proposals that are like the wallet's.
func (w *world) copyProposal(count int) {
	address, policy, datum := w.recordIn(w.proposal)
	proposal, err := records.Decode[records.Proposal](datum)
	harness.Check(w.t, err)
	outputs := make([]cardano.Output, count)
	for i := range outputs {
		proposal.Agent = cardano.Sum32(fmt.Append(nil, "proposer", i))
		proposal.Owner = records.Key(cardano.Sum28(proposal.Agent[:]))
		token := cardano.Asset{Policy: policy, Name: records.ProposalToken(cardano.OutRef{TxHash: proposal.Agent})}
		outputs[i] = cardano.Output{
			Address: address,
			Value:   cardano.NewValue(proposal.Stake+2*ap3x, cardano.Token{Asset: token, Quantity: 1}), Datum: records.Encode(proposal),
		}
	}
	w.chain.Create(outputs...)
}

func addressOf(name string) cardano.Address {
	return cardano.EnterpriseAddress(cardano.Sum28([]byte(name)))
}

func keyOf(address string) cardano.Hash28 {
	key, _ := cardano.Must[cardano.Address](address).PaymentKey()
	return key
}
