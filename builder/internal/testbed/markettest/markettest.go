// Package markettest sets up a marketplace on a devnet, with one buyer and one supplier,
// and calls its tools as a client would.
package markettest

import (
	"encoding/json/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/marketplace"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/vault"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

// The supplier's advert.
const (
	Capability = "demo.echo.v1"
	Model      = "echo-1"
	Payload    = "Say hello."
	// Processing is its max_processing_ms.
	Processing = 5 * time.Minute
)

// Args are a tool's arguments.
type Args = testbed.Args

// World is a chain whose clock stands still until it is advanced.
type World struct {
	*testbed.Chain
	testbed.Caller
	// Golden is nil unless the world came from StartGolden.
	Golden          *testbed.Golden
	Contracts       network.Market
	Buyer, Supplier testbed.Wallet
	Agent           cardano.Hash32
	// Endpoint is what adverts give. A test that lists suppliers or sends a job sets it to its own server.
	Endpoint string
}

// Start runs the deployed validators if VECTOR_SCRIPTS_DIR holds them.
func Start(t testing.TB) *World {
	genesis := testbed.Genesis(t)
	if genesis.Network.Deployment.Market.Escrow.IsZero() {
		skiptest.Because(t, "VECTOR_SCRIPTS_DIR holds testnet's validators, which have no marketplace")
	}
	return populate(t, testbed.StartWith(t, devnet.Config{Genesis: genesis, Clock: func() time.Time { return testbed.GoldenTime }}))
}

// StartGolden compares the test's transactions with those that the deployed validators accepted.
func StartGolden(t testing.TB) *World {
	golden := testbed.StartGolden(t)
	w := populate(t, golden.Chain)
	w.Golden = golden
	golden.Alias("legacy-advert", w.Contracts.LegacyAdvert.Hash[:])
	golden.Alias("legacy-escrow", w.Contracts.LegacyEscrow.Hash[:])
	return w
}

func populate(t testing.TB, c *testbed.Chain) *World {
	w := &World{Chain: c, Contracts: c.Network().Deployment.Market, Endpoint: "https://supplier.invalid", Caller: testbed.Caller{T: t}}
	w.Buyer, w.Supplier = w.NewWallet("buyer"), w.NewWallet("supplier")
	w.Agent = c.PutIdentity(w.Record("supplier"))
	w.Restart()
	return w
}

// Restart replaces the tools with ones that remember nothing.
func (w *World) Restart() {
	scripts := validators.NewSource(w.Client, "")
	identities := identity.NewDirectory(w.Kit, scripts)
	market := marketplace.New(w.Kit, identities, scripts)
	w.Tools = append(market.Tools(), vault.Tools(w.Kit, identities, scripts, market)...)
}

// NewWallet has 1,000 AP3X.
func (w *World) NewWallet(name string) testbed.Wallet {
	wallet := testbed.NewWallet(name)
	w.Give(wallet.Address, 1000*amount.PerAP3X)
	return wallet
}

// Record is an identity that lists the supplier's key and the capability.
func (w *World) Record(name string) records.Identity {
	record := w.Supplier.Identity(name)
	record.Capabilities = []string{Capability}
	return record
}

// FreezeKoios stops the index at the present block, or lets it catch up.
func (w *World) FreezeKoios(frozen bool) {
	require.NoError(w.T, w.LagKoios(devnet.KoiosLag{Frozen: frozen}))
}

// Balance is the coin of a wallet's key.
func (w *World) Balance(wallet testbed.Wallet) (coin amount.Lovelace) {
	utxos, err := w.Client.UTxOsAt(w.T.Context(), wallet.Address.Wallet()...)
	require.NoError(w.T, err)
	for _, utxo := range utxos {
		coin += utxo.Value.Coin
	}
	return coin
}

// UTxO reads an unspent output.
func (w *World) UTxO(ref cardano.OutRef) cardano.UTxO {
	utxos, err := w.Client.UTxOsByRef(w.T.Context(), ref)
	require.NoError(w.T, err)
	require.Len(w.T, utxos, 1)
	return utxos[0]
}

// Call gives a tool's structured content.
func Call[T any](w *World, name string, args Args) (out T) {
	w.T.Helper()
	require.NoError(w.T, json.Unmarshal([]byte(w.OK(name, args).Raw), &out, json.MatchCaseInsensitiveNames(true)))
	return out
}

// Built has the fields that tests read from any build.
type Built struct {
	Summary                                 string
	TxHash, TermsHash, ResultReceiptHash    cardano.Hash32
	TxCBOR                                  cardano.Hex
	Fee, LockLovelace, CostLovelace         amount.Lovelace
	AdvertRef, EscrowRef, UTxORef, VaultRef cardano.OutRef
}

// By names the wallet that pays.
func By(wallet testbed.Wallet) Args { return Args{"changeAddress": wallet.Address.String()} }

// On names the wallet that pays, and an escrow.
func On(wallet testbed.Wallet, escrow cardano.OutRef) Args {
	return By(wallet).With(Args{"escrow_ref": escrow.String()})
}

// Do builds, signs and confirms. The first signer pays.
func (w *World) Do(name string, args Args, signers ...testbed.Wallet) Built {
	w.T.Helper()
	built := Call[Built](w, name, By(signers[0]).With(args))
	if w.Golden != nil && !built.ResultReceiptHash.IsZero() {
		w.Golden.Alias("receipt hash", built.ResultReceiptHash[:])
	}
	w.Send(name, built.TxCBOR, signers...)
	return built
}

// Send signs and confirms a transaction.
func (w *World) Send(step string, transaction []byte, signers ...testbed.Wallet) {
	w.T.Helper()
	if w.Golden != nil {
		w.Golden.Submit(step, transaction, signers...)
		return
	}
	for _, signer := range signers {
		transaction = signer.Sign(w.T, transaction)
	}
	require.NoError(w.T, w.Client.Submit(w.T.Context(), transaction), step)
}
