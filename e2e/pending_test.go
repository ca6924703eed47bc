package e2e

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

func (s stage) status(hash string) string {
	return s.OK("vector_await_transaction", harness.Args{"txHash": hash, "timeoutSeconds": 1}).Get("status").String()
}

// signed builds a payment and returns what submits it.
func (s stage) signed(ap3x string) (hash string, submission harness.Args) {
	built := s.OK(sendCoin, s.own(payTo(shop, ap3x)))
	hash = built.Get("txHash").String()
	return hash, harness.Args{"txHash": hash, "witness": s.signer.OK("vector_signer_sign", harness.HandOff(built)).Get("witness").String()}
}

func TestFiftyPaymentsFromOneUTxOWithoutWaiting(t *testing.T) {
	// With a block every 20 ms, blocks fall between any two of the builder's queries.
	for _, blockInterval := range []string{blocksOnCall, "1s", "20ms"} {
		t.Run(blockInterval, func(t *testing.T) {
			s := newStage(t, blockInterval)
			s.give(200 * oneAP3X)
			var builds []harness.Result
			for range 50 {
				built := s.OK(sendCoin, s.own(payTo(shop, "2")))
				s.Submit(s.signer, built)
				builds = append(builds, built)
			}
			afterPending := s.OK("vector_get_balance", harness.Args{"address": s.signer.Address}).Get("lovelaceAfterPending").Int()
			assert.Equal(t, 100*oneAP3X-feesOf(builds...), afterPending)
			s.chain.Advance(0)
			for _, built := range builds {
				s.Await(built.Get("txHash").String())
			}
			assert.EqualValues(t, 100*oneAP3X, s.Balance(shop))
			assert.Equal(t, afterPending, s.balance())
		})
	}
}

func TestTwoBuildsInARowBothConfirm(t *testing.T) {
	s := newStage(t, blocksOnCall)
	s.give(20 * oneAP3X)
	s.give(20 * oneAP3X)
	_, first := s.signed("5")
	_, second := s.signed("5")
	s.OK(sendCoin, s.own(payTo(shop, "30"))) // unsigned builds lock nothing
	s.OK("vector_submit_transaction", first)
	s.OK("vector_submit_transaction", second)
	s.chain.Advance(0)
	assert.EqualValues(t, 10*oneAP3X, s.Balance(shop))
}

func TestSubmittingTwicePaysOnce(t *testing.T) {
	s := newStage(t, blocksOnCall)
	s.give(20 * oneAP3X)
	built := s.OK(sendCoin, s.own(payTo(shop, "5")))
	rivalHash, rival := s.signed("6")
	whole := harness.Args{"signedTxCbor": s.signer.OK("vector_signer_sign", harness.Args{"txCbor": built.Get("txCbor").String()}).Get("signedTxCbor").String()}
	assert.False(t, s.OK("vector_submit_transaction", whole).Get("alreadySubmitted").Bool())

	again := s.OK("vector_submit_transaction", whole)
	assert.True(t, again.Get("alreadySubmitted").Bool())
	assert.Equal(t, "pending", again.Get("status").String())
	s.refuses("vector_submit_transaction", rival, "input_conflict", built.Get("txHash").String())
	forgetful := s.chain.Builder()
	assert.Contains(t, forgetful.Refused("vector_submit_transaction", whole).Text, "may already be accepted")

	s.chain.Advance(0)
	for _, builder := range []harness.Builder{s.Builder, forgetful} {
		assert.Equal(t, "confirmed", builder.OK("vector_submit_transaction", whole).Get("status").String())
	}
	assert.Equal(t, "conflicted", s.status(rivalHash))
	assert.EqualValues(t, 5*oneAP3X, s.Balance(shop))
}

func TestAMiscopiedHandOffIsRefused(t *testing.T) {
	s := newStage(t, blocksOnCall)
	s.give(20 * oneAP3X)
	hash, _ := s.signed("5")
	_, other := s.signed("6")
	s.refuses("vector_submit_transaction", harness.Args{"txHash": hash, "witness": other["witness"]}, "copy_mistake")
	s.refuses("vector_submit_transaction", harness.Args{"txHash": hash[32:] + hash[:32], "witness": other["witness"]}, "not_found")
	assert.Zero(t, s.chain.Stats().Get("requests.submit").Int())
}

