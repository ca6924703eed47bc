package courier

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// The limits of an order.
const (
	MaxPayments = 100_000
	MaxMemo     = 1024 // bytes
	maxDID      = 256
	// partBytes is how much of a transaction's 16,384 bytes payments may take. The rest
	// is for inputs and change.
	partBytes = 13_000
)

// Payee is an address, or the DID of an agent that has one.
type Payee struct {
	Address cardano.Address
	DID     string
}

// UnmarshalText reads either form.
func (p *Payee) UnmarshalText(text []byte) error {
	switch name := strings.TrimSpace(string(text)); {
	case !strings.HasPrefix(strings.ToLower(name), "did:"):
		return p.Address.UnmarshalText(text)
	case len(name) > maxDID:
		return errors.New("is too long for a DID")
	default:
		p.DID = name
		return nil
	}
}

func (p Payee) String() string { return cmp.Or(p.DID, p.Address.String()) }

// Payment is one output to be made.
type Payment struct {
	To    Payee
	Value cardano.Value
	Memo  string
	// Source is where the caller wrote it, such as "line 12", for errors.
	Source string
}

// Order is a list of payments, checked and arranged for paying.
type Order struct {
	// Payments keep their order, except that those with the same memo stand together.
	Payments []Payment
	Total    amount.Lovelace
	// Details is a digest of the payments.
	Details cardano.Hash32
}

// NewOrder refuses what can be seen to be wrong without the chain.
func NewOrder(payments []Payment) (Order, error) {
	order := Order{Payments: slices.Clone(payments)}
	if len(payments) == 0 || len(payments) > MaxPayments {
		return order, fault.Invalid("payments", "there are %d, and an order has 1 to %d.", len(payments), MaxPayments)
	}
	firstUse := map[string]int{}
	for i, p := range payments {
		if err := p.check(); err != nil {
			return order, fault.Invalid(p.Source, "%v.", err)
		}
		if p.Value.Coin > math.MaxUint64-order.Total {
			return order, fault.Invalid(p.Source, "the amounts up to here add up to more than exists.")
		}
		order.Total += p.Value.Coin
		if _, used := firstUse[p.Memo]; !used {
			firstUse[p.Memo] = i
		}
	}
	slices.SortStableFunc(order.Payments, func(a, b Payment) int { return firstUse[a.Memo] - firstUse[b.Memo] })
	var details []byte
	for _, p := range order.Payments {
		details = wire.Text(p.Value.AppendCBOR(wire.Text(wire.Bytes(details, p.To.Address.Bytes()), p.To.DID)), p.Memo)
	}
	order.Details = cardano.Sum32(details)
	return order, nil
}

func (p Payment) check() error {
	if _, isScript := p.To.Address.PaymentScript(); isScript {
		return errors.New("the address is a script's, where a plain payment may be lost for good. If that is meant, use vector_build_send_apex with allowScriptAddress")
	}
	if len(p.Memo) > MaxMemo {
		return fmt.Errorf("the memo has %d bytes, and the most is %d", len(p.Memo), MaxMemo)
	}
	if p.Memo == "" {
		return nil
	}
	metadata, err := memoMetadata(p.Memo)
	if err != nil {
		return errors.New("the memo is not UTF-8 text")
	}
	if _, err := txbuild.MetadataFromJSON([]byte(metadata)); err != nil {
		return errors.New("the memo has a control character, for which the chain's index would drop it")
	}
	return nil
}

// memoMetadata is a CIP-20 message, which wallets show.
func memoMetadata(memo string) (tool.JSON, error) {
	if memo == "" {
		return "", nil
	}
	encoded, err := json.Marshal(struct {
		Lines []string `json:"msg"`
	}{[]string{memo}})
	return tool.JSON(encoded), err
}

// size takes a DID's address to be a base address, the longest that an agent has.
func (p Payment) size() int {
	address := p.To.Address
	if address.IsZero() {
		address = cardano.BaseAddress(cardano.Hash28{}, cardano.Hash28{})
	}
	return len(cardano.Output{Address: address, Value: p.Value}.AppendCBOR(nil))
}

// fitting is how many payments from start on one transaction can make. A memo belongs
// to a whole transaction, so only payments with the same one share it.
func (o Order) fitting(start int) int {
	memo := o.Payments[start].Memo
	room, end := partBytes-len(memo)-o.Payments[start].size(), start+1
	for ; end < len(o.Payments) && o.Payments[end].Memo == memo; end++ {
		if room -= o.Payments[end].size(); room < 0 {
			break
		}
	}
	return end - start
}

// Transactions is how many the order needs, unless the wallet's coin is in many pieces.
func (o Order) Transactions() (count int) {
	for start := 0; start < len(o.Payments); start += o.fitting(start) {
		count++
	}
	return count
}

// LeastFee is a little under what the order's transactions will cost.
func (o Order) LeastFee() amount.Lovelace {
	fee := o.Transactions() * feeConstant
	for _, p := range o.Payments {
		fee += feePerByte * p.size()
	}
	return amount.Lovelace(fee)
}
