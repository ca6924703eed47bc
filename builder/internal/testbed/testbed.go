// Package testbed runs a devnet within a test, with a tool kit on it and wallets
// that sign. Use it from an external test package if the devnet imports yours.
package testbed

import (
	"crypto/ed25519"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Chain is a devnet on loopback. It makes no empty blocks.
type Chain struct {
	*devnet.Devnet
	URL    string
	Client *chain.Client
	Kit    *kit.Kit
	t      testing.TB
}

// Start serves a chain that confirms each transaction as it is accepted. It runs
// the deployed validators if VECTOR_SCRIPTS_DIR holds them.
func Start(t testing.TB) *Chain { return start(t, 0) }

// StartPaused serves a chain whose mempool waits for Forge.
func StartPaused(t testing.TB) *Chain { return start(t, time.Hour) }

func start(t testing.TB, blockInterval time.Duration) *Chain {
	t.Helper()
	return StartWith(t, devnet.Config{Genesis: Genesis(t), BlockInterval: blockInterval})
}

// Genesis has the deployed validators if VECTOR_SCRIPTS_DIR holds them, and otherwise the stand-ins.
func Genesis(t testing.TB) validators.Genesis {
	t.Helper()
	genesis, err := validators.NewGenesis(validators.Folder(os.Getenv("VECTOR_SCRIPTS_DIR")))
	require.NoError(t, err)
	return genesis
}

// StartWith serves the chain that config describes.
func StartWith(t testing.TB, config devnet.Config) *Chain {
	t.Helper()
	store := &evidenceJournal{Store: journal.NewMemory(), t: t}
	config.Accepted = store.accepted
	d, err := devnet.New(config)
	require.NoError(t, err)
	server := httptest.NewServer(d)
	t.Cleanup(server.Close)
	client := chain.New(Upstreams(server.URL))
	t.Cleanup(client.Close)
	return &Chain{d, server.URL, client, kit.New(view.Config{Chain: client.Services(), Journal: store}), t}
}

// Upstreams points a client at the devnets served at the URLs.
func Upstreams(urls ...string) chain.Config {
	config := chain.Config{Ogmios: urls, Koios: urls}
	for _, url := range urls {
		config.Submit = append(config.Submit, url+devnet.SubmitPath)
	}
	return config
}

// Give creates one output that can be spent at once.
func (c *Chain) Give(address cardano.Address, coin amount.Lovelace, tokens ...cardano.Token) cardano.UTxO {
	c.t.Helper()
	return c.Create(cardano.Output{Address: address, Value: cardano.NewValue(coin, tokens...)})[0]
}

// Create is Fund for outputs that must be accepted.
func (c *Chain) Create(outputs ...cardano.Output) []cardano.UTxO {
	c.t.Helper()
	utxos, err := c.Fund(outputs...)
	require.NoError(c.t, err)
	return utxos
}

// Wait moves the chain's clock.
func (c *Chain) Wait(d time.Duration) {
	c.t.Helper()
	_, err := c.Advance(d)
	require.NoError(c.t, err)
}

// Wallet is a throwaway key.
type Wallet struct {
	Address cardano.Address
	KeyHash cardano.Hash28
	key     ed25519.PrivateKey
}

// NewWallet always makes the same wallet of the same name.
func NewWallet(name string) Wallet {
	seed := cardano.Sum32([]byte(name))
	key := ed25519.NewKeyFromSeed(seed[:])
	hash := cardano.Sum28(key.Public().(ed25519.PublicKey))
	return Wallet{Address: cardano.BaseAddress(hash, cardano.Sum28(seed[:])), KeyHash: hash, key: key}
}

// Witness signs a transaction's hash.
func (w Wallet) Witness(hash cardano.Hash32) tx.Witness {
	return tx.Witness{
		PublicKey: [ed25519.PublicKeySize]byte(w.key.Public().(ed25519.PublicKey)),
		Signature: [ed25519.SignatureSize]byte(ed25519.Sign(w.key, hash[:])),
	}
}

// Sign adds the wallet's witness to a transaction.
func (w Wallet) Sign(t require.TestingT, unsigned []byte) []byte {
	decoded, err := tx.Decode(unsigned)
	require.NoError(t, err)
	return decoded.WithWitnesses(w.Witness(decoded.Body.Hash))
}
