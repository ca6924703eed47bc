package keys

import (
	"crypto/ed25519"
	"fmt"
	"strconv"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Use is what a key is for. A signature serves every role that its key holds, so each
// use has keys of its own, and is judged by what that use can authorise.
type Use string

// The uses. Only the wallet's key holds coin; the others are co-signing keys.
const (
	Wallet   Use = ""
	Shared   Use = "shared"   // a member of one M-of-N wallet
	Party    Use = "party"    // an identity's party or guardian, or a delegation's principal
	Delegate Use = "delegate" // the key that a delegation is given to
)

// roles are the step below the account in each use's path. Wallets scan none but the first.
var roles = map[Use]uint32{Wallet: rolePayment, Shared: 1854, Party: 1855, Delegate: 1856}

// MaxIndex is the highest number of a co-signing key.
const MaxIndex = 999_999

// Name picks one of a wallet's keys. The zero value is the wallet's own.
type Name struct {
	Use   Use
	Index uint32
}

func (n Name) String() string {
	if n.Use == Wallet {
		return "wallet"
	}
	return fmt.Sprintf("%s-%d", n.Use, n.Index)
}

// Path gives the key's derivation path, whatever the account's number.
func (n Name) Path() string {
	return fmt.Sprintf("m/%d'/%d'/account'/%d/%d", purposeCIP1852, coinTypeAda, roles[n.Use], n.Index)
}

// MarshalText writes wallet, or the use and the number, as in shared-0.
func (n Name) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// UnmarshalText reads a name in any case.
func (n *Name) UnmarshalText(text []byte) error {
	name := strings.ToLower(strings.TrimSpace(string(text)))
	if name == "wallet" {
		*n = Name{}
		return nil
	}
	use, digits, _ := strings.Cut(name, "-")
	index, err := strconv.ParseUint(digits, 10, 32)
	if roles[Use(use)] == rolePayment || err != nil || index > MaxIndex {
		return fmt.Errorf("must be wallet, shared-N, party-N or delegate-N, with N from 0 to %d", MaxIndex)
	}
	*n = Name{Use(use), uint32(index)}
	return nil
}

// Public is a key's public side.
type Public struct {
	Name Name
	Key  [ed25519.PublicKeySize]byte
	// Address is the wallet's. For a co-signing key it is that key's enterprise address,
	// which names the key in the log and in signed messages, and must never be paid.
	Address cardano.Address
}

// Hash gives the key's hash.
func (p Public) Hash() cardano.Hash28 { return cardano.Sum28(p.Key[:]) }
