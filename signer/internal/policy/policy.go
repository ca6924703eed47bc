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
	PerTx, Daily amount.Lovelace
	HoldAbove    *amount.Lovelace
	Tokens       map[cardano.Asset]TokenLimit
	// Payees gives each address's text. It is nil if anyone may be paid, and empty if nobody may.
	Payees               map[cardano.Address]string
	Allow                []Rule
	AllowMint, AllowBurn []cardano.Hash28
	// MaxLifetime is zero for no bound. Network turns its slots into time.
	MaxLifetime time.Duration
	Network     network.Network
	DemoteAfter int
	// HoldFor is how long a hold waits for the owner, and an approval for the agent.
	HoldFor time.Duration

	// File and Digest are the file's path and the hash of its text; zero without one.
	File   string
	Digest cardano.Hash32
}

// TokenLimit is how much of one token may leave.
type TokenLimit struct{ PerTx, Daily amount.Quantity }

// Default is the policy without a file.
func Default() Policy {
	return Policy{PerTx: 100 * amount.PerAP3X, Daily: 500 * amount.PerAP3X, DemoteAfter: 10, HoldFor: 24 * time.Hour}
}

// Past is the time, and what was signed for in the 24 hours before it.
type Past struct {
	Now    time.Time
	Coin   amount.Lovelace
	Tokens map[cardano.Asset]amount.Quantity
}

// Remaining is what a limit leaves after spending, which approvals can take past it.
func Remaining[T ~uint64](limit, spent T) T { return limit - min(limit, spent) }
