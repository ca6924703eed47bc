package identity

import (
	"context"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// attestation is an authentic one, with the agents that it names.
type attestation struct {
	Place
	records.Attestation
	// issuer is nil for a bare key.
	subject, issuer *Agent
}

func (r *Records) attestationAlone(id cardano.Hash32) (a attestation, err error) {
	a.Place, a.Attestation, err = decodeAt(r, r.Deployment.Identity.Attestation, id, records.Decode[records.Attestation], func() error {
		return fault.New(fault.NotFound, "there is no attestation %s: it was never made, or has been withdrawn.", id)
	})
	return a, err
}

func (r *Records) attestation(id cardano.Hash32) (a attestation, err error) {
	if a, err = r.attestationAlone(id); err != nil {
		return a, err
	}
	if a.subject, err = r.Agent(a.Subject); err == nil && a.IssuerID != nil {
		a.issuer, err = r.Agent(*a.IssuerID)
	}
	return a, err
}

// ownAttestation opens the arguments of every change to an attestation.
type ownAttestation struct {
	buildArguments
	ID cardano.Hash32 `json:"attestation"`
}

func (o ownAttestation) record() ownAttestation { return o }

type attestationChange interface {
	record() ownAttestation
	apply(*plan, attestation) error
}

func attestationTool[In attestationChange](t tools, spec tool.Spec) tool.Tool {
	return tool.New(spec, func(ctx context.Context, in In) (built, error) {
		own := in.record()
		return t.build(ctx, request{buildArguments: own.buildArguments, kind: ofAttestation, wanted: Wanted{Attestations: []cardano.Hash32{own.ID}}}, func(p *plan) error {
			a, err := p.attestation(own.ID)
			if err != nil {
				return err
			}
			return in.apply(p, a)
		})
	})
}

// byIssuer is who speaks for an attestation's issuer.
type byIssuer struct {
	By string `json:"by,omitzero" enum:"issuer,controller" doc:"Who signs: the issuer's key while its agent lists it, or else that agent's controller"`
}

func (in byIssuer) sign(p *plan, a attestation) error {
	if a.issuer == nil {
		if in.By == "controller" {
			return fault.Invalid("by", "a bare key issued this attestation, so there is no controller.")
		}
		p.signs(a.Issuer.Hash(), "issuer")
		return nil
	}
	p.reads(a.issuer.UTxO)
	if in.By == "controller" || in.By == "" && !a.issuer.Lists(a.Issuer.Hash(), records.ForAssertion) {
		p.signs(a.issuer.Controller.Hash(), "issuer's controller")
		return nil
	}
	p.signs(a.Issuer.Hash(), "issuer")
	return a.issuer.CheckLists(a.Issuer.Hash(), records.ForAssertion)
}

type attestationRevocation struct {
	ownAttestation
	Reason int64 `json:"reason,omitzero" min:"0"`
	byIssuer
}

func (in attestationRevocation) apply(p *plan, a attestation) error {
	if a.Revocation != nil {
		return fault.New(CodeWrongState, "the attestation was revoked at %s.", kit.When(a.Revocation.At))
	}
	a.Revocation = &records.Revocation{At: p.Lo, Reason: in.Reason}
	p.summary = fmt.Sprintf("Revokes the attestation for good. Its deposit can be withdrawn from %s.", kit.When(usableFrom(a.endsAt()+keptFor)))
	p.spend(a.Place, records.RevokeAttestationRedeemer(in.Reason))
	p.putAgain(a.Place, records.Encode(a.Attestation), a.UTxO.Value.Coin)
	return in.sign(p, a)
}

// endsAt is the earlier of its revocation and its end. It must have one of them.
func (a attestation) endsAt() records.Timestamp {
	ends := listed(a.ValidUntil)
	if a.Revocation != nil {
		ends = append(ends, a.Revocation.At)
	}
	return slices.Min(ends)
}

type contest struct {
	ownAttestation
	URI    string         `json:"uri" doc:"Where the subject's reply is"`
	SHA256 cardano.Hash32 `json:"sha256"`
}

func (in contest) apply(p *plan, a attestation) error {
	if in.URI == "" || len(in.URI) > maxURI {
		return fault.Invalid("uri", "must be 1 to %d bytes, not %d.", maxURI, len(in.URI))
	}
	a.Contested = &records.Reply{URI: in.URI, SHA256: in.SHA256}
	p.reads(a.subject.UTxO)
	p.signs(a.subject.Controller.Hash(), "subject's controller")
	p.summary = "Marks the attestation as contested by its subject, with a public reply."
	p.spend(a.Place, records.ContestRedeemer())
	p.putAgain(a.Place, records.Encode(a.Attestation), a.UTxO.Value.Coin)
	return nil
}

type withdrawal struct {
	ownAttestation
	byIssuer
}

func (in withdrawal) apply(p *plan, a attestation) error {
	if a.Revocation == nil && a.ValidUntil == nil {
		return fault.New(CodeWrongState, "the attestation has no end. Revoke it, and withdraw it 90 days later.")
	} else if due := a.endsAt() + keptFor; due > p.Lo {
		return fault.New(CodeWrongState, "the attestation can be withdrawn from %s, 90 days after it ended or was revoked.", kit.When(usableFrom(due)))
	}
	p.spend(a.Place, records.WithdrawAttestationRedeemer())
	p.mint(p.contract.Hash, -1, records.BurnRedeemer())
	p.summary = fmt.Sprintf("Removes the attestation, and returns its %s to changeAddress.", a.UTxO.Value.Coin)
	return in.sign(p, a)
}
