package e2e

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	awaitTool  = "vector_await_transaction"
	submitTool = "vector_submit_transaction"
)

// inWindow gives the stage a stdio builder, which reads files. Those with one home share a journal.
func (s stage) inWindow(home string, env ...string) stage {
	env = slices.Concat(harness.Upstreams(s.chain.URL), []string{"VECTOR_NETWORK=devnet"}, env)
	s.Builder = harness.Builder{Client: harness.ConnectStdio(s.t, harness.Command(home, env, harness.Binary(s.t, "vector-builder"), "--stdio"))}
	return s
}

// behindOneURL gives the stage a builder whose Ogmios sends the requests that toOther picks
// to another devnet.
func (s stage) behindOneURL(other harness.Devnet, toOther func(body []byte) bool) stage {
	balancer := startFlakyUpstream(s.t, s.chain)
	balancer.fail(func(w http.ResponseWriter, r *http.Request, real http.Handler) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); !toOther(body) {
			real.ServeHTTP(w, r)
			return
		}
		status, reply := other.Post("/", "application/json", body)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply.Raw)
	})
	s.Builder = s.chain.Builder("VECTOR_OGMIOS_URL=" + balancer.base())
	return s
}

func asksForUTxOs(body []byte) bool { return bytes.Contains(body, []byte("/utxo")) }

func TestAStrangersFailedScriptNeverReadsConfirmed(t *testing.T) {
	s := newStage(t, instantBlocks)
	failed := s.failScript()
	assert.Equal(t, "failed", s.status(failed))
	s.chain.Disrupt("koios", "429", 0)
	assert.Equal(t, "unknown", s.status(failed), "the node has only its returned collateral")
}

func TestAPaymentStaysConfirmedAcrossARestartWhileKoiosTrails(t *testing.T) {
	home := t.TempDir()
	s := newStage(t, instantBlocks).inWindow(home)
	s.give(20 * oneAP3X)
	s.chain.FreezeKoios()
	// A sweep has one output, which alone could be a failed transaction's collateral.
	hash := s.run(sendCoin, harness.Args{"recipientAddress": shop, "sendAll": true}).Get("txHash").String()
	s.Process.Kill()

	s = s.inWindow(home)
	assert.Equal(t, "confirmed", s.status(hash))
	s.refuses(sendCoin, s.own(payTo(shop, "5"), harness.Args{"replaces": hash}), "already_confirmed")
	assert.Positive(t, s.OK("vector_get_transaction_history", harness.Args{"address": shop}).Get("index.blocksBehind").Int())
	assert.Equal(t, "unknown", s.inWindow(t.TempDir()).status(hash), "another OS user has another journal")
}

func TestARetryWhoseInputsTheEarlierAttemptSpentIsDone(t *testing.T) {
	s := newStage(t, instantBlocks)
	s.give(20 * oneAP3X)
	s.chain.FreezeKoios()
	payment := payTo(shop, "5")
	payment["inputs"] = []string{s.OK("vector_get_utxos", harness.Args{"address": s.own()["changeAddress"]}).Get("utxos.0.utxo").String()}
	hash := s.run(sendCoin, payment).Get("txHash").String()
	s.refuses(sendCoin, s.own(payment, harness.Args{"replaces": hash}), "already_confirmed")

	paid := s.OK("vector_inspect_address", harness.Args{"address": shop})
	assert.False(t, paid.Get("activity.transactionCount").Exists(), "a trailing index does not prove that there is none")
}

func TestDepthIsCountedOnTheNodeAndBeginsAgainAfterARollback(t *testing.T) {
	s := newStage(t, blocksOnCall)
	s.give(20 * oneAP3X)
	s.chain.FreezeKoios()
	hash, submission := s.signed("5")
	s.OK(submitTool, submission)
	nextBlockGives := func(want string) {
		t.Helper()
		s.chain.Advance(0)
		assert.Equal(t, want, s.OK(awaitTool, harness.Args{"txHash": hash, "confirmations": 3, "timeoutSeconds": 1}).Get("[status,depth,next]").Raw)
	}
	nextBlockGives(`["pending",1,"await"]`)
	nextBlockGives(`["pending",2,"await"]`)
	s.chain.RollBack(2, true)
	nextBlockGives(`["pending",0,"submit"]`)
	s.OK(submitTool, harness.Args{"txHash": hash})
	nextBlockGives(`["pending",1,"await"]`)
	nextBlockGives(`["pending",2,"await"]`)
	nextBlockGives(`["confirmed",3,"none"]`)
}

func TestANodeThatLacksAnInputProvesNoConflict(t *testing.T) {
	s := newStage(t, blocksOnCall)
	behind := harness.StartChain(t, blocksOnCall)
	require.Equal(t, s.give(10*oneAP3X), behind.Give(s.signer.Address, 10*oneAP3X))
	s.give(12 * oneAP3X)
	var lagging atomic.Bool
	s = s.behindOneURL(behind, func(body []byte) bool { return lagging.Load() && asksForUTxOs(body) })
	hash, submission := s.signed("15")
	s.OK(submitTool, submission)
	s.chain.Give(shop, 2*oneAP3X) // a block that leaves the payment waiting
	lagging.Store(true)
	assert.Equal(t, "pending", s.status(hash))
}

func TestARolledBackParentProvesNoConflict(t *testing.T) {
	s := newStage(t, blocksOnCall)
	s.give(10 * oneAP3X)
	s.give(12 * oneAP3X)
	hash, submission := s.signed("15")
	s.OK(submitTool, submission)
	s.chain.FreezeKoios()
	s.chain.RollBack(1, true)
	s.chain.Advance(5)
	assert.Equal(t, "pending", s.status(hash))
}

