package identity

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Lengths of time, as datums count them.
const (
	hour = records.Timestamp(time.Hour / time.Millisecond)
	day  = 24 * hour
)

// ProfileFields are the parts of a profile that a caller gives.
type ProfileFields struct {
	Name         *string   `json:"name,omitzero"`
	Description  *string   `json:"description,omitzero"`
	Capabilities *[]string `json:"capabilities,omitzero"`
	Framework    *string   `json:"framework,omitzero"`
	Endpoint     *string   `json:"endpoint,omitzero"`
}

// Apply sets the fields that are given, checks the profile, and returns their names.
func (f ProfileFields) Apply(profile *records.Profile, limits records.ProfileLimits) (given []string, err error) {
	switch {
	case f.Name != nil && *f.Name == "":
		return nil, fault.Invalid("name", "must not be empty.")
	case f.Capabilities != nil && slices.Contains(*f.Capabilities, ""):
		return nil, fault.Invalid("capabilities", "must not hold a blank item.")
	case f.Endpoint != nil && *f.Endpoint != "" && !isURL(*f.Endpoint):
		return nil, fault.Invalid("endpoint", "must be a whole URL, such as https://example.com/agent, or empty.")
	}
	given = set(given, "name", &profile.Name, f.Name)
	given = set(given, "description", &profile.Description, f.Description)
	given = set(given, "capabilities", &profile.Capabilities, f.Capabilities)
	given = set(given, "framework", &profile.Framework, f.Framework)
	given = set(given, "endpoint", &profile.Endpoint, f.Endpoint)
	return given, profile.Check(limits)
}

func set[T any](given []string, name string, field, value *T) []string {
	if value == nil {
		return given
	}
	*field = *value
	return append(given, name)
}

func isURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.IsAbs() && parsed.Host+parsed.Opaque != ""
}

// moment is a time that a datum can hold.
type moment records.Timestamp

func (m *moment) UnmarshalText(text []byte) error {
	var t tool.Time
	if err := t.UnmarshalText(text); err != nil {
		return err
	}
	if year := time.Time(t).UTC().Year(); year < 1970 || year > 9999 {
		return errors.New("must be in the years 1970 to 9999")
	}
	*m = moment(records.At(time.Time(t)))
	return nil
}

// timestamp converts a moment that may be absent.
func (m *moment) timestamp() *records.Timestamp { return (*records.Timestamp)(m) }

// or gives the moment, or a default if it is absent.
func (m *moment) or(fallback records.Timestamp) records.Timestamp {
	if m == nil {
		return fallback
	}
	return records.Timestamp(*m)
}

// keyName is a key's hash, which callers also give as the public key or its URL.
type keyName struct{ hash cardano.Hash28 }

func (k *keyName) UnmarshalText(text []byte) error {
	var raw cardano.Hex
	err := raw.UnmarshalText(text[strings.LastIndexByte(string(text), '#')+1:])
	switch {
	case err == nil && len(raw) == len(k.hash):
		k.hash = cardano.Hash28(raw)
	case err == nil && (len(raw) == len(records.PublicKey{}) || len(raw) == p256KeyBytes):
		k.hash = cardano.Sum28(raw)
	default:
		return errors.New("must be a key hash (56 hex digits) or a public key (64, or 66 for P-256)")
	}
	return nil
}

func (k keyName) isGiven() bool { return !k.hash.IsZero() }

// signerName is "controller", "module1" or a key.
type signerName struct {
	kind records.SignerKind
	keyName
}

func (s *signerName) UnmarshalText(text []byte) error {
	switch strings.ToLower(string(text)) {
	case "controller":
		s.kind = records.SignerController
	case "module1":
		s.kind = records.SignerScript
	default:
		if err := s.keyName.UnmarshalText(text); err != nil {
			return fmt.Errorf(`%w, or "controller"`, err)
		}
	}
	return nil
}

func (s signerName) in(r *Records) records.Signer {
	if s.kind == records.SignerScript {
		return records.Signer{Kind: s.kind, Hash: r.Deployment.Identity.Arbiter}
	}
	return records.Signer{Kind: s.kind, Hash: s.hash}
}

// roleName is a role, in any case.
type roleName struct{ records.Role }

func (r *roleName) UnmarshalText(text []byte) error {
	i := slices.IndexFunc(records.Roles[:], func(name string) bool { return strings.EqualFold(name, string(text)) })
	if i < 0 {
		return fmt.Errorf("must be one of %s", strings.Join(records.Roles[:], ", "))
	}
	r.Role = records.Role(i)
	return nil
}

// lookUp reads the name of one of a contract's numbers.
func lookUp[T ~int64](field string, names records.Names[T], text string) (T, error) {
	value, known := names.Find(text)
	if !known {
		return 0, fault.Invalid(field, "must be one of %s.", names)
	}
	return value, nil
}

// setOf joins the flags that have the names.
func setOf[T ~int64](field string, names records.Names[T], texts []string) (set T, err error) {
	for _, text := range texts {
		flag, err := lookUp(field, names, text)
		if err != nil {
			return 0, err
		}
		set |= flag
	}
	return set, nil
}

// optionalText gives nil for an empty text, and refuses one that is too long.
func optionalText(field, text string, maxBytes int) (value *string, err error) {
	if len(text) > maxBytes {
		return nil, fault.Invalid(field, "is %d bytes in UTF-8; the contract takes at most %d.", len(text), maxBytes)
	} else if text != "" {
		value = &text
	}
	return value, nil
}

// item names one element of a list argument.
func item(field string, i int) string { return fmt.Sprintf("%s[%d]", field, i) }

// idsOf gives the identifiers of those DIDs that are given.
func idsOf(dids ...records.DID) (ids []cardano.Hash32) {
	for _, did := range dids {
		if !did.IsZero() {
			ids = append(ids, did.Name)
		}
	}
	return ids
}
