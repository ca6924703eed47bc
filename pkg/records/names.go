package records

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const didPrefix = "did:vector:agent:"

// DID names an agent by its registry token. As an argument it may be only the
// last segment, which leaves Policy zero until In fills it.
type DID struct {
	Policy cardano.Hash28
	Name   cardano.Hash32
}

// NewDID gives the DID of an agent whose registration spends seed.
func NewDID(registry cardano.Hash28, seed cardano.OutRef) DID {
	return DID{Policy: registry, Name: cardano.Sum32(serialise(seed))}
}

// DIDOf gives the DID that a registry token stands for, if its name has the right length.
func DIDOf(token cardano.Asset) (DID, bool) {
	did := DID{Policy: token.Policy}
	copy(did.Name[:], token.Name)
	return did, len(token.Name) == len(did.Name)
}

// In completes a short DID with the registry's policy, and refuses another registry's.
func (d DID) In(registry cardano.Hash28) (DID, error) {
	if !d.Policy.IsZero() && d.Policy != registry {
		return DID{}, fmt.Errorf("belongs to registry %s, but this network's is %s", d.Policy, registry)
	}
	return DID{Policy: registry, Name: d.Name}, nil
}

// Asset returns the agent's token.
func (d DID) Asset() cardano.Asset { return cardano.Asset{Policy: d.Policy, Name: string(d.Name[:])} }

// IsZero reports whether the DID is absent.
func (d DID) IsZero() bool { return d == DID{} }

func (d DID) String() string {
	if d.Policy.IsZero() {
		return d.Name.String()
	}
	return didPrefix + d.Policy.String() + ":" + d.Name.String()
}

// MarshalText writes the same text as String.
func (d DID) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a whole DID or its last segment, in any case.
func (d *DID) UnmarshalText(text []byte) error {
	*d = DID{}
	name, whole := strings.CutPrefix(strings.ToLower(strings.TrimSpace(string(text))), didPrefix)
	var err error
	if whole {
		var policy string
		policy, name, _ = strings.Cut(name, ":")
		err = d.Policy.UnmarshalText([]byte(policy))
	}
	if err != nil || d.Name.UnmarshalText([]byte(name)) != nil {
		return errors.New("must be " + didPrefix + "<56 hex digits>:<64 hex digits>, or those last 64 digits")
	}
	return nil
}

// The module's token names are one of these prefixes and the start of a hash.
const (
	ProposalPrefix = "prop_"
	ActivityPrefix = "pact_"
	CritiquePrefix = "crit_"
)

// ProposalToken names the token minted when the lock is submitted.
func ProposalToken(lock cardano.OutRef) string { return tokenName(ProposalPrefix, serialise(lock)) }

// CritiqueToken names the token minted when the lock is validated.
func CritiqueToken(lock cardano.OutRef) string { return tokenName(CritiquePrefix, serialise(lock)) }

// ActivityToken names the token that marks an agent's Activity.
func ActivityToken(agent cardano.Hash32) string { return tokenName(ActivityPrefix, agent[:]) }

func tokenName(prefix string, source []byte) string {
	hash := cardano.Sum32(source)
	return prefix + string(hash[:cardano.MaxAssetName-len(prefix)])
}

func serialise(ref cardano.OutRef) []byte {
	var w writer
	outRef(&w, &ref)
	return w.out
}
