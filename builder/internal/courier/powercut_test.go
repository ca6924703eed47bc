package courier_test

import (
	"encoding/json/jsontext"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

func (w *world) buildPayment(replaces *tx.Tx) (jsontext.Value, error) {
	arguments := fmt.Sprintf(`"changeAddress":%q,"recipientAddress":%q,"amount":5`, payer.Address, shop)
	if replaces != nil {
		arguments += fmt.Sprintf(`,"replaces":%q`, replaces.Body.Hash)
	}
	return w.start().Builder.Call(w.t.Context(), "vector_build_send_apex", []byte("{"+arguments+"}"))
}

func TestAPowerCutDoesNotSeparateAPaymentFromItsReplacement(t *testing.T) {
	for confirms := range 2 {
		inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
			w.fund(3, 100*ap3x)
			build := func(replaces *tx.Tx) *tx.Tx {
				built, err := w.buildPayment(replaces)
				require.NoError(t, err)
				return transactionIn(t, built)
			}
			submit := func(through *world, built *tx.Tx) {
				_, err := through.start().Builder.Call(t.Context(), "vector_submit_transaction",
					fmt.Appendf(nil, `{"signedTxCbor":"%x"}`, built.WithWitnesses(payer.Witness(built.Body.Hash))))
				require.NoError(t, err)
			}
			first := build(nil)
			attempts := []*tx.Tx{first, build(first)}
			paid, forgotten := attempts[confirms], attempts[1-confirms]
			submit(w, forgotten)
			w.DropMempool()

			require.NoError(t, os.RemoveAll(filepath.Join(w.folder, "journal-test-drafts")))
			submit(&world{Devnet: w.Devnet, folder: t.TempDir()}, paid)
			time.Sleep(time.Minute)
			require.Equal(t, once, w.received(shop))
			_, err := w.buildPayment(forgotten)
			assert.Equal(t, tracker.CodeAlreadyConfirmed, fault.CodeOf(err), "attempt %d confirmed", confirms)
		})
	}
}
