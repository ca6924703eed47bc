package courier_test

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/wallet"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

const ap3x = amount.PerAP3X

var (
	payer = testbed.NewWallet("payer")
	shop  = testbed.NewWallet("shop").Address
	thief = testbed.NewWallet("thief").Address
)

// toolsFunc is a server that a test writes as one function.
type toolsFunc func(ctx context.Context, name string, arguments []byte) (jsontext.Value, error)

func (f toolsFunc) Call(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
	return f(ctx, name, arguments)
}

// world is a devnet on a fake clock, a journal, and a signer that signs anything.
type world struct {
	*devnet.Devnet
	t      *testing.T
	folder string

	mu     sync.Mutex
	signed map[cardano.Hash32]bool
}

// inWorld makes a block every two seconds unless config says otherwise.
func inWorld(t *testing.T, config devnet.Config, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(network.Devnet.SystemStart.Add(time.Hour)))
		config.Genesis = validators.Genesis{Network: network.Devnet}
		if config.BlockInterval == 0 {
			config.BlockInterval = 2 * time.Second
		}
		d, err := devnet.New(config)
		require.NoError(t, err)
		go d.Run(t.Context())
		test(t, &world{Devnet: d, t: t, folder: t.TempDir(), signed: map[cardano.Hash32]bool{}})
	})
}

func (w *world) fund(count int, coin amount.Lovelace, tokens ...cardano.Token) {
	outputs := make([]cardano.Output, count)
	for i := range outputs {
		outputs[i] = cardano.Output{Address: payer.Address, Value: cardano.NewValue(coin, tokens...)}
	}
	_, err := w.Fund(outputs...)
	require.NoError(w.t, err)
}

// start is a new process: it has nothing but the journal's folder.
func (w *world) start() courier.Config {
	upstreams := testbed.Upstreams("http://devnet")
	upstreams.Transport = testbed.InProcess{Handler: w.Devnet}
	file := journal.NewFile(w.folder, func(context.Context) (string, error) { return "test", nil })
	k := kit.New(view.Config{Chain: chain.New(upstreams).Services(), Journal: journal.NewDisk(file)})
	return courier.Config{Builder: courier.Local(wallet.Tools(k)), Signer: toolsFunc(w.sign), Journal: file}
}

func (w *world) sign(_ context.Context, name string, arguments []byte) (jsontext.Value, error) {
	switch name {
	case "vector_signer_get_address":
		return fmt.Appendf(nil, `{"address":%q}`, payer.Address), nil
	case "vector_signer_sign":
		hash := transactionIn(w.t, arguments).Body.Hash
		w.mu.Lock()
		defer w.mu.Unlock()
		w.signed[hash] = true
		return fmt.Appendf(nil, `{"witness":%q}`, payer.Witness(hash)), nil
	default:
		return nil, fault.New(fault.NotFound, "no such tool")
	}
}

func transactionIn(t *testing.T, object []byte) *tx.Tx {
	var has struct {
		CBOR cardano.Hex `json:"txCbor"`
	}
	require.NoError(t, json.Unmarshal(object, &has))
	decoded, err := tx.Decode(has.CBOR)
	require.NoError(t, err)
	return decoded
}

func (w *world) received(address cardano.Address) (coins []amount.Lovelace) {
	for _, utxo := range w.UTxOsAt(address) {
		coins = append(coins, utxo.Value.Coin)
	}
	return coins
}

// pay calls vector_pay.
func pay(ctx context.Context, config courier.Config, arguments string) (courier.Answer, error) {
	result, err := courier.Local(courier.New(config).Tools()).Call(ctx, "vector_pay", []byte(arguments))
	var answer courier.Answer
	if err == nil {
		err = json.Unmarshal(result, &answer)
	}
	return answer, err
}

func invoice(key, more string) string {
	return fmt.Sprintf(`{"to":%q,"amount":5,"idempotencyKey":%q%s}`, shop, key, more)
}

func (w *world) mustPay(config courier.Config, arguments string, status courier.Status) courier.Answer {
	w.t.Helper()
	answer, err := pay(w.t.Context(), config, arguments)
	require.NoError(w.t, err)
	require.Equal(w.t, status, answer.Status, answer.Text())
	return answer
}

// failing answers the first call of a tool with a failure, and does not run it.
func failing(tools courier.Tools, tool string, code fault.Code) courier.Tools {
	failed := false
	return toolsFunc(func(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
		if name == tool && !failed {
			failed = true
			return nil, fault.New(code, "the test says no.")
		}
		return tools.Call(ctx, name, arguments)
	})
}
