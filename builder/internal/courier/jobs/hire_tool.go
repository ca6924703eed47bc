package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

type hireArguments struct {
	Capability string         `json:"capability,omitzero"`
	Advert     cardano.OutRef `json:"advert_ref,omitzero"`
	Prompt     tool.Verbatim  `json:"prompt,omitzero"`
	Image      string         `json:"image,omitzero" doc:"Path, for OCR"`
	Options    tool.JSON      `json:"options,omitzero"`
	MaxPrice   amount.AP3X    `json:"maxPrice,omitzero" doc:"AP3X at risk, with bonds and fees"`
	Vault      string         `json:"vault,omitzero"`
	Key        string         `json:"idempotencyKey"`
	Timeout    int            `json:"timeoutSeconds" default:"50" min:"0" max:"300"`
}

func (b *Buyer) tool() tool.Tool {
	return tool.New(tool.Spec{
		Name: "vector_hire", Title: "Hire an agent", Failure: "Failed to hire", Waits: true,
		Effect:      tool.Writes | tool.Irreversible | tool.Idempotent | tool.OpenWorld,
		Description: "Hire a marketplace agent by capability or advert_ref: pays, and returns its result. One key hires once.",
	}, b.hire)
}

func (b *Buyer) hire(ctx context.Context, in hireArguments) (Report, error) {
	if err := courier.CheckKey(in.Key); err != nil {
		return Report{}, err
	}
	ctx, deadline, cancel := courier.Patience{Timeout: in.Timeout}.Begin(ctx)
	defer cancel()
	key, err := b.keyOf(ctx, in.Key)
	if err != nil {
		return Report{}, err
	}
	if err := b.begin(ctx, key, in); err != nil {
		return Report{}, err
	}
	b.hires.wake(key)
	h, err := b.hires.await(ctx, key, deadline, hire.isWorthReporting)
	switch {
	case err != nil:
		return Report{}, err
	case h.Name == "":
		return Report{}, fault.New(fault.NotFound, "no hire has this idempotencyKey. To begin one, give capability or advert_ref, prompt and maxPrice too.")
	case h.isUnposted():
		return Report{}, h.Failure.asError()
	}
	return b.report(key, h), nil
}

// isWorthReporting spares a caller the wait for a refund, which takes until the deadline.
func (h hire) isWorthReporting() bool {
	return !h.IsOpen() || !h.Posting && h.Failure != failure{} && h.Escrow.State != Submitted && h.Escrow.Settling == ""
}

// begin records a new hire, or renews an earlier one's time to post. The key alone does only that.
func (b *Buyer) begin(ctx context.Context, key string, in hireArguments) error {
	var fresh hire
	if in != (hireArguments{Key: in.Key, Timeout: in.Timeout}) {
		input, err := in.input()
		if err != nil {
			return err
		}
		known, err := b.hires.Get(ctx, key)
		if err != nil {
			return err
		}
		if fresh.Details = in.digest(input); known.isUnposted() {
			fresh.Name, fresh.Began, fresh.Posting = in.Key, time.Now(), true
			if fresh.order, err = b.prepare(ctx, in, input); err != nil {
				return err
			}
		}
	}
	var reused error
	err := b.hires.update(ctx, key, func(h *hire) {
		if h.isUnposted() && fresh.Posting {
			*h = fresh
		}
		if !fresh.Details.IsZero() && fresh.Details != h.Details {
			reused = fault.New(courier.CodeKeyReused, "this idempotency key was used at %s for another job, and nothing was done now. Give the key alone to see that job, or a new key to hire again.", courier.When(h.Began))
		} else if h.Posting || h.Hold != (hold{}) {
			h.Posting, h.PostBy, h.Hold, h.Failure = true, time.Now().Add(postTime), hold{}, failure{}
		}
	})
	return cmp.Or(err, reused)
}

func (in hireArguments) input() (input supplier.Input, err error) {
	switch {
	case (in.Capability == "") == (in.Advert == cardano.OutRef{}):
		return input, fault.Invalid("capability", "give either capability or advert_ref.")
	case in.MaxPrice == 0:
		return input, fault.Invalid("maxPrice", "is required: the most AP3X that this job may lose, bonds and fees included.")
	}
	input = supplier.Input{Text: string(in.Prompt), Request: []byte(in.Options)}
	if in.Image != "" {
		if input.Image, err = readImage(in.Image); err != nil {
			return input, fault.Invalid("image", "cannot be read: %v.", err)
		}
	}
	return input, nil
}

// readImage leaves it to supplier.NewJob to refuse what is no image, so that an agent
// cannot send a stranger any other file.
func readImage(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not an ordinary file")
	case info.Size() > supplier.MaxImage:
		return nil, fmt.Errorf("it has %d bytes, and a supplier takes at most %d", info.Size(), supplier.MaxImage)
	}
	return os.ReadFile(path)
}

func (in hireArguments) digest(input supplier.Input) cardano.Hash32 {
	image := cardano.Sum32(input.Image)
	var details []byte
	for _, part := range []string{in.Capability, in.Advert.String(), input.Text, image.String(), string(input.Request), in.MaxPrice.Decimal(), in.Vault} {
		details = wire.Text(details, part)
	}
	return cardano.Sum32(details)
}
