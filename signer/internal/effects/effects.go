// Package effects works out what a signature would do to one wallet. It sees outputs
// and not what the inputs hold, so it takes every input to be the wallet's, apart from
// the records that the signer remembers.
package effects

import (
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
)

// Transaction is what is offered for a signature.
type Transaction struct {
	Body *tx.Body
	// Whole is nil if only the body was given.
	Whole *tx.Tx
}

// Decode reads a whole transaction or, if bodyOnly, its body.
func Decode(data []byte, bodyOnly bool) (t Transaction, err error) {
	if bodyOnly {
		t.Body, err = tx.DecodeBody(data)
	} else if t.Whole, err = tx.Decode(data); err == nil {
		t.Body = t.Whole.Body
	}
	return t, err
}

// Wallet is the point of view: one key, and what the log knows that bears on the transaction.
type Wallet struct {
	Key keys.Name
	// Address is the key's, as in keys.Public.
	Address     cardano.Address
	Deployments []network.Deployment
	// SystemStart is the time of the chain's first slot.
	SystemStart time.Time
	// KnownInputs are the inputs that are outputs of transactions signed before. A
	// reference holds its transaction's hash, so they cannot be other than remembered.
	KnownInputs []cardano.Output
	// SharedWallet is the script that a shared key is tied to, if it is yet.
	SharedWallet cardano.Hash28
}

// Effects is a transaction as it bears on a Wallet.
type Effects struct {
	Transaction
	Cost
	Key     keys.Name
	KeyHash cardano.Hash28
	Outputs []Output
	Mints   []Mint
	// TokensInPayments are those in payments and foreign records.
	TokensInPayments []cardano.Token
	// TokensGivenAway adds the tokens of agents that go to a new owner.
	TokensGivenAway []cardano.Token
	// NewSharedWallet is the script that signing would tie a shared key to.
	NewSharedWallet *cardano.Script
	// Overflow means that a sum is over 64 bits, and is given as the largest that fits.
	Overflow bool
	// ForeignCollateralReturn means that a failure would pay a stranger.
	ForeignCollateralReturn bool
	// SignedSize is the size with the key's signature; for a body, the least it could be.
	SignedSize int
}

// Effects says what the key's signature of t would authorise.
func (w Wallet) Effects(t Transaction) *Effects {
	e := &Effects{Transaction: t, Key: w.Key, KeyHash: w.KeyHash()}
	if w.Key.Use == keys.Shared && w.SharedWallet.IsZero() {
		if e.NewSharedWallet = w.sharedWalletIn(t); e.NewSharedWallet != nil {
			w.SharedWallet = e.NewSharedWallet.Hash()
		}
	}
	for _, output := range t.Body.Outputs {
		e.Outputs = append(e.Outputs, w.classify(output))
	}
	w.checkHires(e.Outputs)
	w.credit(e.Outputs)
	back := t.Body.CollateralReturn
	e.ForeignCollateralReturn = w.Key.Use == keys.Wallet && back != nil && !w.owns(back.Address)
	e.Mints, e.SignedSize = w.mints(e), signedSize(e)
	e.sum()
	if w.Key.Use == keys.Wallet {
		e.Reserves, e.Settles = w.reserves(e), w.settlement(e)
	}
	return e
}

func (w Wallet) owns(address cardano.Address) bool {
	if w.Key.Use == keys.Wallet {
		return slices.Contains(w.Address.Wallet(), address)
	}
	return !w.SharedWallet.IsZero() && address == cardano.ScriptAddress(w.SharedWallet)
}

// KeyHash gives the hash of the key.
func (w Wallet) KeyHash() cardano.Hash28 {
	key, _ := w.Address.PaymentKey()
	return key
}

func (t Transaction) nativeScripts() []cardano.Script {
	if t.Whole == nil {
		return nil
	}
	return t.Whole.NativeScripts
}

// sharedWalletIn finds an attached script that names the key and takes an output. No
// signature covers what is attached, so only the owner can say that it guards the inputs.
func (w Wallet) sharedWalletIn(t Transaction) *cardano.Script {
	namesKey := func(clause cardano.NativeScript) bool { return clause.Key == w.KeyHash() }
	for _, script := range t.nativeScripts() {
		address := cardano.ScriptAddress(script.Hash())
		rule, err := cardano.ParseNative(script.Bytes)
		if err == nil && slices.ContainsFunc(rule.Find(cardano.SignedBy), namesKey) &&
			slices.ContainsFunc(t.Body.Outputs, func(output cardano.Output) bool { return output.Address == address }) {
			return &script
		}
	}
	return nil
}

func signedSize(e *Effects) int {
	// The list's head, a witness set with one key, the validity flag and a null.
	const leastAroundBody = 1 + 104 + 1 + 1
	if e.Whole == nil {
		return len(e.Body.Raw) + leastAroundBody
	}
	if slices.ContainsFunc(e.Whole.Witnesses, func(witness tx.Witness) bool { return witness.KeyHash() == e.KeyHash }) {
		return len(e.Whole.WithWitnesses())
	}
	return len(e.Whole.WithWitnesses(tx.Witness{PublicKey: e.Body.Hash}))
}
