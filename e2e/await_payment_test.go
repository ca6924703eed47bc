package e2e

import (
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const awaitPayment = "vector_await_payment"

// awaits looks for a payment to the wallet, for a second unless told otherwise.
func (s stage) awaits(since string, wanted harness.Args) harness.Result {
	s.t.Helper()
	args := harness.Args{"address": s.wallet, "timeoutSeconds": 1}
	if maps.Copy(args, wanted); since != "" {
		args["since"] = since
	}
	return s.OK(awaitPayment, args)
}

// receives requires that the transaction is reported, and returns where to go on from.
func (s stage) receives(txHash, since string, wanted harness.Args) string {
	s.t.Helper()
	wanted["timeoutSeconds"] = 60
	result := s.awaits(since, wanted)
	require.Equal(s.t, []string{"confirmed", txHash}, []string{result.Get("status").Str, result.Get("payment.txHash").Str}, result.Text)
	assert.Contains(s.t, result.Text, "Since: "+result.Get("since").Str)
	return result.Get("since").Str
}

func (s stage) receivesNothing(since string, wanted harness.Args) harness.Result {
	s.t.Helper()
	result := s.awaits(since, wanted)
	assert.Equal(s.t, "not_seen", result.Get("status").Str, result.Text)
	return result
}

func (s stage) sends(to stage, ap3x string, memo ...string) (txHash string) {
	s.t.Helper()
	args := s.own(payTo(to.signer.Address, ap3x))
	if memo != nil {
		maps.Copy(args, withMemo(memo...))
	}
	return s.Submit(s.signer, s.OK(sendCoin, args))
}

func TestOnlyNewPaymentsFromOthersCount(t *testing.T) {
	s := newStage(t, instantBlocks)
	customer := s.withNewSigner()
	customer.give(100 * oneAP3X)
	s.chain.FreezeKoios()
	old := customer.sends(s, "5")
	unseen := s.receivesNothing("", nil)
	assert.Positive(t, unseen.Get("index.blocksBehind").Int())
	since := unseen.Get("since").Str

	s.chain.TrailKoios(0)
	s.sends(s, "2")
	s.failScript()
	assert.Equal(t, since, s.receivesNothing(since, nil).Get("since").Str, "not one that the index learnt late, nor change, nor collateral")
	s.receives(old, "2025-01-01T01:00:00+01:00", harness.Args{"amount": 5})
	s.refuses(awaitPayment, harness.Args{"address": s.wallet, "since": "yesterday"}, "invalid_argument", "must be a time with a zone")
	s.refuses(awaitPayment, harness.Args{"address": s.wallet, "since": time.Now().Add(time.Hour)}, "invalid_argument", "is in the future")
	s.refuses(awaitPayment, harness.Args{"address": s.wallet, "amount": 0}, "invalid_argument", "above zero")

	s.chain.Disrupt("koios", "429", 0)
	s.refuses(awaitPayment, harness.Args{"address": s.wallet, "since": since, "timeoutSeconds": 1}, "upstream_unavailable", "HTTP 429", "Pass since "+since)
}

func TestAPaymentMustMatch(t *testing.T) {
	s := newStage(t, instantBlocks)
	customer := s.withNewSigner()
	customer.give(100 * oneAP3X)
	since := s.receivesNothing("", nil).Get("since").Str
	customer.sends(s, "5", "INV-10")
	customer.sends(s, "5", "INV-1 INV-2")
	short := customer.sends(s, "4", "INV-1")
	assert.Equal(t, short, s.receivesNothing(since, harness.Args{"amount": 5, "memo": "INV-1"}).Get("otherAmount.txHash").Str)

	generous, exact := customer.sends(s, "6", "inv-1 "), customer.sends(s, "5", "INV-1")
	gold := tokenNamed("gold", 3)
	tokens := s.give(2*oneAP3X, gold).Ref.TxHash.String()
	s.receives(exact, since, harness.Args{"amount": 5, "memo": "INV-1"})
	s.receives(generous, since, harness.Args{"amount": 5, "memo": "INV-1", "orMore": true})
	s.receives(tokens, since, harness.Args{"assets": harness.Args{gold.Asset.String(): 3}})
	s.receivesNothing(since, harness.Args{"assets": harness.Args{gold.Asset.String(): 4}, "orMore": true})
}

func TestEachPaymentIsReportedOnceAndAtDepth(t *testing.T) {
	s := newStage(t, blocksOnCall)
	customer := s.withNewSigner()
	customer.give(100 * oneAP3X)
	start := s.receivesNothing("", nil).Get("since").Str
	customer.sends(s, "7")
	s.chain.Advance(0)
	pending := s.awaits(start, harness.Args{"confirmations": 3})
	assert.JSONEq(t, `["pending","`+start+`"]`, pending.Get("[status,since]").Raw)
	s.chain.RollBack(1, true)
	s.chain.Advance(5)
	s.receivesNothing(start, nil)

	payer := s.withNewSigner()
	payer.give(100 * oneAP3X)
	first, second := payer.sends(s, "5"), payer.sends(s, "5")
	s.chain.Advance(5)
	s.chain.Advance(0)
	since := s.receives(first, start, harness.Args{"amount": 5, "confirmations": 3})
	s.chain.RollBack(3, false)
	s.chain.Advance(5)
	since = s.receives(second, since, harness.Args{"amount": 5})
	s.receivesNothing(since, harness.Args{"amount": 5})
}

func TestALongHistoryIsSearchedInOrder(t *testing.T) {
	s := newStage(t, instantBlocks)
	var wanted []string
	// The first listing ends within the second block, and the last is larger than a listing.
	for _, size := range []int{600, 600, 1000} {
		outputs := slices.Repeat([]cardano.Output{{Address: s.wallet, Value: cardano.NewValue(2 * oneAP3X)}}, size)
		outputs[size-1].Value.Coin = 7 * oneAP3X
		wanted = append(wanted, s.chain.Create(outputs...)[size-1].Ref.TxHash.String())
	}
	since := "2025-01-01T00:00:00Z"
	s.receivesNothing(since, harness.Args{"amount": 8})
	for _, txHash := range wanted {
		since = s.receives(txHash, since, harness.Args{"amount": 7})
	}
	s.receivesNothing(since, harness.Args{"amount": 7})
}

func TestAwaitsOfOneWalletShareTheirPolling(t *testing.T) {
	s := newStage(t, blocksOnCall)
	since := s.receivesNothing("", nil).Get("since").Str
	const awaits, seconds = 20, 4
	before := s.chain.Stats().Get("requests.address_txs").Int()
	var waiting sync.WaitGroup
	for range awaits {
		waiting.Go(func() { s.receivesNothing(since, harness.Args{"timeoutSeconds": seconds}) })
	}
	waiting.Wait()
	assert.Less(t, s.chain.Stats().Get("requests.address_txs").Int()-before, int64(2*awaits), "one look each, and a poll a second")
}
