// Package effects works out what a transaction would do to one wallet. It sees
// outputs and never what the inputs hold, so it takes every input to be the wallet's.
package effects

import (
	"math"
	"math/big"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Role says whose an output is.
type Role string

// The roles. All but Change count as outflow.
const (
	Change        Role = "change"
	OwnRecord     Role = "own_record"
	AgentTransfer Role = "agent_transfer" // an agent's record and token, under another key
	ForeignRecord Role = "foreign_record" // any other output at a registry or module script
	Payment       Role = "payment"
)

// MintKind says what a mint or a burn amounts to.
type MintKind string

// The kinds of mint and burn.
const (
	RecordMint   MintKind = "record_mint" // every token lands in an own record
	ModuleBurn   MintKind = "module_burn" // the one module token that is burnt
	RegistryBurn MintKind = "registry_burn"
	OtherMint    MintKind = "mint"
	OtherBurn    MintKind = "burn"
)

// Output is an output with its role and, for a record, the key that it names.
type Output struct {
	cardano.Output
	Role  Role
	Owner cardano.Hash28
}

// Mint is a mint or a burn with its kind.
type Mint struct {
	tx.Mint
	Kind MintKind
}

// Wallet is the point of view.
type Wallet struct {
	Address     cardano.Address
	Deployments []network.Deployment
}

// Effects is a transaction as it bears on a Wallet.
type Effects struct {
	Body *tx.Body
	// Whole is nil if only the body was given.
	Whole   *tx.Tx
	Outputs []Output
	Mints   []Mint
	// Outflow is the larger of what leaves if the transaction succeeds and the
	// collateral that is lost if it fails, as far as the transaction states them.
	Outflow amount.Lovelace
	// Tokens are those in payments and foreign records.
	Tokens []cardano.Token
	// Leaving adds the tokens of agents that are given away.
	Leaving []cardano.Token
	// Spent adds those that are burnt as well. It is what counts against a token's limits.
	Spent []cardano.Token
	// Overflow means that a sum is over 64 bits, and is given as the largest that fits.
	Overflow bool
	// ForeignCollateralReturn means that a failure would pay a stranger.
	ForeignCollateralReturn bool
	// SignedSize is the size with the wallet's signature; for a body, the least it could be.
	SignedSize int
}

// Decode reads a whole transaction or, if bodyOnly, its body.
func (w Wallet) Decode(data []byte, bodyOnly bool) (*Effects, error) {
	e := &Effects{}
	var err error
	if bodyOnly {
		e.Body, err = tx.DecodeBody(data)
	} else if e.Whole, err = tx.Decode(data); err == nil {
		e.Body = e.Whole.Body
	}
	if err != nil {
		return nil, err
	}
	for _, output := range e.Body.Outputs {
		e.Outputs = append(e.Outputs, w.classify(output))
	}
	e.ForeignCollateralReturn = e.Body.CollateralReturn != nil && !w.owns(e.Body.CollateralReturn.Address)
	e.Mints, e.SignedSize = w.mints(e), w.signedSize(e)
	e.sum()
	return e, nil
}

func (w Wallet) owns(address cardano.Address) bool {
	return slices.Contains(w.Address.Wallet(), address)
}

func (w Wallet) key() cardano.Hash28 {
	key, _ := w.Address.PaymentKey()
	return key
}

func (w Wallet) classify(output cardano.Output) Output {
	record, isRecord := records.Inspect(output, w.Deployments...)
	role := ForeignRecord
	switch {
	case w.owns(output.Address):
		role = Change
	case !isRecord:
		role = Payment
	case record.BelongsTo(w.key()):
		role = OwnRecord
	case record.Contract == records.Registry && record.BelongsTo(record.Owner) && len(output.Value.Tokens) == 1:
		role = AgentTransfer
	}
	return Output{Output: output, Role: role, Owner: record.Owner}
}

func (w Wallet) mints(e *Effects) (mints []Mint) {
	inOwnRecords := map[cardano.Asset]int64{}
	for _, output := range e.Outputs {
		if output.Role == OwnRecord && len(output.Value.Tokens) == 1 {
			inOwnRecords[output.Value.Tokens[0].Asset]++
		}
	}
	moduleBurnt := false
	for _, mint := range e.Body.Mint {
		contract, _ := records.Minter(mint.Asset.Policy, w.Deployments...)
		kind := OtherBurn
		switch {
		case mint.Quantity > inOwnRecords[mint.Asset]:
			kind = OtherMint
		case mint.Quantity > 0:
			kind = RecordMint
		case contract == records.Registry:
			kind = RegistryBurn
		case contract == records.Module && mint.Quantity == -1 && !moduleBurnt:
			kind, moduleBurnt = ModuleBurn, true
		}
		mints = append(mints, Mint{mint, kind})
	}
	return mints
}

func (w Wallet) signedSize(e *Effects) int {
	// The list's head, a witness set with one key, the validity flag and a null.
	const leastAroundBody = 1 + 104 + 1 + 1
	if e.Whole == nil {
		return len(e.Body.Raw) + leastAroundBody
	}
	if slices.ContainsFunc(e.Whole.Witnesses, func(witness tx.Witness) bool { return witness.KeyHash() == w.key() }) {
		return len(e.Whole.WithWitnesses())
	}
	return len(e.Whole.WithWitnesses(tx.Witness{PublicKey: e.Body.Hash}))
}

func (e *Effects) sum() {
	var leaving, change, drawn cardano.Tally
	pay := func(coin amount.Lovelace) { leaving.Add(cardano.Value{Coin: coin}) }
	for _, output := range e.Outputs {
		switch output.Role {
		case Change:
			change.Add(cardano.Value{Coin: output.Value.Coin})
		case OwnRecord, AgentTransfer:
			pay(output.Value.Coin)
		default:
			leaving.Add(output.Value)
		}
	}
	pay(e.Body.Fee)
	if e.Body.Donation != nil {
		pay(*e.Body.Donation)
	}
	for _, proposal := range e.Body.Proposals {
		pay(proposal.Deposit)
	}
	for _, certificate := range e.Body.Certificates {
		pay(certificate.Deposit)
		drawn.Add(cardano.Value{Coin: certificate.Refund})
	}
	for _, withdrawal := range e.Body.Withdrawals {
		drawn.Add(cardano.Value{Coin: withdrawal.Amount})
	}
	e.fit(&drawn.Coin)
	e.Outflow = amount.Lovelace(e.fit(&leaving.Coin))
	if e.Body.TotalCollateral != nil {
		e.Outflow = max(e.Outflow, *e.Body.TotalCollateral)
	}
	e.fit(change.Coin.Add(&change.Coin, &leaving.Coin))
	e.sumTokens(&leaving)
}

// sumTokens starts from what is in payments and foreign records.
func (e *Effects) sumTokens(sum *cardano.Tally) {
	e.Tokens = e.tokensIn(sum)
	for _, output := range e.Outputs {
		if output.Role == AgentTransfer {
			sum.Add(output.Value)
		}
	}
	e.Leaving = e.tokensIn(sum)
	for _, mint := range e.Mints {
		if mint.Quantity < 0 {
			sum.Add(cardano.NewValue(0, cardano.Token{Asset: mint.Asset, Quantity: amount.Quantity(-mint.Quantity)}))
		}
	}
	e.Spent = e.tokensIn(sum)
}

func (e *Effects) tokensIn(sum *cardano.Tally) (tokens []cardano.Token) {
	for _, asset := range sum.Assets() {
		tokens = append(tokens, cardano.Token{Asset: asset, Quantity: amount.Quantity(e.fit(sum.Quantity(asset)))})
	}
	return tokens
}

func (e *Effects) fit(sum *big.Int) uint64 {
	if !sum.IsUint64() {
		e.Overflow = true
		return math.MaxUint64
	}
	return sum.Uint64()
}
