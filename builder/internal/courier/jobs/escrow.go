package jobs

import (
	"context"
	"encoding/json/v2"
	"errors"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const (
	readTool  = "vector_marketplace_"
	buildTool = "vector_build_marketplace_"

	// stepWait is how long one round waits for a block, before it looks at the job again.
	stepWait = 20 * time.Second
	// chainPause is the longest time between two looks at an escrow. A buyer has ten minutes to accept.
	chainPause = 30 * time.Second
)

// State is an escrow's, as vector_marketplace_get_escrow names it.
type State string

// The states that a job tells apart.
const (
	Open      State = "Open"
	Claimed   State = "Claimed"
	Submitted State = "Submitted"
	Accepted  State = "Accepted"
	Released  State = "Released"
	Reclaimed State = "Reclaimed"
	// gone is spent, in a way that Koios does not show yet.
	gone State = "Gone"
)

// action ends an escrow. It is the end of its build tool's name.
type action string

const (
	accept  action = "accept"
	reclaim action = "reclaim"
	release action = "release"
)

var endings = map[action]State{accept: Accepted, reclaim: Reclaimed, release: Released}

// locator finds an escrow from the node alone, whatever Koios knows.
type locator struct {
	Ref   cardano.OutRef `json:"escrow_ref"`
	Terms cardano.Hash32 `json:"terms_hash"`
}

// escrow is what either side records of one.
type escrow struct {
	locator
	State     State     `json:"state"`
	DeliverBy time.Time `json:"deliver_by"`
	// Cost is what accepting pays the supplier, and Lock all that the escrow holds.
	Cost amount.Lovelace `json:"cost_lovelace"`
	Lock amount.Lovelace `json:"lock_lovelace"`
	// Fees are those that this side has paid.
	Fees amount.Lovelace `json:"fees"`
	// Settling is the action that this side has begun. Settlements counts those that have
	// confirmed: there is more than one only if a stranger copied the escrow.
	Settling    action `json:"settling,omitzero"`
	Settlements int    `json:"settlements,omitzero"`
	// Ended is when this side learnt that the escrow is settled for good.
	Ended time.Time `json:"ended,omitzero"`
}

func (e escrow) isLive() bool { return e.locator != locator{} && e.Ended.IsZero() }

// paid is what the supplier has got.
func (e escrow) paid() amount.Lovelace {
	switch e.State {
	case Accepted:
		return e.Cost
	case Released:
		return e.Lock
	default:
		return 0
	}
}

// standing is where the chain shows an escrow to be.
type standing struct {
	State     State           `json:"state"`
	Next      action          `json:"next"`
	Evidence  string          `json:"evidence"`
	Lock      amount.Lovelace `json:"lock_lovelace"`
	Now       time.Time       `json:"now"`
	AcceptBy  time.Time       `json:"accept_by"`
	SettledBy cardano.Hash32  `json:"settled_by"`
}

func (s standing) isSpent() bool { return s.State == gone || !s.SettledBy.IsZero() }

// client is a courier, with the calls that both sides make.
type client struct{ *courier.Courier }

func (c client) keyOf(ctx context.Context, name string) (string, error) {
	wallet, err := c.Wallet(ctx)
	return courier.WalletKey(wallet, name), err
}

func (c client) look(ctx context.Context, e escrow) (standing, error) {
	return courier.Ask[standing](ctx, c.Builder, readTool+"get_escrow", e.locator)
}

// run takes a step further for one round, and gives whatever delays it as an error.
func run[In any](ctx context.Context, c client, step courier.Step, arguments In, wait time.Duration) (out courier.Outcome, err error) {
	if step.Arguments, err = json.Marshal(arguments); err != nil {
		return out, err
	}
	if out, err = c.Run(ctx, step, time.Now().Add(wait)); out.Status == courier.Held {
		err = fault.New(courier.CodeHeld, "the signer holds it for its owner, who can run: %s", out.Hold.Command)
	}
	return out, err
}

// builtBy reads the result of the build that confirmed.
func builtBy[Out any](step courier.Outcome) (out Out, err error) {
	if err := json.Unmarshal(step.Built, &out); err != nil {
		return out, fault.New(courier.CodeBadAnswer, "the builder's answer is not what this version expects.").Because(err)
	}
	return out, nil
}

// failure is a fault as the journal keeps it.
type failure struct {
	Code    fault.Code `json:"code"`
	Message string     `json:"message"`
}

func failureOf(err error) failure {
	if explained, ok := errors.AsType[*fault.Error](err); ok {
		return failure{explained.Code, explained.Message}
	}
	return failure{fault.Internal, untrusted.Clean(err.Error(), shownReason)}
}

func (f failure) asError() *fault.Error { return fault.New(f.Code, "%s", f.Message) }
