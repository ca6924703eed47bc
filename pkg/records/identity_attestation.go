package records

import (
	"github.com/btcsuite/btcd/btcutil/base58"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// AttestationDeposit is the least coin in an attestation's output.
const AttestationDeposit amount.Lovelace = 5 * amount.PerAP3X

// AttestationType is what an attestation is about.
type AttestationType int64

// The types that must have an end.
const (
	OfSoftware    AttestationType = 2
	OfEnvironment AttestationType = 3
)

// AttestationTypes names the types.
var AttestationTypes = Names[AttestationType]{
	{0, "identity"}, {1, "provenance"}, {OfSoftware, "software"}, {OfEnvironment, "environment"}, {4, "principal_binding"}, {5, "approval"}, {15, "other"},
}

// Relation is how an attestation stands to another.
type Relation int64

// Relations names the relations.
var Relations = Names[Relation]{{0, "supersedes"}, {1, "depends_on"}, {2, "corroborates"}, {3, "disputes"}}

// Attestation is an issuer's claim about an agent.
type Attestation struct {
	Subject cardano.Hash32
	Issuer  PublicKey
	// IssuerID is the agent that lists Issuer, or nil for a bare key.
	IssuerID *cardano.Hash32
	Type     AttestationType
	// Format is the CoAP content format of the document.
	Format  *int64
	Profile *cardano.Hash32
	// Digest is the document's SHA-256.
	Digest  cardano.Hash32
	Locator *string
	// Signature holds the 64 bytes of the issuer's signature of Envelope.
	Signature             *string
	IssuedAt              Timestamp
	ValidFrom, ValidUntil *Timestamp
	// Solicited says that the subject's controller signed too.
	Solicited  bool
	Revocation *Revocation
	Contested  *Reply
	Links      []Link
}

// Revocation is when and why an issuer took an attestation back.
type Revocation struct {
	At     Timestamp
	Reason int64
}

// Reply is where the subject answers an attestation.
type Reply struct {
	URI    string
	SHA256 cardano.Hash32
}

// Link ties an attestation to another.
type Link struct {
	Relation Relation
	Target   cardano.Hash32
}

func (a *Attestation) visit(c codec) {
	product(c, func() {
		c.hash(a.Subject[:])
		c.hash(a.Issuer[:])
		optional(c, &a.IssuerID, hash32)
		c.integer((*int64)(&a.Type))
		optional(c, &a.Format, codec.integer)
		optional(c, &a.Profile, hash32)
		c.hash(a.Digest[:])
		optional(c, &a.Locator, codec.text)
		optional(c, &a.Signature, codec.text)
		a.IssuedAt.visit(c)
		optional(c, &a.ValidFrom, nested)
		optional(c, &a.ValidUntil, nested)
		flag(c, &a.Solicited)
		laterAlternative(c, &a.Revocation, func(c codec, r *Revocation) {
			r.At.visit(c)
			c.integer(&r.Reason)
		})
		optional(c, &a.Contested, nested)
		listOf(c, &a.Links, nested)
	})
}

func (r *Reply) visit(c codec) {
	product(c, func() {
		c.text(&r.URI)
		c.hash(r.SHA256[:])
	})
}

func (l *Link) visit(c codec) {
	product(c, func() {
		c.integer((*int64)(&l.Relation))
		c.hash(l.Target[:])
	})
}

// The labels and values of a COSE hash envelope's header.
const (
	coseAlgorithm, coseEd25519       = 1, -19
	coseKeyID                        = 4
	coseClaims                       = 15
	claimIssuer, claimSubject        = 1, 2
	claimIssuedAt                    = 6
	cosePayloadAlgorithm, coseSHA256 = 258, -16
	cosePayloadFormat                = 259
)

// Envelope gives the bytes that Signature signs. They depend only on Subject, Issuer,
// IssuerID, Format, Digest and IssuedAt.
func (a Attestation) Envelope() []byte {
	key := Multikey(Ed25519, string(a.Issuer[:]))
	issuer, keyURL := "did:key:"+key, "did:key:"+key+"#"+key
	if a.IssuerID != nil {
		issuer, keyURL = Canonical(*a.IssuerID).String(), KeyURL(Canonical(*a.IssuerID), a.Issuer.Hash())
	}
	entries := 4
	if a.Format != nil {
		entries++
	}
	header := wire.Int(wire.Int(wire.Map(nil, entries), coseAlgorithm), coseEd25519)
	header = wire.Bytes(wire.Int(header, coseKeyID), keyURL)
	header = wire.Map(wire.Int(header, coseClaims), 3)
	header = wire.Text(wire.Int(header, claimIssuer), issuer)
	header = wire.Text(wire.Int(header, claimSubject), Canonical(a.Subject).String())
	header = wire.Int(wire.Int(header, claimIssuedAt), int64(a.IssuedAt)/1000)
	header = wire.Int(wire.Int(header, cosePayloadAlgorithm), coseSHA256)
	if a.Format != nil {
		header = wire.Int(wire.Int(header, cosePayloadFormat), *a.Format)
	}
	structure := wire.Bytes(wire.Text(wire.Array(nil, 4), "Signature1"), header)
	return wire.Bytes(wire.Bytes(structure, ""), a.Digest[:])
}

// KeyURL names one of an identity's keys.
func KeyURL(did DID, key cardano.Hash28) string { return did.String() + "#" + key.String() }

// Multikey writes a public key as DID documents do.
func Multikey(kind KeyType, key string) string {
	multicodec := [...]string{Ed25519: "\xed\x01", P256: "\x80\x24"}[kind]
	return "z" + base58.Encode([]byte(multicodec+key))
}
