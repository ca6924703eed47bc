// Package identity offers the tools of did:vector identities, attestations and
// delegations, and finds those records for other families.
package identity
