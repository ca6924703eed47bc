package signing

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
)

// MaxHolds is the most that wait at once.
const MaxHolds = 20

// Stale is the code of an approved transaction that can no longer confirm. Signing it
// would use up the approval for nothing.
const Stale fault.Code = "stale"

// approvedFee is what any transaction for an approved payment may have as its fee. A
// plain payment of the largest size costs a little less.
const approvedFee = amount.PerAP3X

// paymentOf names what a plain payment does, whatever its inputs, change and fee. It is
// zero for any other transaction.
func paymentOf(e *effects.Effects) (payment cardano.Hash32) {
	b := e.Body
	if e.Key.Use != keys.Wallet || len(b.ReferenceInputs)+len(b.Mint)+len(b.RequiredSigners)+len(b.Collateral)+len(b.Certificates)+len(b.Withdrawals)+len(b.Votes)+len(b.Proposals) > 0 ||
		b.ScriptDataHash != nil || b.CollateralReturn != nil || b.TotalCollateral != nil || b.Donation != nil || b.TreasuryValue != nil {
		return payment
	}
	var paid [][]byte
	for _, output := range e.Outputs {
		switch {
		case output.Datum != nil || !output.DatumHash.IsZero() || output.Script != nil:
			return payment
		case output.Role == effects.Payment:
			paid = append(paid, output.AppendCBOR(nil))
		case output.Role != effects.Change:
			return payment
		}
	}
	if paid == nil {
		return payment
	}
	slices.SortFunc(paid, bytes.Compare)
	metadata := cmp.Or(b.AuxDataHash, new(cardano.Hash32))
	return cardano.Sum32(slices.Concat(append(paid, metadata[:])...))
}

// holdFor gives the hold that covers a transaction, or nil: its own, or one for the same
// payment. An approved one comes first.
func holdFor(t *audit.Tx, p policy.Policy, subject audit.Subject, e *effects.Effects) (*audit.Hold, error) {
	own, err := t.Hold(subject)
	if own != nil && own.NewSharedWallet != newSharedWallet(e) && e.NewSharedWallet != nil {
		return nil, nil // the hash does not cover the attached script, and the owner was shown another
	}
	payment := paymentOf(e)
	if own != nil && own.Approved || err != nil || payment.IsZero() {
		return own, err
	}
	holds, err := t.Holds()
	for _, hold := range holds {
		if hold.Wallet != subject.Wallet || hold.Payment != payment || e.Body.Fee > hold.MostFee || !livesNoLonger(p, hold, e, t.Now) {
			continue
		}
		if hold.Approved {
			return &hold, err
		}
		own = cmp.Or(own, &hold)
	}
	return own, err
}

func newSharedWallet(e *effects.Effects) (script cardano.Hash28) {
	if e.NewSharedWallet != nil {
		script = e.NewSharedWallet.Hash()
	}
	return script
}

// livesNoLonger keeps an approval from covering a lifetime that the owner was not shown.
func livesNoLonger(p policy.Policy, hold audit.Hold, e *effects.Effects, now time.Time) bool {
	if hold.ValidUntil != nil && e.Body.TTL == nil {
		return false
	}
	return !p.LivesTooLong(e, now) || slices.Contains(hold.Findings.Rules(), policy.Lifetime)
}

func (s *Signer) placeHold(t *audit.Tx, p policy.Policy, e *effects.Effects, request Request, j judgement) (*audit.Hold, error) {
	hold := &audit.Hold{
		Subject: j.subject, Data: request.Data, BodyOnly: request.BodyOnly, Network: cmp.Or(s.Config.Network, p.Network.Name),
		Key: e.Key, NewSharedWallet: newSharedWallet(e),
		Outflow: e.Outflow, Budgets: p.Budgets(e.Cost), Findings: j.findings, Reason: request.Reason, Seconds: int64(p.HoldFor.Seconds()),
	}
	if hold.Payment = paymentOf(e); !hold.Payment.IsZero() {
		hold.Inputs, hold.MostFee, hold.ValidUntil = e.Body.Inputs, max(e.Body.Fee, approvedFee), e.Body.TTL
	}
	return hold, t.StartHold(hold)
}

// settleSigned uses up the transaction's hold, and notes which held payments it takes an input from.
func settleSigned(t *audit.Tx, j judgement, e *effects.Effects) error {
	if j.hold != nil {
		if err := t.EndHold(j.hold.Subject); err != nil {
			return err
		}
	}
	holds, err := t.Holds()
	for _, hold := range holds {
		if err == nil && !hold.Overtaken && slices.ContainsFunc(hold.Inputs, func(input cardano.OutRef) bool { return slices.Contains(e.Body.Inputs, input) }) {
			hold.Overtaken = true
			err = t.PutHold(hold)
		}
	}
	if err != nil {
		return err
	}
	return t.Settle(j.subject, audit.Signed)
}

// stillPayable stops a held payment's own transaction once another could do better.
func stillPayable(t *audit.Tx, hold audit.Hold, e *effects.Effects) error {
	const rebuild = "Build the same payment again and sign that: the approval covers it."
	chain, known := network.ByName(hold.Network)
	switch {
	case hold.TxHash != e.Body.Hash:
		return nil
	case hold.Overtaken:
		return fault.New(Stale, "a transaction signed since this one was held spends one of its inputs. %s", rebuild)
	case known && hold.ValidUntil != nil && *hold.ValidUntil <= uint64(max(0, t.Now.Unix()-chain.SystemStart.Unix())):
		return fault.New(Stale, "this transaction has expired. %s", rebuild)
	}
	return nil
}

// withStoredBytes completes a request that has only a hash.
func (w *WalletState) withStoredBytes(request Request) (Request, error) {
	if len(request.Data) > 0 || request.TxHash == nil {
		return request, nil
	}
	address, err := w.addressOf(request.Key)
	if err != nil {
		return request, err
	}
	subject := audit.Subject{TxHash: *request.TxHash, Wallet: address}
	err = w.Log.View(func(t *audit.Tx) error {
		hold, err := t.Hold(subject)
		if hold != nil {
			request.Data, request.BodyOnly, request.Reason = hold.Data, hold.BodyOnly, cmp.Or(request.Reason, hold.Reason)
		}
		if hold != nil || err != nil {
			return err
		}
		switch outcome, err := t.Outcome(subject); {
		case err != nil:
			return err
		case outcome == audit.Denied:
			return fault.New(fault.Code(policy.Denied), "the owner denied this transaction. Do not try it again in another form.")
		case outcome == audit.Signed:
			return fault.New(fault.NotFound, "this transaction was signed, and its bytes are not kept. Pass txBody as well for the same witness, at no further charge.")
		}
		return fault.New(fault.NotFound, "no transaction with this hash is held: it never was, its hold has ended, or its payment was made by another. Pass txBody as well.")
	})
	return request, err
}
