// Package txbuild turns an intent, a wallet's UTxOs and the chain's parameters into
// a balanced transaction that passes the ledger's rules once it is signed. It is
// pure, and every build tool goes through Build.
package txbuild

import (
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Why a build is refused.
const (
	CodeInsufficientFunds fault.Code = "insufficient_funds"
	CodeBelowMinimum      fault.Code = "below_minimum"
	CodeNoCollateral      fault.Code = "no_collateral"
	CodeScriptFailed      fault.Code = "script_failed"
	CodeLedgerRule        fault.Code = "ledger_rule"
)

// Lifetime is how long a transaction stays valid unless its intent says otherwise.
const Lifetime = 2 * time.Hour

// Intent is what a transaction must do. Build adds inputs, change, collateral, the
// fee and the scripts' budgets.
type Intent struct {
	// Outputs come first, in order, exactly as given.
	Outputs []cardano.Output
	// Inputs are UTxOs of the wallet that must be spent.
	Inputs []cardano.UTxO
	// OnlyInputs forbids spending any other UTxO of the wallet.
	OnlyInputs bool
	// Sweep spends the whole wallet, or just Inputs, and sends away what is left.
	Sweep Sweep
	// Refund is the least coin in the first change output, which then holds no token.
	// It serves a validator that wants a deposit returned whole.
	Refund amount.Lovelace

	Spends []Spend
	Mints  []Mint
	// References are read, not spent.
	References []cardano.UTxO
	// Scripts are attached if they are needed and no input or reference has them.
	Scripts []cardano.Script
	Signers []cardano.Hash28

	// Metadata is encoded auxiliary data, from MetadataFromJSON.
	Metadata []byte
	// ValidFrom is the first valid slot; zero sets no bound.
	ValidFrom uint64
	// ValidUntil is the first invalid slot; zero means Lifetime from now. A bound
	// left at zero also meets the time locks of native scripts, where it can.
	ValidUntil uint64
	Variation  Variation
}

// Variation gives the same intent another hash.
type Variation struct {
	// Shorter is taken off Lifetime, where that applies.
	Shorter  time.Duration
	ExtraFee amount.Lovelace
}

// Sweep redirects the change. Its outputs come before any that stay in the wallet.
type Sweep struct {
	To cardano.Address
	// WithTokens sends the tokens too; otherwise they stay, with their least coin.
	WithTokens bool
}

// Spend takes a UTxO from a script.
type Spend struct {
	UTxO cardano.UTxO
	// Redeemer is not used by a native script.
	Redeemer []byte
	// Datum is needed only if the UTxO holds a datum's hash.
	Datum []byte
}

// Mint creates tokens, or burns them if Quantity is negative. Mints of one policy
// share the first one's redeemer, which a native policy does not use.
type Mint struct {
	Asset    cardano.Asset
	Quantity int64
	Redeemer []byte
}

// Wallet is who pays.
type Wallet struct {
	// Address receives the change. It has a payment key, or else is Script's.
	Address cardano.Address
	// Script is the native script of a shared wallet.
	Script *cardano.Script
	UTxOs  []cardano.UTxO
	// Avoid holds groups of UTxOs to pass over while others will do, such as what the
	// caller's latest builds use. The last groups are the first to be given up.
	Avoid [][]cardano.OutRef
}

// Tx is a balanced, unsigned transaction.
type Tx struct {
	Hash       cardano.Hash32
	Body, CBOR []byte
	Fee        amount.Lovelace
	Inputs     []cardano.UTxO
	Collateral []cardano.UTxO
	Outputs    []cardano.Output
	ValidUntil uint64
	Units      ledger.Units
	Signers    ledger.Signers
}

// AtLeastMinimum raises an output's coin to the least that the ledger allows. It is
// for amounts that we choose; one that a caller chose is refused instead.
func AtLeastMinimum(params *ledger.Params, output cardano.Output) cardano.Output {
	output.Value.Coin = max(output.Value.Coin, params.MinCoin(output))
	return output
}
