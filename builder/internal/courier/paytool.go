package courier

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/compose"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type paymentArguments struct {
	To     *Payee       `json:"to,omitzero" doc:"Address or DID"`
	Amount *amount.AP3X `json:"amount,omitzero" doc:"AP3X; 2 by default with assets"`
	Assets tool.Assets  `json:"assets,omitzero" doc:"Policy id + hex name: quantity"`
	Memo   string       `json:"memo,omitzero" doc:"Public, for good"`
}

// listedPayment is paymentArguments without the descriptions, which a model has just read.
type listedPayment struct {
	To     *Payee       `json:"to"`
	Amount *amount.AP3X `json:"amount,omitzero"`
	Assets tool.Assets  `json:"assets,omitzero"`
	Memo   string       `json:"memo,omitzero"`
}

type payArguments struct {
	paymentArguments
	Payments []listedPayment `json:"payments,omitzero"`
	File     string          `json:"file,omitzero" doc:"Path of a CSV with address and amount columns"`
	Key      string          `json:"idempotencyKey" doc:"Names this payment, such as its invoice. One key pays once, ever"`
	Patience
}

func (c *Courier) payTool(ctx context.Context, in payArguments) (Answer, error) {
	payments, err := in.payments()
	if err != nil {
		return Answer{}, err
	}
	order, err := NewOrder(WithMemo(payments, in.Memo))
	if err != nil {
		return Answer{}, err
	}
	ctx, deadline, cancel := in.Begin(ctx)
	defer cancel()
	receipt, err := c.Pay(ctx, order, Job{Key: in.Key, Deadline: deadline})
	if err != nil {
		return Answer{}, receipt.Explain(err)
	}
	return receipt.Answer(), nil
}

func (in payArguments) payments() ([]Payment, error) {
	single, listed, filed := in.To != nil || in.Amount != nil || len(in.Assets) > 0, len(in.Payments) > 0, in.File != ""
	switch {
	case single && !listed && !filed && in.To != nil:
		payment, err := listedPayment(in.paymentArguments).payment("payment")
		return []Payment{payment}, err
	case filed && !single && !listed:
		return ReadPayouts(in.File)
	case !listed || single || filed:
		return nil, fault.Invalid("to", "give just one of: to with amount, payments, or file.")
	}
	payments := make([]Payment, len(in.Payments))
	for i, listed := range in.Payments {
		var err error
		if payments[i], err = listed.payment(fmt.Sprintf("payments[%d]", i)); err != nil {
			return nil, err
		}
	}
	return payments, nil
}

func (l listedPayment) payment(source string) (p Payment, err error) {
	coin := amount.Lovelace(compose.TokenCarrier)
	if l.Amount != nil {
		coin = l.Amount.Lovelace()
	} else if len(l.Assets) == 0 {
		return p, fault.Invalid(source, "needs an amount, or assets.")
	}
	p = Payment{To: *l.To, Memo: l.Memo, Source: source}
	p.Value, err = l.Assets.With(coin, source+".assets")
	return p, err
}

// WithMemo gives a memo to each of the payments that has none.
func WithMemo(payments []Payment, memo string) []Payment {
	for i := range payments {
		if payments[i].Memo == "" {
			payments[i].Memo = memo
		}
	}
	return payments
}
