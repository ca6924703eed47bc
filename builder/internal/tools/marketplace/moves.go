package marketplace

import (
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// The intents of an escrow's transactions. They check nothing: their tools do.

// usualValidity is for a build that has no valid_minutes.
var usualValidity = kit.Validity{Minutes: 30}

// until gives an interval that ends by a deadline, and lasts no longer than most.
func until(env ledger.Env, deadline records.Timestamp, most time.Duration) kit.Interval {
	return kit.IntervalUntil(env, timeOf(min(deadline, records.At(env.Now().Add(most)))))
}

// intent spends the escrow within an interval.
func (e escrow) intent(redeemer records.EscrowRedeemer, interval kit.Interval, signers ...cardano.Hash28) txbuild.Intent {
	intent := txbuild.Intent{Spends: []txbuild.Spend{{UTxO: e.utxo, Redeemer: records.Encode(redeemer)}}, Signers: signers}
	interval.Bound(&intent)
	return intent
}

// becomes gives the escrow with another datum and the same value.
func (e escrow) becomes(datum records.Escrow) escrow {
	e.Escrow, e.utxo.Output = datum, cardano.Output{Address: e.utxo.Address, Value: e.utxo.Value, Datum: records.Encode(datum)}
	return e
}

func (e escrow) supplierPayout(params *ledger.Params) cardano.Output {
	return txbuild.AtLeastMinimum(params, cardano.Output{Address: cardano.EnterpriseAddress(e.Supplier), Value: cardano.Value{Coin: e.Earnings()}})
}

// buyerPayout goes to the refund address, or without one to fallback.
func (e escrow) buyerPayout(value cardano.Value, fallback cardano.Address) cardano.Output {
	if e.Refund == nil {
		return cardano.Output{Address: fallback, Value: value}
	}
	return cardano.Output{Address: e.Refund.Address, Value: value, Datum: e.Refund.Datum}
}

func (e escrow) acceptance(env ledger.Env, payer kit.Payer) txbuild.Intent {
	interval := until(env, e.AcceptBy(), time.Duration(usualValidity.Minutes)*time.Minute)
	intent := e.intent(records.EscrowRedeemer{Action: records.AcceptEscrow}, interval, e.Buyer)
	intent.Outputs = []cardano.Output{e.supplierPayout(env.Params)}
	pay(&intent, env, payer, e.buyerPayout(cardano.Value{Coin: e.BuyerBond}, addressOf(e.Buyer, payer)))
	return intent
}

func (e escrow) reclamation(env ledger.Env, payer kit.Payer) txbuild.Intent {
	intent := e.intent(records.EscrowRedeemer{Action: records.ReclaimEscrow}, usualValidity.Interval(env))
	intent.ValidFrom = max(intent.ValidFrom, env.Timeline.SlotFrom(timeOf(e.DeliverBy)))
	value := e.utxo.Value
	if e.Refund == nil {
		// Here the validator wants the total, even of an escrow that holds less. The
		// buyer's wallet makes up the difference, and gets it back in this output.
		intent.Signers, value.Coin = []cardano.Hash28{e.Buyer}, max(value.Coin, e.Total())
	}
	pay(&intent, env, payer, e.buyerPayout(value, addressOf(e.Buyer, payer)))
	return intent
}

func (e escrow) release(env ledger.Env, payer kit.Payer, validity kit.Validity) txbuild.Intent {
	intent := e.intent(records.EscrowRedeemer{Action: records.ReleaseEscrow}, validity.Interval(env), e.Supplier)
	intent.ValidFrom = max(intent.ValidFrom, env.Timeline.SlotFrom(timeOf(e.AcceptBy())))
	pay(&intent, env, payer, cardano.Output{Address: payer.ChangeAddress, Value: cardano.Value{Coin: e.Total()}})
	return intent
}

func timeOf(t records.Timestamp) time.Time { return time.UnixMilli(int64(t)) }
