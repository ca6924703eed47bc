// Package courier carries transactions from a builder to the signer and on to the
// chain, so that the model need not. It is an ordinary client of both, with exactly
// the agent's rights, and so works on a local builder and a hosted one alike.
//
// Run takes one Step to the chain exactly once. Pay, Sweep and vector_execute are
// jobs made of steps.
package courier

import (
	"context"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Config is what a Courier is made of.
type Config struct {
	Builder, Signer Tools
	// Hosted marks a builder that someone else runs, which is believed in less.
	Hosted  bool
	Journal *journal.File
}

// Courier is safe for concurrent use, also by several processes on one journal.
type Courier struct {
	Config
	// More are tools that stand on the courier, and are offered with its own.
	More []tool.Tool
	// Guard, if set, can refuse the first transaction of any step that settles nothing.
	Guard func(ctx context.Context, wallet cardano.Address, built *tx.Tx) error

	steps journal.Table[journal.Step]
	// builds are those that wait for vector_execute, by hash.
	builds journal.Drafts[journal.Step]
	// turn is held from a build to its submission. Until then the builder would offer
	// the same inputs to the next build.
	turn chan struct{}
}

// New does no I/O.
func New(config Config) *Courier {
	return &Courier{
		Config: config,
		steps:  journal.NewTable[journal.Step](config.Journal, "steps"),
		builds: journal.NewDrafts[journal.Step](config.Journal, "builds"),
		turn:   make(chan struct{}, 1),
	}
}

// Tools lists what the courier adds to a builder.
func (c *Courier) Tools() []tool.Tool {
	const effect = tool.Writes | tool.Irreversible | tool.Idempotent | tool.OpenWorld
	return append([]tool.Tool{
		tool.New(tool.Spec{
			Name: "vector_pay", Title: "Pay", Failure: "Failed to pay", Effect: effect, Waits: true,
			Description: "Pay from the signer's wallet: builds, signs, submits and waits. Give to and amount, or payments, or file. Safe to repeat.",
		}, c.payTool),
		tool.New(tool.Spec{
			Name: "vector_execute", Title: "Execute a build", Failure: "Failed to execute", Effect: effect, Waits: true,
			Description: "Sign, submit and await the transaction of a vector_build_* call. Safe to repeat.",
		}, c.execute),
	}, c.More...)
}

// Identity is a signer's wallet, and the network that it is for.
type Identity struct {
	Address cardano.Address `json:"address"`
	Network string          `json:"network"`
}

const addressTool = "vector_signer_get_address"

// IdentityOf asks a signer for both at once.
func IdentityOf(ctx context.Context, signer Tools) (Identity, error) {
	return Ask[Identity](ctx, signer, addressTool, struct{}{})
}

// Wallet asks the signer for its address.
func (c *Courier) Wallet(ctx context.Context) (cardano.Address, error) {
	wallet, err := IdentityOf(ctx, c.Signer)
	return wallet.Address, err
}

// NetworkOf gives the network that a signer's wallet is for, or "" if it cannot say.
func NetworkOf(ctx context.Context, signer Tools) string {
	wallet, _ := IdentityOf(ctx, signer) // whatever needs the signer reports its failure
	return wallet.Network
}

// Patience is embedded in the arguments of a tool that waits for a block.
type Patience struct {
	Timeout int `json:"timeoutSeconds" default:"45" min:"0" max:"300" doc:"0 returns once submitted"`
}

// Begin gives the time at which waiting ends, and a context that ends a little later,
// so that a stalled upstream cannot keep the answer past a client's 60 seconds.
func (p Patience) Begin(ctx context.Context) (context.Context, time.Time, context.CancelFunc) {
	const usualWait, grace = 45 * time.Second, 5 * time.Second
	wait := time.Duration(p.Timeout) * time.Second
	ctx, cancel := context.WithTimeout(ctx, max(wait, usualWait)+grace)
	stop := tool.ReportWaiting(ctx, max(wait, usualWait)+grace, "sending, and waiting for a block")
	return ctx, time.Now().Add(wait), func() { stop(); cancel() }
}
