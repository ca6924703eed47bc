package contract

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/blinklabs-io/gouroboros/cbor"
	"github.com/blinklabs-io/plutigo/data"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const (
	// maxArgument is many times what a transaction can hold, to allow for JSON's bulk.
	maxArgument   = 256 << 10
	maxShownCause = 200
)

// unit is constructor 0 without fields, the datum and the redeemer by default.
var unit = []byte{0xd8, 0x79, 0x80}

var languages = map[string]cardano.Language{"PlutusV1": cardano.PlutusV1, "PlutusV2": cardano.PlutusV2, "PlutusV3": cardano.PlutusV3}

// readScript takes a compiler's single CBOR layer or cardano-cli's two. A program
// starts with its version, never with a byte string's head, so they cannot be confused.
func readScript(encoded []byte, scriptType string) (cardano.Script, error) {
	if len(encoded) > maxArgument {
		return cardano.Script{}, fault.Invalid("scriptCbor", "is %d bytes, far more than a transaction can hold.", len(encoded))
	}
	var inner, program []byte
	if _, err := cbor.DecodeExact(encoded, &inner); err == nil {
		if _, err := cbor.DecodeExact(inner, &program); err == nil {
			encoded = inner
		}
	}
	return cardano.Script{Language: languages[scriptType], Bytes: encoded}, nil
}

// readData gives the CBOR of a datum or a redeemer. Hex is kept byte for byte, since
// a datum's hash depends on its encoding.
func readData(field string, text tool.JSON) ([]byte, error) {
	var (
		encoded cardano.Hex
		err     error
	)
	switch {
	case text == "":
		return unit, nil
	case len(text) > maxArgument:
		return nil, fault.Invalid(field, "is %d characters, far more than a transaction can hold.", len(text))
	case text[0] == '{':
		var parsed data.PlutusData
		if parsed, err = data.DecodeJSON([]byte(text)); err == nil {
			encoded, err = data.Encode(parsed)
		}
	default:
		err = encoded.UnmarshalText([]byte(text))
	}
	if err == nil {
		_, err = data.Decode(encoded) // JSON can say what the ledger cannot, such as a negative constructor
	}
	if err == nil {
		err = tx.CheckWitnessData(encoded)
	}
	if err != nil {
		return nil, fault.Invalid(field, `must be Plutus data, as CBOR hex or as JSON like {"constructor":0,"fields":[{"int":1}]}: %s.`, untrusted.Clean(err.Error(), maxShownCause))
	}
	return encoded, nil
}

// moment is a bound of the validity interval.
type moment struct {
	time.Time
	now bool
}

// UnmarshalText reads ISO 8601, POSIX milliseconds, or "now" for the chain's tip.
func (m *moment) UnmarshalText(text []byte) error {
	if m.now = strings.EqualFold(string(text), "now"); m.now {
		return nil
	}
	if milliseconds, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		m.Time = time.UnixMilli(milliseconds)
	} else if m.Time.UnmarshalText(text) != nil {
		return errors.New(`must be a time with its zone, such as 2027-01-31T12:00:00Z, or POSIX milliseconds, or "now"`)
	}
	return nil
}

func (m *moment) at(env ledger.Env) time.Time {
	if m.now {
		return env.Now()
	}
	return m.Time
}

// signer is a key that must sign, given by its hash or by an address.
type signer cardano.Hash28

func (s *signer) UnmarshalText(text []byte) error {
	if (*cardano.Hash28)(s).UnmarshalText(text) == nil {
		return nil
	}
	address, _ := cardano.ParseAddress(string(text)) // anything else has no key
	key, isKey := address.PaymentKey()
	if *s = signer(key); !isKey {
		return errors.New("must be a key hash of 56 hex digits, or a wallet's address")
	}
	return nil
}
