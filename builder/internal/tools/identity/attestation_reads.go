package identity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// listedAttestation is a row of a list.
type listedAttestation struct {
	ID         cardano.Hash32    `json:"attestation"`
	Subject    records.DID       `json:"subject"`
	Issuer     records.PublicKey `json:"issuer"`
	IssuerDID  records.DID       `json:"issuer_did,omitzero"`
	Type       string            `json:"att_type"`
	IssuedAt   tool.Time         `json:"issued_at"`
	ValidUntil tool.Time         `json:"valid_until,omitzero"`
	RevokedAt  tool.Time         `json:"revoked_at,omitzero"`
	Contested  bool              `json:"contested,omitzero"`
}

func listAttestation(a attestation) listedAttestation {
	row := listedAttestation{
		ID: a.ID, Subject: records.Canonical(a.Subject), Issuer: a.Issuer, IssuerDID: didIfAny(a.IssuerID), Type: records.AttestationTypes.Of(a.Type),
		IssuedAt: kit.When(a.IssuedAt), ValidUntil: whenIfAny(a.ValidUntil), Contested: a.Contested != nil,
	}
	if a.Revocation != nil {
		row.RevokedAt = kit.When(a.Revocation.At)
	}
	return row
}

// judgedAttestation is the whole of one, and whether it holds.
type judgedAttestation struct {
	verdict
	listedAttestation
	Digest        cardano.Hash32  `json:"digest"`
	Format        *int64          `json:"format,omitzero"`
	Profile       *cardano.Hash32 `json:"profile,omitzero"`
	Locator       string          `json:"locator,omitzero"`
	Signature     cardano.Hex     `json:"envelope_sig,omitzero"`
	ValidFrom     tool.Time       `json:"valid_from,omitzero"`
	Solicited     bool            `json:"solicited"`
	RevokedReason *int64          `json:"revoked_reason,omitzero"`
	ReplyURI      string          `json:"reply_uri,omitzero"`
	ReplySHA256   cardano.Hash32  `json:"reply_sha256,omitzero"`
	Links         []linkArgument  `json:"links,omitempty"`
	Deposit       amount.Lovelace `json:"deposit"`
	UTxO          cardano.OutRef  `json:"utxo"`
}

func (j judgedAttestation) Text() string {
	return asText(j.verdict.Text()+" An attestation is only as good as its issuer.", j)
}

type attestationName struct {
	ID cardano.Hash32 `json:"attestation"`
}

type attestationCheck struct {
	attestationName
	Time    *moment         `json:"time,omitzero"`
	Type    string          `json:"expected_type,omitzero"`
	Subject records.DID     `json:"expected_subject,omitzero"`
	Issuer  issuerName      `json:"expected_issuer,omitzero" doc:"A DID, a key hash or a public key"`
	Digest  *cardano.Hash32 `json:"expected_digest,omitzero"`
}

func (t tools) getAttestation(ctx context.Context, in attestationName) (judgedAttestation, error) {
	return t.checkAttestation(ctx, attestationCheck{attestationName: in})
}

func (t tools) checkAttestation(ctx context.Context, in attestationCheck) (judgedAttestation, error) {
	expected, err := newAttestationFilter("expected_type", in.Type, in.Subject, in.Issuer)
	if err != nil {
		return judgedAttestation{}, err
	}
	found, err := t.readToJudge(ctx, Wanted{Attestations: []cardano.Hash32{in.ID}})
	if err != nil {
		return judgedAttestation{}, err
	}
	a, err := found.attestation(in.ID)
	if err != nil {
		return judgedAttestation{}, err
	}
	at := in.Time.or(records.At(found.Now()))
	objection := cmp.Or(expected.mismatch(a), a.objection(at))
	if in.Digest != nil && *in.Digest != a.Digest {
		objection = errors.New("it is about another document")
	}
	out := judgedAttestation{
		verdict: verdictOf(at, objection), listedAttestation: listAttestation(a), Digest: a.Digest, Format: a.Format, Profile: a.Profile,
		Locator: cleanIfAny(a.Locator), ValidFrom: whenIfAny(a.ValidFrom), Solicited: a.Solicited, Deposit: a.UTxO.Value.Coin, UTxO: a.UTxO.Ref,
		Links: mapped(a.Links, func(link records.Link) linkArgument {
			return linkArgument{records.Relations.Of(link.Relation), link.Target}
		}),
	}
	if a.Signature != nil {
		out.Signature = cardano.Hex(*a.Signature)
	}
	if a.Revocation != nil {
		out.RevokedReason = &a.Revocation.Reason
	}
	if a.Contested != nil {
		out.ReplyURI, out.ReplySHA256 = cleanIfAny(&a.Contested.URI), a.Contested.SHA256
	}
	return out, nil
}

