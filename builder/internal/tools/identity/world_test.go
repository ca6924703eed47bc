package identity_test

import (
	"encoding/json/v2"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/registry"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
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

// args are loose so that a test can send wrong ones.
type args map[string]any

func (a args) with(more args) args {
	joined := maps.Clone(a)
	maps.Copy(joined, more)
	return joined
}

func party(role string, signer testbed.Wallet) args {
	return args{"role": role, "signer": signer.KeyHash}
}

func key(holder testbed.Wallet, purposes ...string) args {
	return args{"key": holder.PublicKey(), "purposes": purposes}
}

// world is the tools of both registries on a devnet.
type world struct {
	*testbed.Chain
	t     testing.TB
	tools []tool.Tool
	// golden is nil if the test's transactions are not kept.
	golden *testbed.Golden
}

func newWorld(t testing.TB, c *testbed.Chain) *world {
	w := &world{Chain: c, t: t}
	w.restart()
	c.Give(ada.Address, 5000*ap3x)
	return w
}

// restart makes the tools forget where records are.
func (w *world) restart() {
	scripts := validators.NewSource(w.Client, "")
	directory := identity.NewDirectory(w.Kit, scripts)
	w.tools = slices.Concat(identity.Tools(directory), registry.Tools(w.Kit, directory, scripts))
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

// result is a tool's structured content and its text.
type result struct {
	gjson.Result
	text string
}

func (r result) at(path string) string { return r.Get(path).String() }

func (w *world) call(suffix string, arguments args) (result, error) {
	w.t.Helper()
	i := slices.IndexFunc(w.tools, func(t tool.Tool) bool { return strings.HasSuffix(t.Name, "_"+suffix) })
	require.GreaterOrEqual(w.t, i, 0, suffix)
	if strings.HasPrefix(w.tools[i].Name, "vector_build_") {
		arguments = args{"changeAddress": ada.Address}.with(arguments)
	}
	raw, err := json.Marshal(arguments)
	require.NoError(w.t, err)
	out, err := w.tools[i].Call(w.t.Context(), raw)
	if err != nil {
		return result{}, err
	}
	raw, err = json.Marshal(out)
	require.NoError(w.t, err)
	return result{gjson.ParseBytes(raw), out.Text()}, nil
}

func (w *world) ok(suffix string, arguments args) result {
	w.t.Helper()
	r, err := w.call(suffix, arguments)
	require.NoError(w.t, err)
	return r
}

func (w *world) refused(suffix string, arguments args, code fault.Code, words string) {
	w.t.Helper()
	_, err := w.call(suffix, arguments)
	if assert.ErrorContains(w.t, err, words) {
		assert.Equal(w.t, code, fault.CodeOf(err), err)
	}
}

// run builds a transaction, and submits it with just the signatures that it lists.
func (w *world) run(suffix string, arguments args) result {
	w.t.Helper()
	built := w.ok(suffix, arguments)
	signed := cardano.Must[cardano.Hex](built.at("txCbor"))
	for _, wallet := range everyone {
		if strings.Contains(built.at("required_signers"), wallet.KeyHash.String()) {
			signed = wallet.Sign(w.t, signed)
		}
	}
	if w.golden != nil {
		w.golden.Submit(suffix, signed)
	} else {
		require.NoError(w.t, w.Client.Submit(w.t.Context(), signed))
	}
	return built
}

// register gives the arguments that name the new agent.
func (w *world) register(name string, controller testbed.Wallet, more args) args {
	w.t.Helper()
	return args{"did": w.run("identity_register", args{"name": name, "controller": controller.PublicKey()}.with(more)).at("did")}
}

// put is register for a test that is not about registering.
func (w *world) put(record records.Identity) args {
	return args{"did": records.Canonical(w.PutIdentity(record)).String()}
}

func (w *world) status(agent args) string {
	w.t.Helper()
	return w.ok("resolve_did", agent).at("status")
}

func (w *world) wait(d time.Duration) {
	w.t.Helper()
	_, err := w.Advance(d)
	require.NoError(w.t, err)
}

// in gives the time that far from the chain's tip.
func (w *world) in(d time.Duration) int64 { return w.Env().Now().Add(d).UnixMilli() }
