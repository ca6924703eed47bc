package identity

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"fmt"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	maxURI = 256
	// maxAttestationLife is how far off an attestation's end can be.
	maxAttestationLife = 366 * day
	// keptFor is how long an attestation stays on the chain once it is revoked or over.
	keptFor = 90 * day
)

type attesting struct {
	buildArguments
	Subject    records.DID       `json:"subject"`
	Issuer     records.PublicKey `json:"issuer" doc:"Public key"`
	IssuerDID  records.DID       `json:"issuer_did,omitzero" doc:"An agent that lists the issuer's key for assertion"`
	Type       string            `json:"att_type" doc:"identity, provenance, software, environment, principal_binding, approval or other"`
	Digest     cardano.Hash32    `json:"digest" doc:"The document's SHA-256. Salt one that could be guessed"`
	Format     *int64            `json:"format,omitzero" min:"0" max:"65535" doc:"CoAP content format"`
	Profile    *cardano.Hash32   `json:"profile,omitzero"`
	Locator    string            `json:"locator,omitzero"`
	ValidFrom  *moment           `json:"valid_from,omitzero"`
	ValidUntil *moment           `json:"valid_until,omitzero" doc:"Within 366 days. Required for software and environment"`
	Solicited  bool              `json:"solicited,omitzero" doc:"The subject's controller signs too"`
	Links      []linkArgument    `json:"links,omitzero" max:"4"`
	Deposit    *amount.AP3X      `json:"deposit,omitzero"`
	IssuedAt   *moment           `json:"issued_at,omitzero" doc:"A whole second within the next 59 minutes, at which the transaction expires"`
	Signature  cardano.Hex       `json:"envelope_sig,omitzero" doc:"From vector_signer_sign_attestation, for the same issued_at"`
}

type linkArgument struct {
	Relation string         `json:"rel" doc:"supersedes, depends_on, corroborates or disputes"`
	Target   cardano.Hash32 `json:"target"`
}

func (t tools) attest(ctx context.Context, in attesting) (built, error) {
	return t.build(ctx, request{buildArguments: in.buildArguments, kind: ofAttestation, wanted: Wanted{Agents: idsOf(in.Subject, in.IssuerDID)}}, func(p *plan) error {
		if err := p.expireAt(in.IssuedAt); err != nil {
			return err
		}
		attestation, err := in.datum(p.Hi)
		if err != nil {
			return err
		}
		if err := in.involve(p); err != nil {
			return err
		}
		deposit, err := depositOf(in.Deposit, records.AttestationDeposit, records.AttestationDeposit)
		if err != nil {
			return err
		}
		if err := p.mintFromSeed(deposit); err != nil {
			return err
		}
		p.put(records.Encode(attestation), deposit)
		p.summary = fmt.Sprintf("Publishes an attestation about %s, locking %s until 90 days after it is revoked or ends.", records.Canonical(in.Subject.Name), p.deposit)
		return nil
	})
}

// expireAt ends the interval at a given moment, since an envelope signs that time.
func (p *plan) expireAt(issuedAt *moment) error {
	if issuedAt == nil {
		return nil
	}
	wanted, latest := time.Time(kit.When(*issuedAt.timestamp())), p.Now().Add(time.Hour-kit.Backdating)
	p.Interval = kit.IntervalUntil(p.Env, wanted)
	if !wanted.After(p.Now()) || wanted.After(latest) || p.Hi != *issuedAt.timestamp() {
		return fault.Invalid("issued_at", "must be a whole second after %d and no later than %d (POSIX milliseconds): the transaction expires then.", records.At(p.Now()), records.At(latest))
	}
	return nil
}

func (in attesting) datum(issuedAt records.Timestamp) (a records.Attestation, err error) {
	a = records.Attestation{
		Subject: in.Subject.Name, Issuer: in.Issuer, Format: in.Format, Profile: in.Profile, Digest: in.Digest,
		IssuedAt: issuedAt, ValidFrom: in.ValidFrom.timestamp(), ValidUntil: in.ValidUntil.timestamp(), Solicited: in.Solicited,
	}
	if !in.IssuerDID.IsZero() {
		a.IssuerID = &in.IssuerDID.Name
	}
	if a.Type, err = lookUp("att_type", records.AttestationTypes, in.Type); err != nil {
		return a, err
	}
	if a.Locator, err = optionalText("locator", in.Locator, maxURI); err != nil {
		return a, err
	}
	for i, link := range in.Links {
		relation, err := lookUp(item("links", i)+".rel", records.Relations, link.Relation)
		if err != nil {
			return a, err
		}
		a.Links = append(a.Links, records.Link{Relation: relation, Target: link.Target})
	}
	if in.Signature != nil {
		a.Signature = new(string(in.Signature))
	}
	switch until, latest := a.ValidUntil, issuedAt+maxAttestationLife; {
	case until == nil && (a.Type == records.OfSoftware || a.Type == records.OfEnvironment):
		return a, fault.Invalid("valid_until", "is required for this att_type.")
	case until != nil && (*until < issuedAt || *until > latest):
		return a, fault.Invalid("valid_until", "must be from %s to %s.", kit.When(issuedAt), kit.When(latest))
	case until != nil && a.ValidFrom != nil && *a.ValidFrom > *until:
		return a, fault.Invalid("valid_from", "is after valid_until.")
	case a.Signature != nil && in.IssuedAt == nil:
		return a, fault.Invalid("issued_at", "is required with envelope_sig, which signs it.")
	case !envelopeHolds(a):
		return a, fault.Invalid("envelope_sig", "is not the issuer's signature for this subject, issuer_did, format, digest and issued_at.")
	}
	return a, nil
}

// envelopeHolds reports whether the attestation's signature, if it has one, is right.
// No validator checks that.
func envelopeHolds(a records.Attestation) bool {
	return a.Signature == nil || ed25519.Verify(a.Issuer[:], a.Envelope(), []byte(*a.Signature))
}

// involve brings in the subject and the issuer.
func (in attesting) involve(p *plan) error {
	subject, err := p.Named(in.Subject)
	if err != nil {
		return err
	}
	p.reads(subject.UTxO)
	if p.signs(in.Issuer.Hash(), "issuer"); in.Solicited {
		p.signs(subject.Controller.Hash(), "subject's controller")
	}
	if in.IssuerDID.IsZero() {
		return nil
	}
	issuer, err := p.Named(in.IssuerDID)
	if err != nil {
		return err
	}
	return cmp.Or(p.relyOn(issuer), issuer.CheckLists(in.Issuer.Hash(), records.ForAssertion))
}