// objection says why the attestation does not hold at a time. A revocation counts for
// every time, since the issuer has taken the claim back.
func (a attestation) objection(at records.Timestamp) error {
	switch voidFrom, isVoided := a.issuer.InvalidFrom(); {
	case a.Revocation != nil:
		return errors.New("its issuer revoked it")
	case at < a.IssuedAt-hour: // the stated time is up to an hour after its block's
		return errors.New("it had not been issued")
	case a.ValidFrom != nil && at < *a.ValidFrom, a.ValidUntil != nil && at > *a.ValidUntil:
		return errors.New("that is outside its dates")
	case !envelopeHolds(a.Attestation):
		return errors.New("its envelope signature is wrong")
	case isVoided && voidFrom <= a.IssuedAt:
		return fmt.Errorf("a revocation voids what its issuer signed from %s", kit.When(voidFrom))
	}
	return nil
}

// issuerName is an agent or a key. 64 digits alone could be either, and match both.
type issuerName struct {
	agent records.DID
	key   keyName
}

func (n *issuerName) UnmarshalText(text []byte) error {
	if notAgent, notKey := n.agent.UnmarshalText(text), n.key.UnmarshalText(text); notAgent != nil && notKey != nil {
		return errors.New("must be a DID, a key hash or a public key")
	}
	return nil
}

// attestationFilter is what a caller wants of an attestation.
type attestationFilter struct {
	kind    *records.AttestationType
	subject records.DID
	issuer  issuerName
}

func newAttestationFilter(typeField, typeName string, subject records.DID, issuer issuerName) (attestationFilter, error) {
	filter := attestationFilter{subject: subject, issuer: issuer}
	if typeName == "" {
		return filter, nil
	}
	kind, err := lookUp(typeField, records.AttestationTypes, typeName)
	filter.kind = &kind
	return filter, err
}

var (
	errOtherType    = errors.New("it is of another type")
	errOtherSubject = errors.New("it is about another agent")
	errOtherIssuer  = errors.New("it has another issuer")
)

func (f attestationFilter) mismatch(a attestation) error {
	switch byAgent := a.IssuerID != nil && *a.IssuerID == f.issuer.agent.Name; {
	case f.kind != nil && *f.kind != a.Type:
		return errOtherType
	case !f.subject.IsZero() && f.subject.Name != a.Subject:
		return errOtherSubject
	case f.issuer != issuerName{} && !byAgent && f.issuer.key.hash != a.Issuer.Hash():
		return errOtherIssuer
	}
	return nil
}

type attestationSearch struct {
	Subject records.DID `json:"subject,omitzero"`
	Issuer  issuerName  `json:"issuer,omitzero" doc:"A DID, a key hash or a public key"`
	Type    string      `json:"att_type,omitzero"`
	tool.Paging
}

type attestationList struct {
	Attestations []listedAttestation `json:"attestations"`
	tool.Page
}

func (l attestationList) Text() string {
	return asText(fmt.Sprintf("Found %d attestation(s), newest first. Anyone can attest anything: judge one with vector_check_attestation.", l.Total), l.Attestations) + l.Footer()
}

func (t tools) listAttestations(ctx context.Context, in attestationSearch) (out attestationList, err error) {
	filter, err := newAttestationFilter("att_type", in.Type, in.Subject, in.Issuer)
	if err != nil {
		return out, err
	}
	deployment, err := t.directory.Deployment(ctx)
	if err != nil {
		return out, err
	}
	contract := deployment.Identity.Attestation
	found, err := t.directory.ReadConfirmed(ctx, deployment, Wanted{}, contract.Address())
	if err != nil {
		return out, err
	}
	var matches []attestation
	for place := range found.All(contract.Hash) {
		if a, err := found.attestationAlone(place.ID); err == nil && filter.mismatch(a) == nil {
			matches = append(matches, a)
		}
	}
	slices.SortFunc(matches, func(a, b attestation) int {
		return cmp.Or(cmp.Compare(b.IssuedAt, a.IssuedAt), a.ID.Compare(b.ID))
	})
	out.Attestations, out.Page = tool.PaginateWithin(matches, in.Paging, listAttestation)
	return out, nil
}
