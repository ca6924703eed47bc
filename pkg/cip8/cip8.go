// Package cip8 writes and verifies signed messages as Cardano wallets make them: a
// COSE_Sign1 that names an address (CIP-8), with its COSE_Key (CIP-30's signData).
package cip8

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"

	"github.com/fxamacker/cbor/v2"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// MaxSize is the most bytes of a signature or a key that Verify reads.
const MaxSize = 64 << 10

// The labels and values of RFC 9052 and 9053.
const (
	headerAlgorithm = 1
	keyType         = 1
	keyAlgorithm    = 3
	keyCurve        = -1
	keyPoint        = -2

	octetKeyPair = 1
	edDSA        = -8
	curveEd25519 = 6
)

// Message is a payload as one address's holder signs it.
type Message struct {
	Address cardano.Address
	Payload []byte
}

func (m Message) protected() []byte {
	header := wire.Int(wire.Int(wire.Map(nil, 2), headerAlgorithm), edDSA)
	return wire.Bytes(wire.Text(header, "address"), m.Address.Bytes())
}

// SignedBytes gives what the key signs.
func (m Message) SignedBytes() []byte { return signedBytes(m.protected(), m.Payload) }

func signedBytes(protected, payload []byte) []byte {
	b := wire.Bytes(wire.Text(wire.Array(nil, 4), "Signature1"), protected)
	return wire.Bytes(wire.Bytes(b, ""), payload)
}

// Encode gives the COSE_Sign1 for an Ed25519 signature of SignedBytes.
func (m Message) Encode(signature []byte) []byte {
	b := wire.Bytes(wire.Array(nil, 4), m.protected())
	b = append(wire.Text(wire.Map(b, 1), "hashed"), wire.False)
	return wire.Bytes(wire.Bytes(b, m.Payload), signature)
}

// EncodeKey gives an Ed25519 public key as a COSE_Key.
func EncodeKey(public []byte) []byte {
	b := wire.Map(nil, 4)
	for _, n := range []int64{keyType, octetKeyPair, keyAlgorithm, edDSA, keyCurve, curveEd25519, keyPoint} {
		b = wire.Int(b, n)
	}
	return wire.Bytes(b, public)
}

// Signed is a message whose signature is good.
type Signed struct {
	Message
	PublicKey [ed25519.PublicKeySize]byte
	// Hashed means that Payload is the BLAKE2b-224 of the message, as hardware wallets sign.
	Hashed bool
}

// ErrMalformed is wrapped by the errors for bytes that are not a signature or a key at all.
var ErrMalformed = errors.New("cannot be read")

type sign1 struct {
	_           struct{} `cbor:",toarray"`
	Protected   []byte
	Unprotected struct {
		Hashed bool `cbor:"hashed"`
	}
	Payload   []byte
	Signature []byte
}

type protectedHeader struct {
	Algorithm int64           `cbor:"1,keyasint"`
	Critical  cbor.RawMessage `cbor:"2,keyasint"`
	Address   []byte          `cbor:"address"`
}

type coseKey struct {
	Type  int64  `cbor:"1,keyasint"`
	Curve int64  `cbor:"-1,keyasint"`
	Point []byte `cbor:"-2,keyasint"`
}

// Verify checks a COSE_Sign1 against a COSE_Key or a bare public key, and that the
// key is the one behind the address that the signature names. If message is not
// nil it must be what was signed; it is needed when the signature carries no payload.
func Verify(signature, key, message []byte) (Signed, error) {
	var envelope sign1
	var header protectedHeader
	if decode(signature, &envelope) != nil || decode(envelope.Protected, &header) != nil {
		return Signed{}, fmt.Errorf("the signature %w as a COSE_Sign1", ErrMalformed)
	}
	public, err := publicKey(key)
	if err != nil {
		return Signed{}, err
	}
	hashed, payload := envelope.Unprotected.Hashed, envelope.Payload
	if message != nil && hashed {
		digest := cardano.Sum28(message)
		message = digest[:]
	}
	if payload == nil {
		payload = message
	}
	address, err := cardano.AddressFromBytes(header.Address)
	signed := Signed{Message{address, payload}, [ed25519.PublicKeySize]byte(public), hashed}
	switch {
	case header.Algorithm != edDSA || header.Critical != nil:
		return Signed{}, errors.New("the signature is not plain EdDSA")
	case err != nil:
		return Signed{}, errors.New("the signature names no address")
	case payload == nil:
		return Signed{}, errors.New("the signature does not carry its message, and none was given")
	case !ed25519.Verify(public, signedBytes(envelope.Protected, payload), envelope.Signature):
		return Signed{}, errors.New("the signature was not made by this key over this message")
	case !signed.Controls(address):
		return Signed{}, errors.New("the key does not control the address that the signature names")
	case message != nil && !bytes.Equal(message, payload):
		return Signed{}, errors.New("another message was signed")
	}
	return signed, nil
}

func decode[T any](data []byte, into *T) error {
	if len(data) > MaxSize {
		return ErrMalformed
	}
	// With a repeated label, two verifiers could read two different addresses.
	options := cbor.DecOptions{DupMapKey: cbor.DupMapKeyEnforcedAPF, FieldNameMatching: cbor.FieldNameMatchingCaseSensitive}
	mode, _ := options.DecMode() // the options are constants
	return mode.Unmarshal(data, into)
}

func publicKey(key []byte) ([]byte, error) {
	if len(key) == ed25519.PublicKeySize {
		return key, nil
	}
	var k coseKey
	if decode(key, &k) != nil || k.Type != octetKeyPair || k.Curve != curveEd25519 || len(k.Point) != ed25519.PublicKeySize {
		return nil, fmt.Errorf("the key %w as an Ed25519 COSE_Key or public key", ErrMalformed)
	}
	return k.Point, nil
}

// Controls reports whether the signing key is the one behind an address. For a base
// address that is the payment key, since anyone can pair their stake key with another's.
func (s Signed) Controls(address cardano.Address) bool {
	holder, ok := address.PaymentKey()
	if !ok {
		holder, ok = address.RewardKey()
	}
	return ok && holder == cardano.Sum28(s.PublicKey[:])
}
