package effects

import (
	"math"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"

	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
)

const (
	// SettlementFees covers a settlement's fee, and the collateral of a few attempts.
	SettlementFees amount.Lovelace = 2 * amount.PerAP3X
	// leastPayout is above the ledger's minimum for an output, to which a small payout is raised.
	leastPayout amount.Lovelace = 2 * amount.PerAP3X
)

// Reserve is what the end of one escrow could take from the wallet. That transaction
// spends an output of the supplier's making, which the signer cannot tell from the
// wallet's own coin.
type Reserve struct {
	Escrow   cardano.OutRef `json:"escrow"`
	Supplier cardano.Hash28 `json:"supplier"`
	// Refund names the vault's owner, if what comes back goes to a vault and not to the wallet.
	Refund    cardano.Hash32  `json:"refund,omitzero"`
	DeliverBy time.Time       `json:"deliverBy"`
	Coin      amount.Lovelace `json:"coin"`
}

// Settlement is a transaction that runs a script, and pays nobody but the wallet, one
// supplier and one vault's owner. Supplier and Refund are zero if they get nothing.
type Settlement struct {
	Supplier cardano.Hash28
	Refund   cardano.Hash32
	// From is the start of its validity. An escrow can be reclaimed once that is past its deadline.
	From time.Time
}

// returnedTo is the datum with which a refund goes back to a vault's owner.
func returnedTo(owner records.Delegator) []byte {
	return records.Encode(records.Vault{Returned: true, Owner: owner})
}

func refundOf(vault Output) cardano.Hash32 {
	return cardano.Sum32(slices.Concat(vault.Address.Bytes(), returnedTo(vault.Vault.Owner)))
}

// vaultRefund is zero unless the escrow's refund goes to a vault.
func (w Wallet) vaultRefund(escrow *records.Escrow) (refund cardano.Hash32) {
	if escrow.Refund == nil {
		return refund
	}
	if back := w.classify(cardano.Output{Address: escrow.Refund.Address, Datum: escrow.Refund.Datum}); back.Vault != nil && back.Vault.Returned {
		return refundOf(back)
	}
	return refund
}

// checkHires takes for a hire only an escrow whose refund goes back where its coin is
// from. Any other could pay a stranger, whichever supplier it names.
func (w Wallet) checkHires(outputs []Output) {
	for i, output := range outputs {
		if output.Role != Hire {
			continue
		}
		back, refund := output.Escrow.Refund, w.vaultRefund(output.Escrow)
		fromWallet := w.Key.Use == keys.Wallet && output.Escrow.Buyer == w.KeyHash() && (back == nil || w.owns(back.Address))
		fromVault := slices.ContainsFunc(outputs, func(o Output) bool { return o.Vault != nil && !o.Vault.Returned && refundOf(o) == refund })
		if !fromWallet && !fromVault {
			outputs[i].Role = ForeignRecord
		}
	}
}

func (w Wallet) reserves(e *Effects) (reserves []Reserve) {
	for i, output := range e.Outputs {
		if output.Role != Hire {
			continue
		}
		escrow := output.Escrow
		reserve := Reserve{
			Escrow: cardano.OutRef{TxHash: e.Body.Hash, Index: uint32(i)}, Supplier: escrow.Supplier, Refund: w.vaultRefund(escrow),
			DeliverBy: escrow.DeliverBy.Time(w.SystemStart),
		}
		// An escrow that promises more than it holds gets no more than it holds.
		held := output.Value.Coin
		reserve.Coin = max(min(escrow.Earnings(), held), leastPayout)
		if !reserve.Refund.IsZero() {
			reserve.Coin = max(held, Plus(reserve.Coin, max(min(escrow.BuyerBond, held), leastPayout)))
		}
		reserve.Coin = Plus(reserve.Coin, SettlementFees)
		reserves = append(reserves, reserve)
	}
	return reserves
}

func (w Wallet) settlement(e *Effects) *Settlement {
	b := e.Body
	if b.ScriptDataHash == nil || b.ValidFrom == nil || b.TTL == nil || b.Donation != nil ||
		len(b.Mint)+len(b.Certificates)+len(b.Withdrawals)+len(b.Votes)+len(b.Proposals)+len(e.TokensCharged) > 0 {
		return nil
	}
	s := &Settlement{From: w.SystemStart.Add(time.Duration(min(*b.ValidFrom, math.MaxUint32)) * time.Second)}
	for _, output := range e.Outputs {
		key, toKey := output.Address.PaymentKey()
		switch {
		case output.Role == Change:
		case toKey && !key.IsZero() && s.Supplier.IsZero():
			s.Supplier = key
		case output.Vault != nil && output.Vault.Returned && s.Refund.IsZero():
			s.Refund = refundOf(output)
		default:
			return nil
		}
	}
	return s
}
