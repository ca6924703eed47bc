package jobs

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

const codeNotPosted fault.Code = "not_posted"

var errPostedTooLate = fault.New(codeNotPosted, "the escrow could not be posted within %s, and nothing was locked. Repeat the whole call to try again.", postTime)

type postArguments struct {
	Advert     cardano.OutRef `json:"advert_ref"`
	PromptHash cardano.Hash32 `json:"prompt_hash"`
	Vault      cardano.OutRef `json:"vault_ref,omitzero"`
	Minutes    int            `json:"valid_minutes,omitzero"`
}

// post has one step for all that is ever ordered under a key, so at most one escrow can confirm.
func (b *Buyer) post(ctx context.Context, key string, h hire) error {
	step := courier.Step{
		Key: "hire/" + h.Name, Tool: buildTool + "post_escrow", Keys: h.keys(), Reason: "Hire " + h.Name,
		Check: func(built *tx.Tx) error { return b.checkPost(ctx, key, built) },
	}
	if !time.Now().Before(h.PostBy) {
		return b.giveUpPost(ctx, key, step)
	}
	out, err := b.runPost(ctx, step, h)
	switch {
	case out.Status == courier.Confirmed:
		return b.posted(ctx, key, out)
	case err == nil || ctx.Err() != nil:
		return out.Trouble
	}
	tried := h.PostBy
	return b.hires.update(ctx, key, func(h *hire) {
		switch {
		case !h.Posting || !h.PostBy.Equal(tried): // a newer call gets a try of its own
		case out.Status == courier.Held && !out.Signed:
			h.Posting, h.Hold = false, hold{out.Hold.Reason, out.Hold.Command}
		default:
			h.PostBy, h.Failure = time.Time{}, failureOf(err)
		}
	})
}

func (b *Buyer) runPost(ctx context.Context, step courier.Step, h hire) (courier.Outcome, error) {
	arguments := postArguments{Advert: h.Advert, PromptHash: h.Job.PromptHash()}
	if h.Delegation.IsZero() {
		return run(ctx, b.client, step, arguments, stepWait)
	}
	select {
	case b.vaultTurn <- struct{}{}:
		defer func() { <-b.vaultTurn }()
	case <-ctx.Done():
		return courier.Outcome{}, ctx.Err()
	}
	v, err := b.findVault(ctx, vaultQuery{Delegation: h.Delegation})
	if err != nil {
		return courier.Outcome{}, err
	}
	step.Tool, arguments.Vault, arguments.Minutes = "vector_build_vault_pay", v.Ref, 3
	return run(ctx, b.client, step, arguments, stepWait)
}

// giveUpPost frees the key, but only once nothing that was signed can confirm.
func (b *Buyer) giveUpPost(ctx context.Context, key string, step courier.Step) error {
	out, err := b.Withdraw(ctx, step)
	switch out.Status {
	case courier.Confirmed:
		return b.posted(ctx, key, out)
	case courier.Withdrawn:
		return b.hires.update(ctx, key, func(h *hire) {
			if h.Posting && !time.Now().Before(h.PostBy) {
				h.Posting, h.Job.Content, h.Failure = false, "", cmp.Or(h.Failure, failureOf(errPostedTooLate))
			}
		})
	default:
		return err
	}
}

func (b *Buyer) posted(ctx context.Context, key string, out courier.Outcome) error {
	built, err := builtBy[struct {
		escrow
		Endpoint string `json:"endpoint_url"`
	}](out)
	if err != nil {
		return err
	}
	e := escrow{locator: locator{cardano.OutRef{TxHash: out.TxHash}, built.Terms}, State: Open, DeliverBy: built.DeliverBy, Cost: built.Cost, Lock: built.Lock, Fees: out.Fee}
	return b.hires.update(ctx, key, func(h *hire) {
		if h.Escrow == (escrow{}) {
			h.Escrow, h.Endpoint = e, built.Endpoint
			h.Posting, h.PostBy, h.Hold, h.Failure = false, time.Time{}, hold{}, failure{}
		}
	})
}

// checkPost holds a transaction to the order as the journal has it now.
func (b *Buyer) checkPost(ctx context.Context, key string, built *tx.Tx) error {
	h, err := b.hires.Get(ctx, key)
	if err != nil {
		return err
	}
	if !h.Posting || !time.Now().Before(h.PostBy) {
		return errPostedTooLate
	}
	outputs := built.Body.Outputs
	if len(outputs) == 0 || !h.mayPost(0, outputs[0]) {
		return mismatch("it does not post the escrow that was ordered")
	}
	if lock, fees := outputs[0].Value.Coin, built.Body.Fee+settleFee; lock > h.MaxPrice || fees > h.MaxPrice-lock {
		return overPrice(h.MaxPrice, lock, fees)
	}
	return b.paysOnly(ctx, h.mayPost)(built)
}

// collateralReserve is what a settlement needs in the wallet beside its fee: the collateral, and the
// least that an output returning the rest can hold.
const collateralReserve amount.Lovelace = 1_600_000

// keepMeansToSettle refuses a transaction after which the wallet could not accept its open hires.
func (b *Buyer) keepMeansToSettle(ctx context.Context, wallet cardano.Address, built *tx.Tx) error {
	open, err := b.hires.Open(ctx)
	if err != nil {
		return err
	}
	var unsettled amount.Lovelace
	for key, h := range open {
		if strings.HasPrefix(key, courier.WalletKey(wallet, "")) && (h.Posting || h.Escrow.isLive()) {
			unsettled++
		}
	}
	var change amount.Lovelace
	leaving, needed := built.Body.Fee, collateralReserve+unsettled*settleFee
	for _, output := range built.Body.Outputs {
		if output.Address == wallet {
			change += output.Value.Coin
		} else if len(built.Body.Collateral) == 0 {
			leaving += output.Value.Coin // with a script, the coin may be the script's
		}
	}
	if unsettled == 0 || change >= needed {
		return nil
	}
	spendable, err := b.Spendable(ctx, wallet)
	if err == nil && spendable < leaving+needed {
		err = fault.New(txbuild.CodeInsufficientFunds, "this would leave the wallet less than the %s that it needs to settle %d open hire(s), whose bonds would be lost. Wait for them, or add coin.", needed, uint64(unsettled))
	}
	return err
}
