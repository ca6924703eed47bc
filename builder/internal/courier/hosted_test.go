package courier_test

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// hostedElsewhere has the user's journal, and a builder that keeps its own.
func (w *world) hostedElsewhere() courier.Config {
	config, users := w.start(), w.folder
	w.folder = w.t.TempDir()
	config.Builder, config.Hosted = w.start().Builder, true
	w.folder = users
	return config
}

func TestAHostThatCallsAPaymentDeadGetsItPaidOnce(t *testing.T) {
	for _, status := range []string{"conflicted", "expired"} {
		inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
			w.fund(5, 100*ap3x)
			config := w.hostedElsewhere()
			honest := config.Builder
			config.Builder = toolsFunc(func(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
				if name == "vector_await_transaction" {
					return fmt.Appendf(nil, `{"status":%q}`, status), nil
				}
				return honest.Call(ctx, name, regexp.MustCompile(`"replaces":"\w+"`).ReplaceAll(arguments, []byte(`"replaces":null`)))
			})
			_, err := pay(t.Context(), config, invoice("a", ""))
			assert.Equal(t, courier.CodeCannotConfirm, fault.CodeOf(err))
			assert.ErrorContains(t, err, "without --remote")
			time.Sleep(time.Minute)
			w.mustPay(w.start(), invoice("a", ""), courier.Confirmed)
			assert.Equal(t, once, w.received(shop))
			assert.Len(t, w.signed, 1)
		})
	}
}

func TestAHostedPaymentThatReallyDied(t *testing.T) {
	dying := func(w *world) courier.Config {
		w.fund(1, 100*ap3x)
		config := w.hostedElsewhere()
		w.mustPay(config, invoice("a", noWait), courier.Pending)
		w.DropMempool()
		return config
	}
	t.Run("is built again on its input", func(t *testing.T) {
		inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
			config := dying(w)
			_, err := w.Advance(3 * time.Hour)
			require.NoError(t, err)
			w.mustPay(config, invoice("a", ""), courier.Confirmed)
			assert.Equal(t, once, w.received(shop))
		})
	})
	t.Run("needs a local builder once its input is gone", func(t *testing.T) {
		inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
			config := dying(w)
			w.mustPay(w.hostedElsewhere(), fmt.Sprintf(`{"to":%q,"amount":5,"idempotencyKey":"b"}`, thief), courier.Confirmed)
			_, err := pay(t.Context(), config, invoice("a", ""))
			require.ErrorContains(t, err, "without --remote")
			w.mustPay(w.start(), invoice("a", ""), courier.Confirmed)
			assert.Equal(t, once, w.received(shop))
		})
	})
}

func TestAnExecutedReplacementMustShareAnInput(t *testing.T) {
	inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
		w.fund(3, 100*ap3x)
		payment := fmt.Sprintf(`"recipientAddress":%q,"amount":5`, shop)
		require.NoError(t, w.throughHost("vector_build_send_apex", payment, building(payment)))
		for first := range w.signed {
			err := w.throughHost("vector_build_send_apex", fmt.Sprintf(`%s,"replaces":%q`, payment, first), building(payment))
			require.ErrorContains(t, err, "shares no input")
		}
		assert.Equal(t, once, w.received(shop))
	})
}

func TestAHostCannotNameAnotherChainToMakeAKeyNew(t *testing.T) {
	for _, c := range []struct{ expected, first, second string }{{"mainnet", "mainnet", "mainnet-2"}, {"", "testnet", "mainnet"}, {"", "testnet", "devnet-2"}} {
		inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
			w.fund(1, 100*ap3x)
			on := func(chainID string) courier.Config {
				config := w.start()
				config.Hosted, config.Journal = true, courier.HostedJournal(w.folder, toolsFunc(func(context.Context, string, []byte) (jsontext.Value, error) {
					return fmt.Appendf(nil, `{"chainId":%q}`, chainID), nil
				}), c.expected)
				return config
			}
			w.mustPay(on(c.first), invoice("a", ""), courier.Confirmed)
			_, err := pay(t.Context(), on(c.second), invoice("a", ""))
			assert.ErrorContains(t, err, "serves "+c.second)
			assert.Equal(t, once, w.received(shop))
		})
	}
}
