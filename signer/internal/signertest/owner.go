package signertest

import (
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// Owner names each of the owner's acts.
type Owner struct{ signing.Owner }

// Approve approves a hold.
func (o Owner) Approve(w signing.Waiting) error { return o.Do(w.Approval()) }

// Deny denies a hold.
func (o Owner) Deny(w signing.Waiting) error { return o.Log.Restrict(w.Denial()) }

// Resume ends a pause or a demotion.
func (o Owner) Resume() error { return o.Do(signing.Act{Resume: true}) }

// TrustClock resumes, and dates later spending now.
func (o Owner) TrustClock() error { return o.Do(signing.Act{Resume: true, TrustClock: true}) }
