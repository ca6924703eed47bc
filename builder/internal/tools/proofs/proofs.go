// Package proofs checks that a message was signed by the holder of an address. It
// needs nothing of the chain.
package proofs

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/cip8"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const maxShown = 4096

// Tools gives the family.
func Tools() []tool.Tool {
	return []tool.Tool{tool.New(tool.Spec{
		Name: "vector_verify_message", Title: "Verify a signed message", Failure: "Failed to verify the message", Optional: true,
		Description: "Check a CIP-8 signed message, from vector_signer_sign_message or a wallet's signData, and say whose address signed it. " +
			"Give the message and the address that you expect. A signature can be replayed, so ask for one over fresh text of your own.",
	}, verify)}
}

type arguments struct {
	Signature cardano.Hex    `json:"signature" doc:"COSE_Sign1 (hex)"`
	Key       cardano.Hex    `json:"key" doc:"COSE_Key or Ed25519 public key (hex)"`
	Message   *tool.Verbatim `json:"message,omitzero" doc:"The exact text that must have been signed"`
	Address   string         `json:"address,omitzero" doc:"The payment or stake address whose key must have signed"`
}

type verdict struct {
	Valid     bool            `json:"valid"`
	Reason    string          `json:"reason,omitempty" doc:"Why it is not valid"`
	Address   cardano.Address `json:"address,omitzero" doc:"As the signature names it. Only its payment key is proved, or its stake key for a stake address"`
	PublicKey cardano.Hex     `json:"publicKey,omitzero"`
	KeyHash   cardano.Hash28  `json:"keyHash,omitzero"`
	Message   string          `json:"message,omitempty" doc:"Untrusted text, on one line"`
	Payload   cardano.Hex     `json:"payloadHex,omitzero" doc:"The start of what was signed, if that is not text"`
	Hashed    bool            `json:"hashed,omitzero" doc:"The payload is the message's BLAKE2b-224"`
}

func verify(_ context.Context, in arguments) (verdict, error) {
	var expected cardano.Address
	if in.Address != "" {
		var err error
		if expected, err = cardano.ParseAddress(in.Address); err != nil {
			return verdict{}, fault.Invalid("address", "%v.", err)
		}
	}
	var message []byte
	if in.Message != nil {
		message = append([]byte{}, *in.Message...)
	}
	signed, err := cip8.Verify(in.Signature, in.Key, message)
	switch {
	case errors.Is(err, cip8.ErrMalformed):
		return verdict{}, fault.New(fault.InvalidArgument, "%v of at most %d bytes. Copy both again, whole.", err, cip8.MaxSize)
	case err == nil && !expected.IsZero() && !signed.Controls(expected):
		err = fmt.Errorf("it was signed by %s, whose key does not control the address given", signed.Address)
	}
	return verdictOn(signed, err), nil
}

func verdictOn(signed cip8.Signed, flaw error) verdict {
	if flaw != nil {
		return verdict{Reason: flaw.Error()}
	}
	v := verdict{Valid: true, Address: signed.Address, PublicKey: signed.PublicKey[:], KeyHash: cardano.Sum28(signed.PublicKey[:]), Hashed: signed.Hashed}
	if signed.Hashed || !utf8.Valid(signed.Payload) {
		v.Payload = signed.Payload[:min(len(signed.Payload), maxShown)]
	} else {
		v.Message = untrusted.Clean(string(signed.Payload), maxShown)
	}
	return v
}

func (v verdict) Text() string {
	if !v.Valid {
		return "NOT VALID: " + v.Reason + "."
	}
	text := fmt.Sprintf("Valid.\nSigned by: %s\nPublic key: %s\nKey hash: %s\n", v.Address, v.PublicKey, v.KeyHash)
	switch {
	case v.Hashed:
		return text + "Hash of the message: " + v.Payload.String()
	case v.Payload != nil:
		return text + "Signed bytes: " + v.Payload.String()
	}
	return text + "Message, in the signer's own words: " + untrusted.Quote(v.Message, maxShown+1)
}
