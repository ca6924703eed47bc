package improvement_test

import (
	"encoding/json/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/improvement"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

const (
	ap3x = amount.PerAP3X
	day  = 24 * time.Hour
)

type args = testbed.Args

// world is the module's tools on a devnet.
type world struct {
	*testbed.Chain
	network.Deployment
	testbed.Caller
	// isSecond makes agents in the identity registry, and so stakes in its module.
	isSecond bool
}

func newWorld(t testing.TB, c *testbed.Chain, settings config.Module) *world {
	t.Helper()
	deployment, err := c.Kit.Deployment(t.Context())
	require.NoError(t, err)
	scripts := validators.NewSource(c.Client, "")
	tools := improvement.Tools(c.Kit, identity.NewDirectory(c.Kit, scripts), scripts, settings)
	return &world{Chain: c, Deployment: deployment, Caller: testbed.Caller{T: t, Tools: tools}}
}

func start(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	return newWorld(t, testbed.Start(t), config.Module{})
}

// second turns to the module on the identity registry, which testnet's validators lack.
func (w *world) second() *world {
	if w.Module.ProposalSpend.IsZero() {
		skiptest.Because(w.T, "VECTOR_SCRIPTS_DIR holds only the first generation")
	}
	w.isSecond = true
	return w
}

func inBothGenerations(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	t.Run("first", func(t *testing.T) { test(t, start(t)) })
	t.Run("second", func(t *testing.T) { test(t, start(t).second()) })
}

// result has the fields that tests read, of any of the tools.
type result struct {
	Text     string          `json:"-"`
	CBOR     cardano.Hex     `json:"txCbor"`
	TxHash   cardano.Hash32  `json:"txHash"`
	Fee      amount.Lovelace `json:"fee"`
	Kind     string          `json:"kind"`
	Returned amount.Lovelace `json:"returned"`
	Then     *kit.FollowUp   `json:"then"`
	Total    int             `json:"total"`
	Next     int             `json:"nextOffset"`
	Locks    int             `json:"unsubmittedLocks"`
	Items    []struct {
		UTxO           cardano.OutRef  `json:"utxo"`
		Deployment     string          `json:"deployment"`
		State          string          `json:"state"`
		Stake          amount.Lovelace `json:"stake"`
		SubmittedAt    time.Time       `json:"submittedAt"`
		ProposalStatus string          `json:"proposalStatus"`
		ProposalNow    cardano.OutRef  `json:"proposalNow"`
	} `json:"items"`
	size int
}

func (r result) ref() cardano.OutRef { return cardano.OutRef{TxHash: r.TxHash} }

// ok is OK with its result decoded.
func (w *world) ok(suffix string, arguments args) result {
	w.T.Helper()
	answer := w.OK(suffix, arguments)
	r := result{Text: answer.Text, size: len(answer.Raw)}
	require.NoError(w.T, json.Unmarshal([]byte(answer.Raw), &r))
	return r
}

func (w *world) now() records.Timestamp {
	w.T.Helper()
	env, err := w.Kit.Env(w.T.Context())
	require.NoError(w.T, err)
	return records.At(env.Now())
}

func (w *world) at(script cardano.Hash28) []cardano.UTxO {
	w.T.Helper()
	utxos, err := w.Client.UTxOsAt(w.T.Context(), cardano.ScriptAddress(script))
	require.NoError(w.T, err)
	return utxos
}

func output(script cardano.Hash28, coin amount.Lovelace, datum []byte, tokens ...cardano.Asset) cardano.Output {
	out := cardano.Output{Address: cardano.ScriptAddress(script), Value: cardano.Value{Coin: coin}, Datum: datum}
	for _, token := range tokens {
		out.Value.Tokens = append(out.Value.Tokens, cardano.Token{Asset: token, Quantity: 1})
	}
	return out
}

// plant puts a record on the chain as a stranger or another builder might have.
func (w *world) plant(script cardano.Hash28, coin amount.Lovelace, datum []byte, tokens ...cardano.Asset) cardano.OutRef {
	w.T.Helper()
	return w.Create(output(script, coin, datum, tokens...))[0].Ref
}

func (w *world) proposalToken(name string) cardano.Asset {
	return cardano.Asset{Policy: w.ProposalMint, Name: records.ProposalPrefix + name}
}

func (w *world) datum(author records.Author) records.Proposal {
	return records.Proposal{
		Author: author, Subject: records.Subject{Type: records.GeneralSuggestion}, URI: "ipfs://planted",
		Stake: 25 * ap3x, SubmittedAt: w.now(), ReviewWindow: (7 * day).Milliseconds(),
	}
}

// crowd plants proposals, and an endorsement of each.
func (w *world) crowd(count int) {
	datum := w.datum(records.Author{})
	var proposals, endorsements []cardano.Output
	for i := range count {
		datum.SubmittedAt--
		proposals = append(proposals, output(w.ProposalSpend, 25*ap3x, records.Encode(datum), w.proposalToken(strconv.Itoa(i))))
	}
	for _, proposal := range w.Create(proposals...) {
		endorsement := records.Endorsement{Proposal: proposal.Ref, Stake: 10 * ap3x, CreatedAt: datum.SubmittedAt}
		endorsements = append(endorsements, output(w.EndorsementSpend, 10*ap3x, records.Encode(endorsement)))
	}
	w.Create(endorsements...)
}

// agent is a funded wallet with a registered agent.
type agent struct {
	testbed.Wallet
	records.Author
	w *world
}

func (w *world) agent(name string) agent { return w.agentWith(name, 1000*ap3x) }

func (w *world) agentWith(name string, coin amount.Lovelace) agent {
	if w.isSecond {
		return w.identity(name, coin, func(*records.Identity) {})
	}
	wallet := testbed.NewWallet(name)
	did := records.DID{Policy: w.Registry, Name: cardano.Sum32([]byte(name))}
	owner := records.Key(wallet.KeyHash)
	w.plant(w.Registry, records.AgentDeposit, records.Encode(records.Agent{Owner: owner, Name: name}), did.Asset())
	w.Give(wallet.Address, coin)
	return agent{wallet, records.Author{Agent: did.Name, Owner: owner}, w}
}

// identity makes an agent in the identity registry, with a record that edit has changed.
func (w *world) identity(name string, coin amount.Lovelace, edit func(*records.Identity)) agent {
	wallet := testbed.NewWallet(name)
	record := wallet.Identity(name)
	edit(&record)
	w.Give(wallet.Address, coin)
	return agent{wallet, records.Author{Agent: w.PutIdentity(record), Owner: records.Key(wallet.KeyHash)}, w}
}

func (a agent) args(more args) args {
	return args{"changeAddress": a.Address, "agentDid": a.Agent}.With(more)
}

func document(text string) cardano.Hash32 { return cardano.Sum32([]byte(text)) }

func (a agent) proposal(more args) args {
	return a.args(args{"proposalType": "GeneralSuggestion", "stakeApex": 25, "proposalHash": document("first"), "storageUri": "ipfs://first"}).With(more)
}

func (a agent) critique(of cardano.OutRef, more args) args {
	return a.args(args{"proposalTxHash": of.TxHash, "critiqueType": "Opposing", "stakeApex": 5, "critiqueHash": document("no"), "storageUri": "ipfs://no"}).With(more)
}

func (a agent) endorsement(of cardano.OutRef) args {
	return a.args(args{"proposalTxHash": of.TxHash, "stakeApex": 10})
}

func (a agent) amendment(of cardano.OutRef, text string) args {
	return a.args(args{"proposalTxHash": of.TxHash, "proposalHash": document(text), "storageUri": "ipfs://" + text})
}

func (a agent) withdrawal(of cardano.OutRef) args {
	return args{"changeAddress": a.Address, "utxoRef": args{"txHash": of.TxHash, "outputIndex": of.Index}}
}

func (a agent) lock(ref cardano.OutRef) args { return a.args(args{"lockTxHash": ref.TxHash}) }

// run builds, signs and submits.
func (a agent) run(suffix string, arguments args) result {
	t := a.w.T
	t.Helper()
	built := a.w.ok(suffix, arguments)
	signed, err := tx.Decode(a.Sign(t, built.CBOR))
	require.NoError(t, err)
	_, err = a.w.Kit.Submit(t.Context(), signed)
	require.NoError(t, err)
	return built
}

func (a agent) propose() cardano.OutRef {
	a.w.T.Helper()
	return a.run("proposal_spend", a.lock(a.run("proposal_lock", a.proposal(nil)).ref())).ref()
}

func (a agent) criticise(of cardano.OutRef) cardano.OutRef {
	a.w.T.Helper()
	return a.run("critique_spend", a.lock(a.run("critique", a.critique(of, nil)).ref())).ref()
}

func (a agent) endorse(of cardano.OutRef) cardano.OutRef {
	a.w.T.Helper()
	return a.run("endorse_spend", a.lock(a.run("endorse", a.endorsement(of)).ref())).ref()
}

func (a agent) withdraw(ref cardano.OutRef) result {
	a.w.T.Helper()
	return a.run("withdraw", a.withdrawal(ref))
}

func (a agent) stakes() result {
	a.w.T.Helper()
	return a.w.ok("browse", args{"entity": "stakes", "address": a.Address})
}
