package signing

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/cip8"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/preview"
)

// MaxMessage is the most bytes in a message.
const MaxMessage = 4096

// Statement is something signed that is not a transaction. The signer puts its bytes
// together from typed fields, since bytes that a caller chose could be a transaction's hash.
type Statement struct {
	Signer keys.Public
	Bytes  []byte
	// Signature is nil if there are Findings.
	Signature []byte
	Findings  policy.Findings
}

// SignMessage signs readable text, as CIP-8 lays it out.
func (s *Signer) SignMessage(name keys.Name, text string) (Statement, error) {
	if err := checkReadable(text); err != nil {
		return Statement{}, err
	}
	return s.state(name, policy.Message, func(signer keys.Public) ([]byte, string, error) {
		return cip8.Message{Address: signer.Address, Payload: []byte(text)}.SignedBytes(), text, nil
	})
}

// checkReadable makes sure that the owner, reading the log, sees all that was signed.
func checkReadable(text string) error {
	if strings.TrimSpace(text) == "" || len(text) > MaxMessage {
		return fault.Invalid("message", "must be text of 1 to %d bytes, and is blank or has %d.", MaxMessage, len(text))
	}
	unreadable := func(r rune) bool { return !strings.ContainsRune("\t\r\n", r) && !untrusted.IsPlain(string(r)) }
	if i := strings.IndexFunc(text, unreadable); i >= 0 {
		r, _ := utf8.DecodeRuneInString(text[i:])
		return fault.Invalid("message", "has the invisible or control character %U at byte %d. Only readable text is signed.", r, i+1)
	}
	return nil
}

// SignAttestation signs the envelope of an attestation, with the key as its issuer.
func (s *Signer) SignAttestation(name keys.Name, a records.Attestation) (Statement, error) {
	return s.state(name, policy.AttestationEnvelope, func(signer keys.Public) ([]byte, string, error) {
		a.Issuer = signer.Key
		words := fmt.Sprintf("about %s, document %s, issued at %d", records.Canonical(a.Subject), a.Digest, a.IssuedAt)
		if a.IssuerID != nil {
			words += " by " + records.Canonical(*a.IssuerID).String()
		}
		if a.Format != nil {
			words += fmt.Sprintf(", format %d", *a.Format)
		}
		return a.Envelope(), words, nil
	})
}

// SignReceipt signs a job's receipt, which must name the key as its supplier.
func (s *Signer) SignReceipt(name keys.Name, r receipt.Receipt) (Statement, error) {
	return s.state(name, policy.Receipt, func(signer keys.Public) ([]byte, string, error) {
		if r.Supplier != signer.Hash() {
			return nil, "", fault.Invalid("receipt.supplier_pkh", "must be the hash of the key that signs, %s.", signer.Hash())
		}
		message, err := r.Message()
		return message, string(message), err
	})
}

// state judges, records and only then signs. compose gives the bytes, and the words for the log.
func (s *Signer) state(name keys.Name, kind policy.Statement, compose func(keys.Public) ([]byte, string, error)) (Statement, error) {
	const maxBrief = 160
	key, err := s.key.Named(name)
	if err != nil {
		return Statement{}, err
	}
	p, err := s.Policy.Current()
	if err != nil {
		return Statement{}, err
	}
	statement := Statement{Signer: key.Public()}
	var words string
	if statement.Bytes, words, err = compose(statement.Signer); err != nil {
		return Statement{}, err
	}
	err = s.Log.Update(func(t *audit.Tx) error {
		if err := s.admit(t, p); err != nil {
			return err
		}
		statement.Findings = append(p.JudgeStatement(kind, t.Clock), s.stops(t, true)...)
		entry := audit.Record{
			Event: audit.Signed, By: audit.ByAgent, Key: name, Findings: statement.Findings, Policy: p.Digest,
			Statement: words, StatementHash: cardano.Sum32(statement.Bytes), Reason: preview.Line(words, maxBrief), Note: string(kind),
		}
		if len(statement.Findings) > 0 {
			entry.Event = audit.Refused
		}
		return t.Append(entry)
	})
	if err != nil || len(statement.Findings) > 0 {
		return statement, err
	}
	statement.Signature, err = key.SignStatement(statement.Bytes)
	return statement, err
}
