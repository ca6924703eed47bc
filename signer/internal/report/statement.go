package report

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/cip8"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// PublicKey is one key's public side.
type PublicKey struct {
	Name    keys.Name       `json:"key"`
	Key     cardano.Hex     `json:"publicKey"`
	Hash    cardano.Hash28  `json:"keyHash"`
	Address cardano.Address `json:"address,omitzero" doc:"Absent for a co-signing key, which must never hold coin"`
	Path    string          `json:"path,omitempty" doc:"How a co-signing key is derived"`
}

// PublicKeyOf gives an address for the wallet's key alone.
func PublicKeyOf(p keys.Public) PublicKey {
	if p.Name.Use == keys.Wallet {
		return PublicKey{Key: p.Key[:], Hash: p.Hash(), Address: p.Address}
	}
	return PublicKey{Name: p.Name, Key: p.Key[:], Hash: p.Hash(), Path: p.Name.Path()}
}

// Text implements tool.Result.
func (p PublicKey) Text() string {
	text := fmt.Sprintf("Public key (Ed25519, hex): %s\nKey hash (blake2b-224, hex): %s\n", p.Key, p.Hash)
	if p.Name.Use == keys.Wallet {
		return text + fmt.Sprintf("Address: %s\n", p.Address)
	}
	return text + fmt.Sprintf("Co-signing key: %s, at %s. It has no address, and must never hold coin.\n", p.Name, p.Path)
}

// Signature is a plain Ed25519 signature of a statement.
type Signature struct {
	Signature cardano.Hex `json:"signature"`
	PublicKey cardano.Hex `json:"publicKey"`
}

// SignatureOf takes the results of signing a statement, and gives a refusal as a failure.
func SignatureOf(s signing.Statement, err error) (Signature, error) {
	if err == nil && len(s.Findings) > 0 {
		err = &fault.Error{Code: Refused, Standalone: true, Message: fmt.Sprintf("REFUSED. Nothing was signed.\n\n%s\nOnly transactions are held, so there is nothing to approve.", s.Findings)}
	}
	return Signature{s.Signature, s.Signer.Key[:]}, err
}

// Text implements tool.Result.
func (s Signature) Text() string {
	return fmt.Sprintf("# Signed\n\nSignature: %s\nPublic key: %s\n", s.Signature, s.PublicKey)
}

// SignedMessage is a message's signature, as a wallet's signData gives it.
type SignedMessage struct {
	Signature   cardano.Hex     `json:"signature" doc:"COSE_Sign1"`
	Key         cardano.Hex     `json:"key" doc:"COSE_Key"`
	Address     cardano.Address `json:"address" doc:"As the signature names it. Never pay a co-signing key's"`
	PublicKey   cardano.Hex     `json:"publicKey"`
	SignedBytes cardano.Hex     `json:"signedBytes"`
	Raw         cardano.Hex     `json:"rawSignature" doc:"Plain Ed25519 over signedBytes"`
}

// SignedMessageOf lays out a statement that is the signature of text.
func SignedMessageOf(s signing.Statement, text string) SignedMessage {
	message := cip8.Message{Address: s.Signer.Address, Payload: []byte(text)}
	return SignedMessage{message.Encode(s.Signature), cip8.EncodeKey(s.Signer.Key[:]), message.Address, s.Signer.Key[:], s.Bytes, s.Signature}
}

// Text implements tool.Result.
func (m SignedMessage) Text() string {
	return fmt.Sprintf("# Signed\n\nSignature (COSE_Sign1): %s\nKey (COSE_Key): %s\nAddress: %s\nPublic key: %s\nSigned bytes: %s\nRaw signature: %s\n",
		m.Signature, m.Key, m.Address, m.PublicKey, m.SignedBytes, m.Raw)
}
