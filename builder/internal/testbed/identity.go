package testbed

import (
	"crypto/ed25519"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// PublicKey is the wallet's payment key.
func (w Wallet) PublicKey() records.PublicKey {
	return records.PublicKey(w.key.Public().(ed25519.PublicKey))
}

// SignBytes gives a plain Ed25519 signature.
func (w Wallet) SignBytes(message []byte) cardano.Hex { return ed25519.Sign(w.key, message) }

// Identity is an active root that the wallet controls, with its key listed for every purpose.
func (w Wallet) Identity(name string) records.Identity {
	const everything = records.ForAuthentication | records.ForAssertion | records.ForTransaction | records.ForDelegation
	key := w.PublicKey()
	return records.Identity{
		Controller: key, Profile: records.Profile{Name: name}, CreatedAt: records.At(network.Devnet.SystemStart),
		Keys:    []records.IdentityKey{{Key: string(key[:]), Purposes: everything}},
		Parties: []records.Party{{Signer: records.Signer{Kind: records.SignerController}, Rights: records.Accountable.MostRights()}},
	}
}

// PutIdentity creates a record without running its validator. Its identifier is the
// hash of its name.
func (c *Chain) PutIdentity(identity records.Identity) cardano.Hash32 {
	c.t.Helper()
	id := cardano.Sum32([]byte(identity.Name))
	c.Create(RecordOutput(c.Network().Deployment.Identity.Registry.Hash, id, records.Encode(identity)))
	return id
}

// PutDelegation creates a delegation without running its validator. Its identifier is
// the hash of name.
func (c *Chain) PutDelegation(name string, delegation records.Delegation) cardano.Hash32 {
	c.t.Helper()
	id := cardano.Sum32([]byte(name))
	c.Create(RecordOutput(c.Network().Deployment.Identity.Delegation.Hash, id, records.Encode(delegation)))
	return id
}

// RecordOutput holds a datum and its token at a script's address.
func RecordOutput(script cardano.Hash28, id cardano.Hash32, datum []byte) cardano.Output {
	value := cardano.NewValue(records.IdentityDeposit, cardano.Token{Asset: records.Token(script, id), Quantity: 1})
	return cardano.Output{Address: cardano.ScriptAddress(script), Value: value, Datum: datum}
}
