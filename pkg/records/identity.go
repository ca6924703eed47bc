package records

import (
	"crypto/ed25519"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// IdentityDeposit is the least coin in a live identity's output.
const IdentityDeposit = AgentDeposit

// PublicKey is an Ed25519 public key.
type PublicKey [ed25519.PublicKeySize]byte

// Hash is how required signers and addresses name the key.
func (k PublicKey) Hash() cardano.Hash28 { return cardano.Sum28(k[:]) }

// IsZero reports whether the key is absent.
func (k PublicKey) IsZero() bool { return k == PublicKey{} }

func (k PublicKey) String() string { return cardano.Hash32(k).String() }

// MarshalText writes lower-case hex.
func (k PublicKey) MarshalText() ([]byte, error) { return cardano.Hash32(k).MarshalText() }

// UnmarshalText reads 64 hex digits.
func (k *PublicKey) UnmarshalText(text []byte) error { return (*cardano.Hash32)(k).UnmarshalText(text) }

// Identity is the identity registry's datum. Its texts are a stranger's bytes, not
// always UTF-8.
type Identity struct {
	Controller PublicKey
	Keys       []IdentityKey
	Parties    []Party
	// GuardianThreshold is how many guardians a recovery takes; zero turns recovery off.
	GuardianThreshold int64
	Recovery          *Recovery
	// Lineage is nil for a root.
	Lineage *Lineage
	// Epoch rises to end every subagent.
	Epoch int64
	Profile
	CreatedAt Timestamp
	Status    IdentityStatus
}

func (i *Identity) visit(c codec) {
	product(c, func() {
		c.hash(i.Controller[:])
		listOf(c, &i.Keys, nested)
		listOf(c, &i.Parties, nested)
		c.integer(&i.GuardianThreshold)
		optional(c, &i.Recovery, nested)
		laterAlternative(c, &i.Lineage, lineageFields)
		c.integer(&i.Epoch)
		c.text(&i.Name)
		c.text(&i.Description)
		c.text(&i.Framework)
		c.text(&i.Endpoint)
		listOf(c, &i.Capabilities, codec.text)
		i.CreatedAt.visit(c)
		i.Status.visit(c)
	})
}

// Lists reports whether the record lists an Ed25519 key for a purpose. The controller
// has no purpose unless it is listed too.
func (i Identity) Lists(key cardano.Hash28, purpose Purposes) bool {
	return slices.ContainsFunc(i.Keys, func(k IdentityKey) bool {
		return k.Type == Ed25519 && k.Purposes&purpose != 0 && k.Hash() == key
	})
}

// MayAct reports whether a key is the controller, or is listed for the purpose.
func (i Identity) MayAct(key cardano.Hash28, purpose Purposes) bool {
	return key == i.Controller.Hash() || i.Lists(key, purpose)
}

// KeyType is a listed key's algorithm.
type KeyType int

// The types of key.
const (
	Ed25519 KeyType = iota
	P256
)

// KeyTypes holds the name of each KeyType.
var KeyTypes = [...]string{"Ed25519", "P256"}

// Purposes is a set of the things that a key is for.
type Purposes int64

// The purposes.
const (
	ForAuthentication Purposes = 1
	ForAssertion      Purposes = 2
	ForTransaction    Purposes = 8
	ForDelegation     Purposes = 16
)

// PurposeNames names the purposes.
var PurposeNames = Names[Purposes]{
	{ForAuthentication, "authentication"}, {ForAssertion, "assertion"}, {ForTransaction, "transaction"}, {ForDelegation, "delegation"},
}

// IdentityKey is a key that an identity lists.
type IdentityKey struct {
	Type KeyType
	// Key holds 32 bytes for Ed25519, or a compressed point of 33 for P-256.
	Key      string
	Purposes Purposes
	// Proof is a P-256 key's signature of its own URL in the identity's document.
	Proof *string
}

// Hash names the key in required signers and in the identity's document.
func (k IdentityKey) Hash() cardano.Hash28 { return cardano.Sum28([]byte(k.Key)) }

func (k *IdentityKey) visit(c codec) {
	product(c, func() {
		c.constructor((*int)(&k.Type), len(KeyTypes), noFields)
		c.text(&k.Key)
		c.integer((*int64)(&k.Purposes))
		optional(c, &k.Proof, codec.text)
	})
}

// Recovery is a change of controller that guardians have begun.
type Recovery struct {
	NewController  PublicKey
	EffectiveAfter Timestamp
}

func (r *Recovery) visit(c codec) {
	product(c, func() {
		c.hash(r.NewController[:])
		r.EffectiveAfter.visit(c)
	})
}

// Lineage ties a subagent to its parent.
type Lineage struct {
	Parent cardano.Hash32
	// ParentEpoch is the parent's Epoch when the subagent was made.
	ParentEpoch int64
	Depth       int64
}

func lineageFields(c codec, l *Lineage) {
	c.hash(l.Parent[:])
	c.integer(&l.ParentEpoch)
	c.integer(&l.Depth)
}
