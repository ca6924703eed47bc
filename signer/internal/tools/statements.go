package tools

import (
	"context"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

type keyChoice struct {
	Key keys.Name `json:"key,omitzero" doc:"wallet (the default), or a co-signing key such as shared-0"`
}

func publicKey(signer *signing.Signer) tool.Tool {
	return tool.New(tool.Spec{
		Name: "vector_signer_get_public_key", Title: "Get a public key", Failure: "Failed to get the public key",
		Description: "The wallet's public key and its hash, or those of a co-signing key, which never holds coin: " +
			"shared-N for one M-of-N wallet each, party-N for an identity's party or guardian or a delegation's principal, delegate-N for one delegation each. " +
			"N counts from 0. Give the same key to vector_signer_sign.",
	}, func(_ context.Context, in keyChoice) (report.PublicKey, error) {
		public, err := signer.PublicKeys(in.Key)
		return report.PublicKeyOf(public), err
	})
}

func statementSpec(name, title, description string) tool.Spec {
	return tool.Spec{
		Name: name, Title: title, Description: description,
		Failure: "REFUSED. Nothing was signed", Effect: tool.Writes | tool.Irreversible | tool.Idempotent,
	}
}

type messageArguments struct {
	Message tool.Verbatim `json:"message" doc:"Readable text, up to 4,096 bytes"`
	keyChoice
}

func signMessage(signer *signing.Signer) tool.Tool {
	return tool.New(statementSpec("vector_signer_sign_message", "Sign a message",
		"Sign text to prove who you are (CIP-8). It moves no funds, but whoever holds it can show it to anyone: sign only what you mean to say."),
		func(_ context.Context, in messageArguments) (report.SignedMessage, error) {
			statement, err := signer.SignMessage(in.Key, string(in.Message))
			_, err = report.SignatureOf(statement, err)
			return report.SignedMessageOf(statement, string(in.Message)), err
		})
}

type attestationArguments struct {
	Subject  records.DID    `json:"subject"`
	Digest   cardano.Hash32 `json:"digest"`
	IssuedAt tool.Time      `json:"issued_at"`
	Issuer   *records.DID   `json:"issuer_did,omitzero"`
	Format   *int64         `json:"format,omitzero" min:"0" max:"65535"`
	keyChoice
}

func signAttestation(signer *signing.Signer) tool.Tool {
	return tool.New(statementSpec("vector_signer_sign_attestation", "Sign an attestation's envelope",
		"Make the envelope_sig for vector_build_attestation_attest. Give that build the same arguments."),
		func(_ context.Context, in attestationArguments) (report.Signature, error) {
			a := records.Attestation{Subject: in.Subject.Name, Digest: in.Digest, IssuedAt: records.At(time.Time(in.IssuedAt)), Format: in.Format}
			if in.Issuer != nil {
				a.IssuerID = &in.Issuer.Name
			}
			return report.SignatureOf(signer.SignAttestation(in.Key, a))
		})
}

type receiptArguments struct {
	Receipt receipt.Receipt `json:"receipt"`
	keyChoice
}

func signReceipt(signer *signing.Signer) tool.Tool {
	return tool.New(statementSpec("vector_signer_sign_receipt", "Sign a job's receipt",
		"As a marketplace supplier, sign the receipt of a job that you have done."),
		func(_ context.Context, in receiptArguments) (report.Signature, error) {
			return report.SignatureOf(signer.SignReceipt(in.Key, in.Receipt))
		})
}
