package records

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	didPrefix = "did:vector:"
	// legacyPart follows didPrefix in a DID that names the first registry's policy.
	legacyPart = "agent:"
)

// DID names an agent by its token's name, which is the same in both registries. Policy
// is set only in the form that the first registry uses, did:vector:agent:<policy>:<name>.
type DID struct {
	Policy cardano.Hash28
	Name   cardano.Hash32
}

// IDOf names the agent, attestation or delegation whose mint spends seed.
func IDOf(seed cardano.OutRef) cardano.Hash32 { return cardano.Sum32(serialise(seed)) }

// Token is the asset that marks the record with an identifier.
func Token(policy cardano.Hash28, id cardano.Hash32) cardano.Asset {
	return cardano.Asset{Policy: policy, Name: string(id[:])}
}

// Canonical gives did:vector:<id>.
func Canonical(id cardano.Hash32) DID { return DID{Name: id} }

// NewDID gives the DID of an agent whose registration in the first registry spends seed.
func NewDID(registry cardano.Hash28, seed cardano.OutRef) DID {
	return DID{Policy: registry, Name: IDOf(seed)}
}

// In gives the DID's form in the first registry, and refuses another registry's.
func (d DID) In(registry cardano.Hash28) (DID, error) {
	if !d.Policy.IsZero() && d.Policy != registry {
		return DID{}, fmt.Errorf("belongs to registry %s, but this network's is %s", d.Policy, registry)
	}
	return DID{Policy: registry, Name: d.Name}, nil
}

// Asset returns the agent's token in the first registry.
func (d DID) Asset() cardano.Asset { return Token(d.Policy, d.Name) }

// IsZero reports whether the DID is absent.
func (d DID) IsZero() bool { return d == DID{} }

func (d DID) String() string {
	if d.Policy.IsZero() {
		return didPrefix + d.Name.String()
	}
	return didPrefix + legacyPart + d.Policy.String() + ":" + d.Name.String()
}

// MarshalText writes the same text as String.
func (d DID) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads either form, or the last segment alone, in any case.
func (d *DID) UnmarshalText(text []byte) error {
	*d = DID{}
	name, whole := strings.CutPrefix(strings.ToLower(strings.TrimSpace(string(text))), didPrefix)
	var err error
	if rest, legacy := strings.CutPrefix(name, legacyPart); whole && legacy {
		var policy string
		policy, name, _ = strings.Cut(rest, ":")
		err = d.Policy.UnmarshalText([]byte(policy))
	} else if whole && strings.HasPrefix(name, "testnet:") {
		return errors.New("has the form did:vector:testnet:…, which is reserved and names no agent")
	}
	if err != nil || d.Name.UnmarshalText([]byte(name)) != nil {
		return errors.New("must be did:vector:<64 hex digits>, did:vector:agent:<56 hex digits>:<64 hex digits>, or those 64 digits alone")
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
