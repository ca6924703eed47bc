package devnet

import (
	"context"
	"fmt"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Gift is play money for one address.
type Gift struct {
	Address cardano.Address `json:"address"`
	Amount  *amount.AP3X    `json:"amount,omitzero" doc:"AP3X"`
	Assets  tool.Assets     `json:"assets,omitzero" doc:"Policy id + hex name to quantity"`
}

// Output leaves the coin at zero, which Fund takes for the minimum, if none is named.
func (g Gift) Output() (output cardano.Output, err error) {
	var coin amount.Lovelace
	if g.Amount != nil {
		if coin = g.Amount.Lovelace(); coin == 0 {
			return output, fault.Invalid("amount", "must be above zero.")
		}
	}
	output.Address = g.Address
	output.Value, err = g.Assets.With(coin, "assets")
	return output, err
}

// ClockStep moves the clock forward.
type ClockStep struct {
	Seconds int64 `json:"seconds" min:"0" max:"3153600000"`
}

// Clock is where the chain's clock stands.
type Clock struct {
	Slot uint64    `json:"slot"`
	Time tool.Time `json:"time"`
}

// MoveClock is Advance for a caller's arguments.
func (d *Devnet) MoveClock(_ context.Context, in ClockStep) (Clock, error) {
	env, err := d.Advance(time.Duration(in.Seconds) * time.Second)
	if err != nil {
		return Clock{}, err
	}
	return Clock{env.Slot, tool.Time(env.Now())}, nil
}

// Text is the same for a model to read.
func (a Clock) Text() string {
	return fmt.Sprintf("The devnet's clock has moved.\nSlot: %d\nTime: %s", a.Slot, a.Time)
}

// Heights is where the node and Koios stand.
type Heights struct {
	Node  uint64 `json:"height"`
	Koios uint64 `json:"koiosHeight"`
}

// Control turns one of the devnet's methods into a handler that answers with the heights.
func Control[In any](d *Devnet, apply func(In) error) func(context.Context, In) (Heights, error) {
	return func(_ context.Context, in In) (Heights, error) {
		err := apply(in)
		d.mu.RLock()
		defer d.mu.RUnlock()
		return Heights{d.tip().height, d.index.tip.height}, err
	}
}

// Text is the same for a model to read.
func (h Heights) Text() string {
	return fmt.Sprintf("Done. The devnet's node is at block %d, and its Koios at block %d.", h.Node, h.Koios)
}
