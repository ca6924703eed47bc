package identity_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/registry"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

const (
	ap3x = amount.PerAP3X
	day  = 24 * time.Hour
)

// Ada pays for every transaction. The others only sign.
var (
	ada, bob, cat, dan = testbed.NewWallet("ada"), testbed.NewWallet("bob"), testbed.NewWallet("cat"), testbed.NewWallet("dan")
	everyone           = []testbed.Wallet{ada, bob, cat, dan}
)

type args = testbed.Args

func party(role string, signer testbed.Wallet) args {
	return args{"role": role, "signer": signer.KeyHash}
}

func key(holder testbed.Wallet, purposes ...string) args {
	return args{"key": holder.PublicKey(), "purposes": purposes}
}

// world is the tools of both registries on a devnet.
type world struct {
	*testbed.Chain
	testbed.Caller
	// golden is nil if the test's transactions are not kept.
	golden *testbed.Golden
}

func newWorld(t testing.TB, c *testbed.Chain) *world {
	if c.Network().Deployment.Identity.Registry.IsZero() {
		skiptest.Because(t, "VECTOR_SCRIPTS_DIR holds testnet's validators, which have no identity registry")
	}
	return worldOn(t, c)
}

// worldOn takes a chain of any network.
func worldOn(t testing.TB, c *testbed.Chain) *world {
	w := &world{Chain: c, Caller: testbed.Caller{T: t, Payer: ada.Address}}
	w.restart()
	c.Give(ada.Address, 5000*ap3x)
	return w
}

// restart makes the tools forget where records are.
func (w *world) restart() {
	scripts := validators.NewSource(w.Client, "")
	directory := identity.NewDirectory(w.Kit, scripts)
	w.Tools = slices.Concat(identity.Tools(directory), registry.Tools(w.Kit, directory, scripts))
}

func start(t *testing.T) *world {
	t.Parallel()
	return newWorld(t, testbed.Start(t))
}

func startGolden(t *testing.T) *world {
	t.Parallel()
	golden := testbed.StartGolden(t)
	w := newWorld(t, golden.Chain)
	w.golden = golden
	return w
}

// run builds a transaction, and submits it with just the signatures that it lists.
func (w *world) run(suffix string, arguments args) testbed.Result {
	w.T.Helper()
	built := w.OK(suffix, arguments)
	signed := cardano.Must[cardano.Hex](built.At("txCbor"))
	for _, wallet := range everyone {
		if strings.Contains(built.At("required_signers"), wallet.KeyHash.String()) {
			signed = wallet.Sign(w.T, signed)
		}
	}
	if w.golden != nil {
		w.golden.Submit(suffix, signed)
	} else {
		require.NoError(w.T, w.Client.Submit(w.T.Context(), signed))
	}
	return built
}

// register gives the arguments that name the new agent.
func (w *world) register(name string, controller testbed.Wallet, more args) args {
	w.T.Helper()
	return args{"did": w.run("identity_register", args{"name": name, "controller": controller.PublicKey()}.With(more)).At("did")}
}

// put is register for a test that is not about registering.
func (w *world) put(record records.Identity) args {
	return args{"did": records.Canonical(w.PutIdentity(record)).String()}
}

func (w *world) status(agent args) string {
	w.T.Helper()
	return w.OK("resolve_did", agent).At("status")
}

// in gives the time that far from the chain's tip.
func (w *world) in(d time.Duration) int64 { return w.Env().Now().Add(d).UnixMilli() }
