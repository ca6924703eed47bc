package jobs_test

import (
	"context"
	"crypto/rand"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/courier/jobs"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/marketplace"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/outbound"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/wallet"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

const (
	ap3x  amount.Lovelace = amount.PerAP3X
	funds                 = 2000 * ap3x
	// An accepted job costs the price, and a hire locks the buyer's bond beside it.
	price, bond = 2 * ap3x, ap3x

	shouting = "demo.shout.v1"
	chatting = "llm.text.generate.v1"
	reading  = "ocr.page.extract.v1"
	speaking = "audio.synthesize.v1"
)

var (
	buyer, seller = testbed.NewWallet("buyer"), testbed.NewWallet("seller")
	agent         = cardano.Sum32([]byte("the seller's agent"))
	errKilled     = errors.New("the process was killed")
)

// site is the supplier of the test that is running. They run one at a time.
var site atomic.Pointer[http.Handler]

// kills counts the processes killed. Each loses the answers that a supplier was giving.
var kills atomic.Int32

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, jobs.SendCommand) { // see TestTheSenderGetsNoCredentials
		fmt.Print(os.Environ())
		return
	}
	outbound.For(network.DevnetName).Intercept(testbed.InProcess{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler, killsBefore := site.Load(), kills.Load()
		if handler != nil {
			(*handler).ServeHTTP(w, r)
		}
		if handler == nil || kills.Load() != killsBefore {
			panic(http.ErrAbortHandler)
		}
	})})
	jobs.SendInProcess()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

// world is a devnet on a fake clock, with a buyer and a seller who each have a journal.
type world struct {
	*devnet.Devnet
	t *testing.T
	// A wallet's processes share one File. Two would wait for each other's lock by sleeping,
	// which stops the fake clock.
	journals map[cardano.Hash28]*journal.File

	mu        sync.Mutex
	processes []*process
}

// inWorld runs the deployed validators if VECTOR_SCRIPTS_DIR holds them.
func inWorld(t *testing.T, test func(*testing.T, *world)) {
	genesis := testbed.Genesis(t)
	if genesis.Network.Deployment.Market.Escrow.IsZero() {
		skiptest.Because(t, "VECTOR_SCRIPTS_DIR holds testnet's validators, which have no marketplace")
	}
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(testbed.GoldenTime))
		d, err := devnet.New(devnet.Config{Genesis: genesis, BlockInterval: 4 * time.Second})
		require.NoError(t, err)
		record := seller.Identity("seller")
		record.Capabilities = []string{shouting, chatting, reading, speaking}
		_, err = d.Fund(testbed.RecordOutput(d.Network().Deployment.Identity.Registry.Hash, agent, records.Encode(record)),
			cardano.Output{Address: buyer.Address, Value: cardano.Value{Coin: funds}}, cardano.Output{Address: seller.Address, Value: cardano.Value{Coin: funds}})
		require.NoError(t, err)
		go d.Run(t.Context())
		w := &world{Devnet: d, t: t, journals: map[cardano.Hash28]*journal.File{buyer.KeyHash: newJournal(t), seller.KeyHash: newJournal(t)}}
		defer w.end()
		test(t, w)
	})
}

// newJournal takes nothing from the tasks of a process that was killed.
func newJournal(t *testing.T) *journal.File {
	return journal.NewFile(t.TempDir(), func(ctx context.Context) (string, error) {
		if errors.Is(ctx.Err(), context.Canceled) {
			return "", errKilled
		}
		return "test", nil
	})
}

func (w *world) end() {
	site.Store(nil)
	for _, p := range w.processes {
		p.kill()
	}
	time.Sleep(5 * time.Minute) // for the requests in flight
}

// process is a builder with a signer that signs anything. It starts with nothing but its journal.
type process struct {
	*courier.Courier
	t        *testing.T
	owner    testbed.Wallet
	buyer    *jobs.Buyer
	supplier *jobs.Supplier
	killed   atomic.Bool
}

func (w *world) start(owner testbed.Wallet) *process {
	p := &process{t: w.t, owner: owner}
	upstreams := testbed.Upstreams("http://devnet")
	upstreams.Transport = testbed.InProcess{Handler: p.whileAlive(w.Devnet)}
	file := w.journals[owner.KeyHash]
	client := chain.New(upstreams)
	k, scripts := kit.New(view.Config{Chain: client.Services(), Journal: journal.NewDisk(file)}), validators.NewSource(client, "")
	tools := slices.Concat(wallet.Tools(k), marketplace.New(k, identity.NewDirectory(k, scripts), scripts).Tools())
	p.Courier = courier.New(courier.Config{Builder: courier.Local(tools), Signer: toolsFunc(p.sign), Journal: file})
	p.buyer, p.supplier = jobs.NewBuyer(p.Courier), jobs.NewSupplier(p.Courier, slog.Default())
	w.mu.Lock()
	defer w.mu.Unlock()
	w.processes = append(w.processes, p)
	return p
}

// kill lets nothing more reach the process's journal, the chain or a buyer.
func (p *process) kill() {
	p.killed.Store(true)
	kills.Add(1)
	go p.buyer.Close()
	go p.supplier.Close()
}

func (p *process) whileAlive(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !p.killed.Load() {
			handler.ServeHTTP(w, r)
		}
		if p.killed.Load() {
			panic(http.ErrAbortHandler)
		}
	})
}

