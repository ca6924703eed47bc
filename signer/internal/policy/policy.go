// Package policy decides whether a transaction may be signed. Policy.Judge is a
// pure function of the transaction's effects, the time and past spending; Source
// reads the owner's file.
package policy

import (
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// Policy is what the owner allows without being asked.
type Policy struct {
	PerTx, Daily       amount.Lovelace
	Monthly, HoldAbove *amount.Lovelace
	Tokens             map[cardano.Asset]TokenLimit
	// Payees gives each address's text. It is nil if anyone may be paid, and empty if nobody may.
	Payees map[cardano.Address]string
	// PayeeLimits are by effects.PayeeOf.
	PayeeLimits          map[cardano.Hash28]PayeeLimit
	Statements           []Statement
	Allow                []Rule
	AllowMint, AllowBurn []cardano.Hash28
	// MaxLifetime is zero for no bound. Network turns its slots into time.
	MaxLifetime time.Duration
	Network     network.Network
	// Ends is the first moment at which nothing is signed unattended, or zero.
	Ends        time.Time
	DemoteAfter int
	// HoldFor is how long a hold waits for the owner, and an approval for the agent.
	HoldFor time.Duration

	// File, Text and Digest are the file's path, its text and that text's hash; zero without one.
	File, Text string
	Digest     cardano.Hash32
}

// TokenLimit is how much of one token may leave.
type TokenLimit struct{ PerTx, Daily amount.Quantity }

// PayeeLimit is how much coin one payee may get. A nil limit is none.
type PayeeLimit struct {
	Address cardano.Address  `json:"address"`
	PerTx   *amount.Lovelace `json:"perTransactionLovelace,omitzero"`
	Daily   *amount.Lovelace `json:"dailyLovelace,omitzero"`
	Monthly *amount.Lovelace `json:"monthlyLovelace,omitzero"`
}

// Default is the policy without a file.
func Default() Policy {
	return Policy{PerTx: 100 * amount.PerAP3X, Daily: 500 * amount.PerAP3X, Statements: statements, DemoteAfter: 10, HoldFor: 24 * time.Hour}
}
