package policy

import (
	"errors"
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
)

// table is a [[token]] or a [[payee]] while it is being read.
type table struct {
	name     string
	line     int
	settings settings
	// end adds it to the policy.
	end func(*Policy) error
}

// newTable gives nil for a name that is not a table's.
func newTable(name string, line int) *table {
	t := &table{name: name, line: line}
	switch name {
	case "token":
		t.settings, t.end = tokenTable()
	case "payee":
		t.settings, t.end = payeeTable()
	default:
		return nil
	}
	return t
}

func tokenTable() (settings, func(*Policy) error) {
	var asset cardano.Asset
	var limit TokenLimit
	keys := settings{
		{key: "unit", required: true, set: func(_ *file, text string) error { return asset.UnmarshalText([]byte(text)) }},
		{key: "per_transaction", required: true, set: func(_ *file, text string) error { return limit.PerTx.UnmarshalText([]byte(text)) }},
		{key: "daily", required: true, set: func(_ *file, text string) error { return limit.Daily.UnmarshalText([]byte(text)) }},
	}
	return keys, func(p *Policy) error {
		if _, repeated := p.Tokens[asset]; repeated {
			return fmt.Errorf("token %s already has limits", asset)
		}
		if p.Tokens == nil {
			p.Tokens = map[cardano.Asset]TokenLimit{}
		}
		p.Tokens[asset] = limit
		return nil
	}
}

func payeeTable() (settings, func(*Policy) error) {
	var limit PayeeLimit
	keys := settings{
		{key: "address", required: true, set: func(_ *file, text string) error { return limit.Address.UnmarshalText([]byte(text)) }},
		{key: keyPerTx, set: func(_ *file, text string) error { return setOptionalCoin(&limit.PerTx, text) }},
		{key: keyDaily, set: func(_ *file, text string) error { return setOptionalCoin(&limit.Daily, text) }},
		{key: keyMonthly, set: func(_ *file, text string) error { return setOptionalCoin(&limit.Monthly, text) }},
	}
	return keys, func(p *Policy) error {
		payee := effects.PayeeOf(limit.Address)
		if earlier, repeated := p.PayeeLimits[payee]; repeated {
			return fmt.Errorf("this payee already has limits, as %s", earlier.Address)
		}
		if limit == (PayeeLimit{Address: limit.Address}) {
			return errors.New("this [[payee]] has no limit: give " + keyPerTx + ", " + keyDaily + " or " + keyMonthly)
		}
		if p.PayeeLimits == nil {
			p.PayeeLimits = map[cardano.Hash28]PayeeLimit{}
		}
		if p.PayeeLimits[payee] = limit; p.Payees != nil {
			p.Payees[limit.Address] = limit.Address.String()
		}
		return nil
	}
}