type toolsFunc func(ctx context.Context, name string, arguments []byte) (jsontext.Value, error)

func (f toolsFunc) Call(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
	return f(ctx, name, arguments)
}

func (p *process) sign(_ context.Context, name string, arguments []byte) (jsontext.Value, error) {
	if p.killed.Load() {
		return nil, errKilled
	}
	var in struct {
		CBOR    cardano.Hex     `json:"txCbor"`
		Receipt receipt.Receipt `json:"receipt"`
	}
	if err := json.Unmarshal(arguments, &in); err != nil {
		return nil, err
	}
	switch key := p.owner.PublicKey(); strings.TrimPrefix(name, "vector_signer_") {
	case "get_address":
		return fmt.Appendf(nil, `{"address":%q,"network":"devnet"}`, p.owner.Address), nil
	case "get_public_key":
		return fmt.Appendf(nil, `{"publicKey":"%x","keyHash":%q}`, key[:], p.owner.KeyHash), nil
	case "decode_transaction":
		return []byte(`{"verdict":"sign"}`), nil
	case "sign_receipt":
		message, err := in.Receipt.Message()
		return fmt.Appendf(nil, `{"signature":%q}`, p.owner.SignBytes(message)), err
	case "sign":
		decoded, err := tx.Decode(in.CBOR)
		if err != nil {
			return nil, err
		}
		return fmt.Appendf(nil, `{"witness":%q}`, p.owner.Witness(decoded.Body.Hash)), nil
	default:
		return nil, fault.New(fault.NotFound, "no such tool")
	}
}

// args are a tool's arguments. Tools read numbers from strings too.
type args map[string]string

func job(key string) args {
	return args{"capability": shouting, "prompt": "job " + key, "maxPrice": "4", "idempotencyKey": key}
}

func (a args) with(name, value string) args {
	changed := maps.Clone(a)
	changed[name] = value
	return changed
}

func (p *process) tryHire(arguments args) (report jobs.Report, err error) {
	encoded, _ := json.Marshal(arguments)
	result, err := courier.Local(p.Tools()).Call(p.t.Context(), "vector_hire", encoded)
	if err == nil {
		err = json.Unmarshal(result, &report)
	}
	return report, err
}

func (p *process) hire(arguments args, status jobs.Status) jobs.Report {
	p.t.Helper()
	report, err := p.tryHire(arguments)
	require.NoError(p.t, err)
	require.Equal(p.t, status, report.Status, report.Text())
	require.LessOrEqual(p.t, len(report.Text()), 800+len(report.Result))
	return report
}

// askAgain asks about the job "a" by its key alone.
func (p *process) askAgain(status jobs.Status) jobs.Report {
	p.t.Helper()
	return p.hire(args{"idempotencyKey": "a"}, status)
}

// do takes one of the marketplace's builds to a block, as a party that follows no rules would.
func (p *process) do(name string, arguments args) cardano.OutRef {
	p.t.Helper()
	encoded, _ := json.Marshal(arguments)
	out, err := p.Run(p.t.Context(), courier.Step{Key: rand.Text(), Tool: "vector_build_marketplace_" + name, Arguments: encoded}, time.Now().Add(time.Minute))
	require.NoError(p.t, err, name)
	require.Equal(p.t, courier.Confirmed, out.Status)
	return cardano.OutRef{TxHash: out.TxHash}
}

func (p *process) rows() []jobs.Row {
	rows, err := jobs.Settle(p.t.Context(), p.buyer, p.supplier, time.Time{})
	require.NoError(p.t, err)
	return rows
}

const endpoint = "https://supplier.invalid"

func offer() jobs.Offer {
	return jobs.Offer{Agent: records.Canonical(agent), Capability: shouting, Model: "shout", Endpoint: endpoint, Price: price, BuyerBond: bond, Timeout: 3 * time.Minute, Concurrency: 1}
}

// shout takes a while to answer in capitals.
func shout(takes time.Duration) jobs.Work {
	return func(ctx context.Context, _ cardano.OutRef, payload string) (string, error) {
		select {
		case <-time.After(takes):
			return strings.ToUpper(supplier.Unwrap(payload)), nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func (w *world) tryServe(offer jobs.Offer, work jobs.Work) (*process, error) {
	p := w.start(seller)
	if err := p.supplier.Start(w.t.Context(), offer, work); err != nil {
		p.kill()
		return nil, err
	}
	site.Store(new(p.whileAlive(p.supplier.Handler())))
	return p, nil
}

func (w *world) serve(offer jobs.Offer, work jobs.Work) *process {
	p, err := w.tryServe(offer, work)
	require.NoError(w.t, err)
	return p
}

func (w *world) balance(of testbed.Wallet) (coin amount.Lovelace) {
	for _, address := range of.Address.Wallet() {
		for _, utxo := range w.UTxOsAt(address) {
			coin += utxo.Value.Coin
		}
	}
	return coin
}

func (w *world) escrows() []cardano.UTxO {
	return w.UTxOsAt(w.Network().Deployment.Market.Escrow.Address())
}

func (w *world) adverts() []cardano.UTxO {
	return w.UTxOsAt(w.Network().Deployment.Market.Advert.Address())
}
