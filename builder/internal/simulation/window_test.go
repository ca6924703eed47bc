package simulation

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/wallet"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// window is a builder that can be restarted.
type window struct {
	world *world
	// folder has the journal. A forgetful builder keeps only the courier's jobs there.
	folder    string
	forgetful bool
	// neighbour is another window with the same journal, or this one.
	neighbour *window

	mu      sync.Mutex
	tools   []tool.Tool
	running context.Context
	kill    context.CancelFunc
}

// restart ends the calls in flight, and forgets all but the journal.
func (w *window) restart(ctx context.Context) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.kill != nil {
		w.kill()
	}
	w.running, w.kill = context.WithCancel(ctx)
	file := journal.NewFile(w.folder, func(context.Context) (string, error) { return "simulated", nil })
	var store journal.Store = journal.NewDisk(file)
	if w.forgetful {
		store = journal.NewMemory()
	}
	builder := wallet.Tools(kit.New(view.Config{Chain: connect(w.world).Services(), Journal: store}))
	carrier := courier.New(courier.Config{Builder: courier.Local(builder), Signer: signer{w.world}, Journal: file})
	w.tools = append(carrier.Tools(), builder...)
}

// answer has the fields of every result that the agents read.
type answer struct {
	TxHash      cardano.Hash32 `json:"txHash"`
	TxCBOR      cardano.Hex    `json:"txCbor"`
	Status      string         `json:"status"`
	Next        string         `json:"next"`
	Rival       cardano.Hash32 `json:"rival"`
	ConfirmedAs cardano.Hash32 `json:"confirmedAs"`
}

func (w *window) call(name string, arguments map[string]string) (out answer, err error) {
	time.Sleep(w.world.upTo(3 * time.Second)) // the model takes its turn
	w.mu.Lock()
	tools, running := w.tools, w.running
	w.mu.Unlock()
	encoded, err := json.Marshal(arguments)
	require.NoError(w.world.t, err)
	defer func() {
		w.world.note("%s %.8s: %.8s %s %s %v", name, arguments["txHash"]+arguments["replaces"], out.TxHash, out.Status, out.Next, err)
	}()
	called := tools[slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Name == name })]
	result, err := called.Call(running, encoded)
	if err = cmp.Or(running.Err(), err); err != nil {
		return out, err
	}
	encoded, err = json.Marshal(result)
	require.NoError(w.world.t, err)
	return out, json.Unmarshal(encoded, &out)
}

// signer signs anything, and notes each transaction on the invoice that it pays.
type signer struct{ world *world }

func (s signer) Call(_ context.Context, name string, arguments []byte) (jsontext.Value, error) {
	if name != "vector_signer_sign" {
		return fmt.Appendf(nil, `{"address":%q}`, payer.Address), nil
	}
	var request answer
	require.NoError(s.world.t, json.Unmarshal(arguments, &request))
	hash, _ := s.world.sign(request.TxCBOR)
	return fmt.Appendf(nil, `{"witness":%q}`, payer.Witness(hash)), nil
}

func (w *world) sign(unsigned []byte) (cardano.Hash32, []byte) {
	decoded, err := tx.Decode(unsigned)
	require.NoError(w.t, err)
	signed := payer.Sign(w.t, unsigned)
	w.invoices[decoded.Body.Outputs[0].Address].signed(decoded.Body.Hash, signed)
	return decoded.Body.Hash, signed
}
