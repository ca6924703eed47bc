package identity

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/sha256"
	"math/big"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	maxKeys        = 8
	p256KeyBytes   = 33
	signatureBytes = 64
	p256Purposes   = records.ForAuthentication | records.ForAssertion
)

type keyArgument struct {
	Type     string      `json:"type,omitzero"`
	Key      cardano.Hex `json:"key"`
	Purposes []string    `json:"purposes"`
	Proof    cardano.Hex `json:"pop,omitzero"`
}

// addKeys lists keys in an identity. Each proves that its holder agrees: an Ed25519 key
// by signing the transaction, and a P-256 key by its pop.
func (p *plan) addKeys(identity *records.Identity, field string, arguments []keyArgument) error {
	for i, argument := range arguments {
		key, err := argument.key(item(field, i), records.Canonical(p.id))
		if err != nil {
			return err
		}
		if indexOfKey(identity.Keys, key.Hash()) >= 0 {
			return fault.Invalid(item(field, i), "is listed already. To change a key's purposes, remove it, then add it in another transaction.")
		}
		if identity.Keys = append(identity.Keys, key); key.Type == records.Ed25519 {
			p.signs(key.Hash(), "new key")
		}
	}
	return nil
}

func indexOfKey(keys []records.IdentityKey, hash cardano.Hash28) int {
	return slices.IndexFunc(keys, func(key records.IdentityKey) bool { return key.Hash() == hash })
}

func (a keyArgument) key(field string, did records.DID) (key records.IdentityKey, err error) {
	key.Key = string(a.Key)
	if key.Purposes, err = setOf(field+".purposes", records.PurposeNames, a.Purposes); err != nil {
		return key, err
	}
	switch len(a.Key) {
	case len(records.PublicKey{}):
	case p256KeyBytes:
		key.Type, key.Proof = records.P256, new(string(a.Proof))
	default:
		return key, fault.Invalid(field+".key", "must be a public key, not its hash: 64 hex digits for Ed25519, or 66 for compressed P-256.")
	}
	switch typeName := records.KeyTypes[key.Type]; {
	case a.Type != "" && !strings.EqualFold(strings.ReplaceAll(a.Type, "-", ""), typeName):
		return key, fault.Invalid(field+".type", "must be %s for a key of this length.", typeName)
	case key.Purposes == 0:
		return key, fault.Invalid(field+".purposes", "needs at least one of %s.", records.PurposeNames)
	case key.Type == records.Ed25519 && a.Proof != nil:
		return key, fault.Invalid(field+".pop", "is only for P-256 keys: an Ed25519 key signs the transaction instead.")
	case key.Type == records.P256 && key.Purposes&^p256Purposes != 0:
		return key, fault.Invalid(field+".purposes", "a P-256 key is only for authentication and assertion.")
	case !isProven(key, did):
		return key, fault.Invalid(field+".pop", "must be this key's ECDSA signature (SHA-256, r and s in 128 hex digits) of the text %s. Resolvers ignore the key otherwise.",
			records.KeyURL(did, key.Hash()))
	}
	return key, nil
}

// isProven reports whether the key's holder agreed to its listing. The validator
// checks that for Ed25519 keys only.
func isProven(key records.IdentityKey, did records.DID) bool {
	return key.Type == records.Ed25519 || key.Proof != nil && verifies(key, []byte(records.KeyURL(did, key.Hash())), []byte(*key.Proof))
}

func verifies(key records.IdentityKey, message, signature []byte) bool {
	if key.Type == records.Ed25519 {
		return len(key.Key) == ed25519.PublicKeySize && ed25519.Verify([]byte(key.Key), message, signature)
	}
	x, y := elliptic.UnmarshalCompressed(elliptic.P256(), []byte(key.Key))
	if x == nil || len(signature) != signatureBytes {
		return false
	}
	const uncompressed, size = 4, signatureBytes / 2
	public, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), slices.Concat([]byte{uncompressed}, x.FillBytes(make([]byte, size)), y.FillBytes(make([]byte, size))))
	digest := sha256.Sum256(message)
	return err == nil && ecdsa.Verify(public, digest[:], new(big.Int).SetBytes(signature[:size]), new(big.Int).SetBytes(signature[size:]))
}
