package simulation

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/wallet"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// window is a builder that can be restarted.
type window struct {
	world *world
	// openJournal gives the journal at each start: the same one, or an empty one.
	openJournal func() journal.Store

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
	w.tools = wallet.Tools(kit.New(view.Config{Chain: connect(w.world).Services(), Journal: w.openJournal()}))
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