func TestAnExpiredPaymentIsReportedAndFreesItsInputs(t *testing.T) {
	s := newStage(t, blocksOnCall)
	s.give(20 * oneAP3X)
	hash, submission := s.signed("15")
	s.OK("vector_submit_transaction", submission)
	s.chain.Restart()
	assert.Equal(t, "pending", s.status(hash))
	s.refuses(sendCoin, s.own(payTo(shop, "15")), "insufficient_funds")

	s.chain.Advance(2*60*60 + 1)
	assert.Equal(t, "expired", s.status(hash))
	s.refuses("vector_submit_transaction", submission, "expired", "nothing was paid")
	s.OK(sendCoin, s.own(payTo(shop, "15")))
}

func TestAChainOfPaymentsOutlivesANodesRestart(t *testing.T) {
	s := newStage(t, blocksOnCall)
	s.give(20 * oneAP3X)
	for range 3 {
		s.chain.Restart()
		_, submission := s.signed("2")
		s.OK("vector_submit_transaction", submission)
	}
	s.chain.Advance(0)
	assert.EqualValues(t, 6*oneAP3X, s.Balance(shop))
}

func TestAPaymentThatLostItsInputIsReportedAsSuch(t *testing.T) {
	s := newStage(t, blocksOnCall)
	s.give(20 * oneAP3X)
	droppedHash, dropped := s.signed("5")
	_, winner := s.signed("6")
	neverHash, never := s.signed("7")
	s.OK("vector_submit_transaction", dropped)
	childHash, child := s.signed("2")
	s.OK("vector_submit_transaction", child)
	s.chain.Restart()
	s.OK("vector_submit_transaction", winner)
	s.refuses("vector_submit_transaction", dropped, "input_conflict", "pending transaction")

	s.chain.Advance(0)
	assert.Less(t, s.balance(), int64(14*oneAP3X))
	for hash, submission := range map[string]harness.Args{droppedHash: dropped, neverHash: never, childHash: child} {
		assert.Equal(t, "conflicted", s.status(hash))
		s.refuses("vector_submit_transaction", submission, "input_conflict", "never confirm")
	}
	assert.EqualValues(t, 6*oneAP3X, s.Balance(shop))
}

func TestAPaymentThatLostItsInputElsewhere(t *testing.T) {
	s := newStage(t, blocksOnCall)
	small := s.give(10 * oneAP3X)
	oneInput, _ := s.signed("5")
	s.give(12 * oneAP3X)
	twoInputs, _ := s.signed("15")
	elsewhere := s.chain.Builder()
	elsewhere.Submit(s.signer, elsewhere.OK(sendCoin, s.own(payTo(shop, "3"), harness.Args{"inputs": small.Ref})))
	assert.Equal(t, "unsubmitted", s.status(twoInputs))
	s.chain.Advance(2)
	assert.Equal(t, "conflicted", s.status(twoInputs))
	assert.Equal(t, "conflicted", s.status(oneInput))
}

func TestAStrangersPendingPaymentIsSpentLast(t *testing.T) {
	s := newStage(t, blocksOnCall)
	stranger := s.withNewSigner()
	confirmed := s.give(30 * oneAP3X)
	stranger.give(50 * oneAP3X)
	s.Submit(stranger.signer, s.OK(sendCoin, stranger.own(payTo(s.signer.Address, "10"))))
	for range 2 {
		assert.Equal(t, []cardano.OutRef{confirmed.Ref}, decoded(t, s.OK(sendCoin, s.own(payTo(shop, "5")))).Body.Inputs)
	}
	assert.Len(t, decoded(t, s.OK(sendCoin, s.own(payTo(shop, "35")))).Body.Inputs, 2)
}

func TestNoRefusalAdvisesRebuildingWhatCanStillConfirm(t *testing.T) {
	s := newStage(t, blocksOnCall)
	s.give(20 * oneAP3X)
	submitAPI := startFlakyUpstream(t, s.chain)
	s.Builder = s.chain.Builder("VECTOR_SUBMIT_URL=" + submitAPI.base() + "/api/submit/tx")
	unsigned := s.OK(sendCoin, s.own(payTo(shop, "5")))
	hash, submission := s.signed("7")
	s.Submit(s.signer, unsigned)
	s.chain.Restart()
	s.refuses("vector_submit_transaction", harness.Args{"signedTxCbor": unsigned.Get("txCbor").String()}, "tx_rejected", "may still confirm", "replaces")

	submitAPI.fail(func(w http.ResponseWriter, r *http.Request, real http.Handler) {
		real.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	})
	s.refuses("vector_submit_transaction", submission, "maybe_submitted")
	submitAPI.recover()
	s.refuses("vector_submit_transaction", submission, "input_conflict", "vector_await_transaction")
	s.chain.Advance(0)
	assert.Equal(t, "confirmed", s.status(hash))
}
