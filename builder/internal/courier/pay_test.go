package courier_test

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const noWait = `,"timeoutSeconds":0`

var once = []amount.Lovelace{5 * ap3x}

// The clock is fake, so these times count round trips and polls, whatever the machine's load.
func TestAPaymentTakesTwoRoundTripsAndAnswersSoonAfterItsBlock(t *testing.T) {
	const latency = 100 * time.Millisecond
	for _, blockAfter := range []time.Duration{300, 1230, 4010, 9470, 15_190, 15_300, 15_450, 31_000} {
		inWorld(t, devnet.Config{Latency: latency, BlockInterval: time.Hour}, func(t *testing.T, w *world) {
			w.fund(1, 100*ap3x)
			// A process checks once, before anything else, which chain its upstreams serve.
			config := w.start()
			_, err := config.Builder.Call(t.Context(), "vector_get_network_status", nil)
			require.NoError(t, err)
			start, blockAfter := time.Now(), blockAfter*time.Millisecond
			time.AfterFunc(2*latency+time.Millisecond, func() { assert.EqualValues(t, 1, w.Stats().Mempool) })
			time.AfterFunc(blockAfter, w.Forge)
			w.mustPay(config, invoice("a", ""), courier.Confirmed)
			assert.LessOrEqual(t, time.Since(start)-blockAfter, 500*time.Millisecond, "block after %s", blockAfter)
			time.Sleep(time.Minute) // for a repeated submission to end
		})
	}
}

func TestACrashBeforeOrAfterAnyCallPaysOnce(t *testing.T) {
	for point, crashed := 0, true; crashed; point++ {
		inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
			w.fund(3, 100*ap3x)
			left, ended := point, make(chan struct{})
			crashed = true
			mayCrash := func() {
				if left--; left < 0 {
					runtime.Goexit()
				}
			}
			crashing := func(tools courier.Tools) courier.Tools {
				return toolsFunc(func(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
					mayCrash()
					defer mayCrash()
					return tools.Call(ctx, name, arguments)
				})
			}
			config := w.start()
			config.Builder, config.Signer = crashing(config.Builder), crashing(config.Signer)
			go func() {
				defer close(ended)
				_, err := pay(t.Context(), config, invoice("a", ""))
				crashed = !assert.NoError(t, err)
			}()
			<-ended
			w.mustPay(w.start(), invoice("a", ""), courier.Confirmed)
			time.Sleep(time.Minute)
			assert.Equal(t, once, w.received(shop), "crash %d", point)
			assert.Len(t, w.signed, 1)
		})
	}
}

func TestWindowsWithOneKeySignOneTransaction(t *testing.T) {
	inWorld(t, devnet.Config{Latency: time.Millisecond}, func(t *testing.T, w *world) {
		w.fund(5, 100*ap3x)
		var windows sync.WaitGroup
		for range 5 {
			windows.Go(func() {
				answer, err := pay(t.Context(), w.start(), invoice("a", ""))
				assert.NoError(t, err)
				assert.Equal(t, courier.Confirmed, answer.Status)
			})
		}
		windows.Wait()
		assert.Equal(t, once, w.received(shop))
		assert.Len(t, w.signed, 1)

		assert.True(t, w.mustPay(w.start(), invoice("a", ""), courier.Confirmed).Repeated)
		_, err := pay(t.Context(), w.start(), invoice("a", `,"memo":"other"`))
		assert.Equal(t, courier.CodeKeyReused, fault.CodeOf(err))
	})
}

func TestWindowsThatRaceForOneUTxOAllPay(t *testing.T) {
	inWorld(t, devnet.Config{Latency: time.Millisecond}, func(t *testing.T, w *world) {
		w.fund(1, 100*ap3x)
		var windows sync.WaitGroup
		for _, key := range []string{"a", "b", "c"} {
			windows.Go(func() {
				answer, err := pay(t.Context(), w.start(), invoice(key, ""))
				assert.NoError(t, err)
				assert.Equal(t, courier.Confirmed, answer.Status, answer.Text())
			})
		}
		windows.Wait()
		assert.Len(t, w.received(shop), 3)
	})
}

func TestAPaymentSurvives(t *testing.T) {
	for name, test := range map[string]struct {
		before, after func(*world)
		signatures    int
	}{
		"a node's restart": {after: func(w *world) { w.DropMempool() }, signatures: 1},
		"a lost reply": {signatures: 1, before: func(w *world) {
			require.NoError(t, w.Disrupt(devnet.Disruption{Service: devnet.SubmitAPI, Fault: devnet.LoseReply, Requests: 2}))
		}},
		"its expiry": {signatures: 2, after: func(w *world) {
			w.DropMempool()
			_, err := w.Advance(3 * time.Hour)
			require.NoError(t, err)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
				w.fund(3, 100*ap3x)
				if test.before != nil {
					test.before(w)
				}
				_, err := pay(t.Context(), w.start(), invoice("a", noWait))
				require.NoError(t, err)
				if test.after != nil {
					test.after(w)
				}
				// Even calls that never wait get there.
				for range 3 {
					_, err = pay(t.Context(), w.start(), invoice("a", noWait))
					require.NoError(t, err)
					time.Sleep(5 * time.Second)
				}
				w.mustPay(w.start(), invoice("a", noWait), courier.Confirmed)
				assert.Equal(t, once, w.received(shop))
				assert.Len(t, w.signed, test.signatures)
			})
		})
	}
}

func TestAWaitingPaymentThatANodeForgetsIsSentAgain(t *testing.T) {
	inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
		w.fund(1, 100*ap3x)
		time.AfterFunc(time.Second, w.DropMempool)
		w.mustPay(w.start(), invoice("a", ""), courier.Confirmed)
		assert.Len(t, w.signed, 1)
	})
}

