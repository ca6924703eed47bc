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
)

const (
	fileVersion    = "1"
	maxDemoteAfter = 1000

	keyPayees      = "payees"
	keyMaxLifetime = "max_lifetime"
)

// setting is one key of the file. For a list, set is called on each item.
type setting struct {
	key  string
	list bool
	set  func(f *file, text string) error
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
	{key: "per_transaction_ap3x", set: func(f *file, text string) error { return setCoin(&f.policy.PerTx, text) }},
	{key: "daily_ap3x", set: func(f *file, text string) error { return setCoin(&f.policy.Daily, text) }},
	{key: "hold_above_ap3x", set: func(f *file, text string) error {
		f.policy.HoldAbove = new(amount.Lovelace)
		return setCoin(f.policy.HoldAbove, text)
	}},
	{key: keyPayees, list: true, set: addPayee},
	{key: "allow", list: true, set: addAllowed},
	{key: "allow_mint", list: true, set: func(f *file, text string) error { return addPolicyID(&f.policy.AllowMint, text) }},
	{key: "allow_burn", list: true, set: func(f *file, text string) error { return addPolicyID(&f.policy.AllowBurn, text) }},
	{key: keyMaxLifetime, set: func(f *file, text string) error { return setDuration(&f.policy.MaxLifetime, text) }},
	{key: "network", set: setNetwork},
	{key: "demote_after", set: setDemoteAfter},
	{key: "hold_for", set: func(f *file, text string) error { return setDuration(&f.policy.HoldFor, text) }},
}

var tokenSettings = settings{
	{key: "unit", set: func(f *file, text string) error { return f.token.asset.UnmarshalText([]byte(text)) }},
	{key: "per_transaction", set: func(f *file, text string) error { return f.token.limit.PerTx.UnmarshalText([]byte(text)) }},
	{key: "daily", set: func(f *file, text string) error { return f.token.limit.Daily.UnmarshalText([]byte(text)) }},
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

func addPayee(f *file, text string) error {
	var payee cardano.Address
	if err := payee.UnmarshalText([]byte(text)); err != nil {
		return err
	}
	if f.policy.Payees == nil {
		f.policy.Payees = map[cardano.Address]string{}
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
