package identity

import (
	"context"
	"errors"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

const maxMessage = 16_384

type signatureCheck struct {
	DID        records.DID    `json:"did"`
	Message    *tool.Verbatim `json:"message,omitzero"`
	MessageHex cardano.Hex    `json:"message_hex,omitzero" doc:"Such as signedBytes from vector_signer_sign_message"`
	Signature  cardano.Hex    `json:"signature_hex" doc:"A plain signature, such as rawSignature"`
	Key        keyName        `json:"key" doc:"Its id in the DID document, its hash, or the public key"`
	Purpose    string         `json:"purpose" default:"assertionMethod" enum:"assertionMethod,authentication"`
	At         *moment        `json:"at,omitzero" doc:"When it was signed, which you must know by other means. Now, unless given"`
}

func (t tools) verifySignature(ctx context.Context, in signatureCheck) (verdict, error) {
	message, err := in.signed()
	if err != nil {
		return verdict{}, err
	}
	found, err := t.readToJudge(ctx, Wanted{Agents: idsOf(in.DID)})
	if err != nil {
		return verdict{}, err
	}
	agent, err := found.Named(in.DID)
	if err != nil {
		return verdict{}, err
	}
	at, then := in.At.or(records.At(found.Now())), agent
	if in.At != nil {
		seen, err := t.versionOf(ctx, found, agent, resolving{Time: in.At})
		switch {
		case fault.CodeOf(err) == fault.NotFound:
			return verdictOf(at, errors.New("the agent was not yet registered")), nil
		case err != nil:
			return verdict{}, err
		case seen.moment.Equal(seen.past.versions[seen.number].since):
			return verdictOf(at, errors.New("the record changed at that very time, so either version could apply")), nil
		}
		then = seen.agent
	}
	if from, isVoided := agent.InvalidFrom(); isVoided && from <= at {
		return verdictOf(at, fmt.Errorf("a revocation voids the agent's signatures from %s", kit.When(from))), nil
	}
	return verdictOf(at, in.objection(then, at, message)), nil
}

func (in signatureCheck) signed() ([]byte, error) {
	message := []byte(in.MessageHex)
	switch hasText := in.Message != nil && (*in.Message != "" || message == nil); {
	case hasText == (message != nil):
		return nil, fault.Invalid("message", "give it or message_hex, and only one of them.")
	case hasText:
		message = []byte(*in.Message)
	}
	if len(message) > maxMessage {
		return nil, fault.Invalid("message", "is %d bytes; the most is %d.", len(message), maxMessage)
	} else if len(in.Signature) != signatureBytes {
		return nil, fault.Invalid("signature_hex", "must be 128 hex digits, not %d. For a COSE signature, use vector_verify_message.", 2*len(in.Signature))
	}
	return message, nil
}

func (in signatureCheck) objection(agent *Agent, at records.Timestamp, message []byte) error {
	if err := agent.CheckActive(records.Instant(at)); err != nil {
		return err
	}
	purpose := records.ForAssertion
	if in.Purpose == "authentication" {
		purpose = records.ForAuthentication
	}
	switch i := indexOfKey(agent.Keys, in.Key.hash); {
	case i < 0 || agent.Keys[i].Purposes&purpose == 0 || !isProven(agent.Keys[i], agent.DID()):
		return fmt.Errorf("the agent did not list key %s for %s", in.Key.hash, in.Purpose)
	case !verifies(agent.Keys[i], message, in.Signature):
		return errors.New("the signature is not that key's, of these exact bytes")
	}
	return nil
}