func TestAReplacedTransactionThatConfirmsAfterAllIsThePayment(t *testing.T) {
	inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
		w.fund(3, 100*ap3x)
		first := w.mustPay(w.start(), invoice("a", noWait), courier.Pending)
		config := w.start()
		config.Builder = failing(config.Builder, "vector_submit_transaction", "tx_rejected")
		answer := w.mustPay(config, invoice("a", ""), courier.Confirmed)
		assert.Len(t, w.signed, 2)
		assert.Equal(t, first.TxHash, answer.TxHash)
		assert.Equal(t, once, w.received(shop))
	})
}

func TestAHostedBuilderThatForgetsAReplacedTransactionIsToldOfIt(t *testing.T) {
	inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
		w.fund(1, 100*ap3x)
		config := w.start()
		w.mustPay(config, invoice("a", noWait), courier.Pending)
		w.DropMempool()
		refusing := config
		refusing.Builder, refusing.Signer = failing(config.Builder, "vector_submit_transaction", "tx_rejected"), failing(config.Signer, "vector_signer_sign", "locked")
		_, err := pay(t.Context(), refusing, invoice("a", ""))
		require.EqualValues(t, "locked", fault.CodeOf(err))

		_, err = w.Advance(3 * time.Hour)
		require.NoError(t, err)
		w.folder = t.TempDir()
		config.Builder, config.Hosted = w.start().Builder, true
		w.mustPay(config, invoice("a", ""), courier.Confirmed)
		assert.Equal(t, once, w.received(shop))
	})
}

func TestAnOutageIsAnErrorOnlyWhileNothingIsSigned(t *testing.T) {
	inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
		w.fund(1, 100*ap3x)
		disrupt := func(service devnet.Service, how devnet.Fault) {
			require.NoError(t, w.Disrupt(devnet.Disruption{Service: service, Fault: how}))
		}
		disrupt(devnet.Ogmios, devnet.RateLimit)
		_, err := pay(t.Context(), w.start(), invoice("a", ""))
		assert.EqualValues(t, "upstream_unavailable", fault.CodeOf(err))

		disrupt(devnet.Ogmios, devnet.NoFault)
		disrupt(devnet.SubmitAPI, devnet.Stall)
		start := time.Now()
		assert.NotEmpty(t, w.mustPay(w.start(), invoice("a", ""), courier.Pending).Reason)
		assert.LessOrEqual(t, time.Since(start), 50*time.Second)

		disrupt(devnet.SubmitAPI, devnet.NoFault)
		w.mustPay(w.start(), invoice("a", ""), courier.Confirmed)
		assert.Equal(t, once, w.received(shop))
		time.Sleep(time.Minute) // for the stalled submission to end
	})
}

func listOf(count int, memoOf func(int) string) (arguments string, payees []cardano.Address) {
	var rows []string
	for i := range count {
		payees = append(payees, cardano.BaseAddress(cardano.Sum28(fmt.Append(nil, i)), payer.KeyHash))
		rows = append(rows, fmt.Sprintf(`{"to":%q,"amount":5,"memo":%q}`, payees[i], memoOf(i)))
	}
	return `{"idempotencyKey":"list","payments":[` + strings.Join(rows, ",") + `]}`, payees
}

func TestAListIsSplitAsItsMemosAndTheWalletRequire(t *testing.T) {
	for name, test := range map[string]struct {
		payments, memos, utxos, transactions int
	}{
		"by size":             {payments: 300, memos: 1, utxos: 1, transactions: 2},
		"by memo":             {payments: 9, memos: 3, utxos: 1, transactions: 3},
		"by the inputs' size": {payments: 150, memos: 1, utxos: 300, transactions: 2},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
				w.fund(test.utxos, amount.Lovelace(test.payments*6*ap3x/test.utxos))
				list, payees := listOf(test.payments, func(i int) string { return fmt.Sprint("run ", i%test.memos) })
				answer := w.mustPay(w.start(), list, courier.Confirmed)
				assert.Equal(t, test.transactions, answer.Transactions)
				assert.True(t, w.mustPay(w.start(), list, courier.Confirmed).Repeated)
				for _, payee := range payees {
					assert.Equal(t, once, w.received(payee))
				}
			})
		})
	}
}

func TestAListThatCannotAllBePaidPaysNothing(t *testing.T) {
	inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
		w.fund(1, 12*ap3x)
		list, _ := listOf(3, func(i int) string { return fmt.Sprint(i) })
		_, err := pay(t.Context(), w.start(), list)
		require.ErrorContains(t, err, "the wallet can spend 12.000000 AP3X, and this needs 15.000000 AP3X")
		_, err = pay(t.Context(), w.start(), strings.Replace(list, `5,"memo":"2"`, `0.5,"memo":"2"`, 1))
		require.ErrorContains(t, err, "payments[2]: this payment holds 0.500000 AP3X, and the ledger's minimum")
		assert.Empty(t, w.signed)
	})
}

func TestASweepMergesAWalletThatIsTooLargeForOneTransaction(t *testing.T) {
	inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
		w.fund(500, 2*ap3x)
		config := w.start()
		config.Hosted = true
		to := testbed.NewWallet("cold").Address
		receipt, err := courier.New(config).Sweep(t.Context(), to, courier.Job{Key: "all", Deadline: time.Now().Add(time.Minute)})
		require.NoError(t, err)
		assert.Equal(t, courier.Confirmed, receipt.Status())
		assert.Equal(t, []amount.Lovelace{1000*ap3x - receipt.Fee()}, w.received(to))
	})
}
