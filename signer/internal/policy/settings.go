package policy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

const (
	fileVersion    = "1"
	maxDemoteAfter = 1000

	keyPerTx       = "per_transaction_ap3x"
	keyDaily       = "daily_ap3x"
	keyMonthly     = "monthly_ap3x"
	keyMaxLifetime = "max_lifetime"
)

// setting is one key of the file. For a list, set is called on each item, after
// start if it has one, which drops the default.
type setting struct {
	key            string
	list, required bool
	start          func(p *Policy)
	set            func(f *file, text string) error
}

type settings []setting

func (s settings) find(key string) (setting, bool) {
	if i := slices.IndexFunc(s, func(one setting) bool { return one.key == key }); i >= 0 {
		return s[i], true
	}
	return setting{}, false
}

func (s settings) names() string {
	var names []string
	for _, one := range s {
		names = append(names, one.key)
	}
	return strings.Join(names, ", ")
}

// The coin's keys carry their unit, because the variables for the same limits are
// in lovelace, and a figure copied from them would be a million times too large.
var topSettings = settings{
	{key: "version", set: checkVersion},
	{key: keyPerTx, set: func(f *file, text string) error { return setCoin(&f.policy.PerTx, text) }},
	{key: keyDaily, set: func(f *file, text string) error { return setCoin(&f.policy.Daily, text) }},
	{key: keyMonthly, set: func(f *file, text string) error { return setOptionalCoin(&f.policy.Monthly, text) }},
	{key: "hold_above_ap3x", set: func(f *file, text string) error { return setOptionalCoin(&f.policy.HoldAbove, text) }},
	{key: "valid_until", set: setEnd},
	{key: "payees", list: true, start: func(p *Policy) { p.Payees = map[cardano.Address]string{} }, set: addPayee},
	{key: "statements", list: true, start: func(p *Policy) { p.Statements = nil }, set: addStatement},
	{key: "allow", list: true, set: addAllowed},
	{key: "allow_mint", list: true, set: func(f *file, text string) error { return addPolicyID(&f.policy.AllowMint, text) }},
	{key: "allow_burn", list: true, set: func(f *file, text string) error { return addPolicyID(&f.policy.AllowBurn, text) }},
	{key: keyMaxLifetime, set: func(f *file, text string) error { return setDuration(&f.policy.MaxLifetime, text) }},
	{key: "network", set: setNetwork},
	{key: "demote_after", set: setDemoteAfter},
	{key: "hold_for", set: func(f *file, text string) error { return setDuration(&f.policy.HoldFor, text) }},
}

func checkVersion(_ *file, text string) error {
	if text != fileVersion {
		return errors.New("this program reads version " + fileVersion + " only")
	}
	return nil
}

func setCoin(into *amount.Lovelace, text string) error {
	return (*amount.AP3X)(into).UnmarshalText([]byte(text))
}

func setOptionalCoin(into **amount.Lovelace, text string) error {
	*into = new(amount.Lovelace)
	return setCoin(*into, text)
}

// setEnd takes a date to mean all of that day, in UTC.
func setEnd(f *file, text string) error {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		f.policy.Ends = day.AddDate(0, 0, 1)
		return nil
	}
	var end tool.Time
	if !strings.Contains(text, ":") || end.UnmarshalText([]byte(text)) != nil || time.Time(end).IsZero() {
		return errors.New("must be a date such as 2027-03-31, or a time with its zone such as 2027-03-31T18:00:00Z")
	}
	f.policy.Ends = time.Time(end).UTC()
	return nil
}

func addStatement(f *file, text string) error {
	kind := Statement(strings.ToLower(text))
	if !slices.Contains(statements, kind) {
		return fmt.Errorf("the kinds are %s, %s and %s", Message, AttestationEnvelope, Receipt)
	}
	f.policy.Statements = append(f.policy.Statements, kind)
	return nil
}

func addPayee(f *file, text string) error {
	var payee cardano.Address
	if err := payee.UnmarshalText([]byte(text)); err != nil {
		return err
	}
	f.policy.Payees[payee] = payee.String()
	return nil
}

func addAllowed(f *file, text string) error {
	rule := Rule(strings.ToLower(text))
	if !slices.Contains(allowable, rule) {
		return fmt.Errorf("only these can be allowed: %s", JoinRules(allowable))
	}
	f.policy.Allow = append(f.policy.Allow, rule)
	return nil
}

func addPolicyID(list *[]cardano.Hash28, text string) error {
	var id cardano.Hash28
	err := id.UnmarshalText([]byte(text))
	*list = append(*list, id)
	return err
}

func setDuration(into *time.Duration, text string) (err error) {
	*into, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || *into < time.Second {
		return errors.New(`must be a length of time in h, m or s, such as "3h" or "90m"`)
	}
	return nil
}

func setNetwork(f *file, text string) error {
	var known bool
	if f.policy.Network, known = network.ByName(text); !known {
		return errors.New("must be testnet, mainnet or devnet")
	}
	return nil
}

func setDemoteAfter(f *file, text string) (err error) {
	f.policy.DemoteAfter, err = strconv.Atoi(text)
	if err != nil || f.policy.DemoteAfter < 1 || f.policy.DemoteAfter > maxDemoteAfter {
		return fmt.Errorf("must be a whole number from 1 to %d", maxDemoteAfter)
	}
	return nil
}