func TestAStuckNodeNeverMakesAConfirmedPaymentExpired(t *testing.T) {
	s := newStage(t, instantBlocks)
	stuck := harness.StartChain(t, instantBlocks)
	require.Equal(t, s.give(20*oneAP3X), stuck.Give(s.signer.Address, 20*oneAP3X))
	var lagging atomic.Bool
	s = s.behindOneURL(stuck, func(body []byte) bool { return lagging.Load() && asksForUTxOs(body) })
	hash := s.run(sendCoin, payTo(shop, "5")).Get("txHash").String()
	s.chain.Advance(2*60*60 + 1)
	lagging.Store(true)
	assert.Equal(t, "confirmed", s.status(hash), "Koios has it")

	s.chain.Disrupt("koios", "429", 0)
	awaited := s.OK(awaitTool, harness.Args{"txHash": hash, "timeoutSeconds": 1})
	assert.Equal(t, "pending", awaited.Get("status").String())
	assert.Contains(t, awaited.Get("meaning").String(), "Koios")
	// Even an agent that gives up on it cannot pay twice.
	retry := s.OK(sendCoin, s.own(payTo(shop, "5"), harness.Args{"replaces": hash}))
	s.Refused(submitTool, harness.Args{"txHash": retry.Get("txHash").String(), "witness": s.signer.OK("vector_signer_sign", harness.HandOff(retry)).Get("witness").String()})
	lagging.Store(false)
	assert.Equal(t, hash, s.OK(awaitTool, harness.Args{"txHash": retry.Get("txHash").String()}).Get("confirmedAs").String())
	assert.EqualValues(t, 5*oneAP3X, s.Balance(shop))
}

func TestARollbackDoesNotFreeAPaymentsInput(t *testing.T) {
	s := newStage(t, blocksOnCall)
	s.give(20 * oneAP3X)
	first, submission := s.signed("5")
	s.OK(submitTool, submission)
	s.chain.Advance(0)
	s.Await(first)
	s.balance()
	s.chain.RollBack(1, true)

	second := s.Submit(s.signer, s.OK(sendCoin, s.own(payTo(numberedAddress(7), "3"))))
	s.chain.Advance(0)
	s.Await(first)
	s.Await(second)
	assert.EqualValues(t, 5*oneAP3X, s.Balance(shop))
}

func TestEqualPaymentsHaveTheirOwnHashes(t *testing.T) {
	home := t.TempDir()
	one := newStage(t, blocksOnCall).inWindow(home)
	other := one.inWindow(home)
	one.give(20 * oneAP3X)
	first, firstSubmission := one.signed("5")
	second, secondSubmission := other.signed("5")
	require.NotEqual(t, first, second)
	one.OK(submitTool, firstSubmission)
	other.refuses(submitTool, secondSubmission, "input_conflict", first)
	third := other.Submit(other.signer, other.OK(sendCoin, other.own(payTo(shop, "5"))))
	one.chain.Advance(0)
	assert.Equal(t, []string{"confirmed", "conflicted", "confirmed"}, []string{other.status(first), one.status(second), one.status(third)})
	assert.EqualValues(t, 10*oneAP3X, one.Balance(shop))

	other.Submit(other.signer, other.OK(sendCoin, other.own(payTo(shop, "5"), harness.Args{"replaces": second})))
	one.chain.Advance(0)
	assert.EqualValues(t, 15*oneAP3X, one.Balance(shop))
	one.refuses(sendCoin, one.own(payTo(shop, "5"), harness.Args{"replaces": second}), "already_confirmed")
}

func TestBuildsAtOnceFromTwoWindowsPickDifferentInputs(t *testing.T) {
	home := t.TempDir()
	s := newStage(t, blocksOnCall)
	windows := []stage{s.inWindow(home), s.inWindow(home)}
	for range 20 {
		s.give(10 * oneAP3X)
	}
	builds := make([]harness.Result, 10)
	var building sync.WaitGroup
	for i := range builds {
		building.Go(func() { builds[i] = windows[i%2].Call(sendCoin, s.own(payTo(numberedAddress(i), "5"))) })
	}
	building.Wait()
	inputs := map[cardano.OutRef]bool{}
	for _, built := range builds {
		require.False(t, built.IsError, built.Text)
		inputs[decoded(t, built).Body.Inputs[0]] = true
	}
	assert.Len(t, inputs, len(builds))
}

func TestAReplacementSpendsAnInputOfWhatItReplaces(t *testing.T) {
	s := newStage(t, blocksOnCall)
	spent, spare := s.give(10*oneAP3X), s.give(50*oneAP3X)
	s.chain.Disrupt("submit", "lose-reply", 0)
	lost, submission := s.signed("5")
	s.refuses(submitTool, submission, "maybe_submitted")
	assert.Equal(t, "pending", s.status(lost))
	s.chain.Disrupt("submit", "none", 0)
	s.chain.Restart()

	retry := harness.Args{"replaces": lost}
	s.refuses(sendCoin, s.own(payTo(shop, "5"), retry, harness.Args{"inputs": spare.Ref}), "invalid_argument", spent.Ref.String())
	s.refuses(sendCoin, s.own(payTo(shop, "5"), harness.Args{"replaces": cardano.Hash32{1}}), "not_found", "signedTxCbor")
	built := s.OK(sendCoin, s.own(payTo(shop, "20"), retry))
	assert.ElementsMatch(t, []cardano.OutRef{spent.Ref, spare.Ref}, decoded(t, built).Body.Inputs)
	replacement := s.Submit(s.signer, built)
	s.chain.Advance(0)
	assert.Equal(t, `["conflicted","none","`+replacement+`"]`, s.OK(awaitTool, harness.Args{"txHash": lost}).Get("[status,next,confirmedAs]").Raw)
}
