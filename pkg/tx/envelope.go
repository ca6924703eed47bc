package tx

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Envelope is the file in which cardano-cli keeps a transaction, a witness, a script or a key.
type Envelope struct {
	Type string      `json:"type"`
	CBOR cardano.Hex `json:"cborHex"`
}

// typeName keeps anything but a type's name out of an error, since the file may be a secret.
var typeName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[A-Z][A-Za-z0-9_]{0,63}( [A-Z][A-Za-z]{0,15}){0,3}$`)
})

func trimFile(text []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(bytes.TrimSpace(text), []byte("\ufeff")))
}

// IsJSON tells the text of an envelope, or of another object, from hex.
func IsJSON(text []byte) bool { return bytes.HasPrefix(trimFile(text), []byte("{")) }

// OpenEnvelope reads an envelope whose type fits, and otherwise says that it is not
// what was wanted. Hex alone gives an Envelope without a type.
func OpenEnvelope(text []byte, wanted string, fits func(envelopeType string) bool) (envelope Envelope, err error) {
	if !IsJSON(text) {
		err = envelope.CBOR.UnmarshalText(trimFile(text))
		return envelope, err
	}
	if json.Unmarshal(trimFile(text), &envelope) != nil || len(envelope.CBOR) == 0 || !typeName().MatchString(envelope.Type) {
		return Envelope{}, errors.New(`is neither hex nor a whole cardano-cli file with "type" and "cborHex"`)
	}
	if fits(envelope.Type) {
		return envelope, nil
	}
	err = fmt.Errorf("is a cardano-cli file of type %s, not %s", envelope.Type, wanted)
	if strings.Contains(envelope.Type, "SigningKey") {
		err = fmt.Errorf("%w. It is a secret: whoever has seen it can spend what it guards", err)
	}
	return Envelope{}, err
}

// CBOR is an argument that holds a transaction or its body, in hex or as a cardano-cli file.
type CBOR []byte

// UnmarshalText reads either form.
func (c *CBOR) UnmarshalText(text []byte) error {
	envelope, err := OpenEnvelope(text, "a transaction", isTransaction)
	*c = CBOR(envelope.CBOR)
	return err
}

// MarshalText writes hex.
func (c CBOR) MarshalText() ([]byte, error) { return cardano.Hex(c).MarshalText() }

// AcceptsObject lets a client send the file parsed.
func (CBOR) AcceptsObject() {}

// isTransaction knows "Tx ConwayEra", "Unwitnessed Tx ConwayEra", "TxBodyConway" and the like.
func isTransaction(envelopeType string) bool {
	return strings.Contains(envelopeType, "Tx") && !strings.HasPrefix(envelopeType, "TxWitness")
}

// Witnesses is an argument that holds signatures as any tool writes them: the signer's 96
// bytes, a ledger's witness or a list of them, cardano-cli's witness, a CIP-30 witness set,
// or a whole signed transaction; in hex or as a cardano-cli file.
type Witnesses []Witness

// AcceptsObject lets a client send the file parsed.
func (Witnesses) AcceptsObject() {}

// UnmarshalText reads any of the forms.
func (w *Witnesses) UnmarshalText(text []byte) error {
	envelope, err := OpenEnvelope(text, "a witness", func(envelopeType string) bool { return strings.Contains(envelopeType, "Tx") })
	if err != nil {
		return err
	}
	var plain Witness
	plainErr := plain.UnmarshalText([]byte(envelope.CBOR.String()))
	if plainErr == nil {
		*w = Witnesses{plain}
		return nil
	}
	if *w, err = decodeWitnesses(envelope.CBOR); err != nil {
		return fmt.Errorf("%w; nor is it a key witness or a witness set in CBOR", plainErr)
	}
	if len(*w) == 0 {
		return errors.New("holds no signature")
	}
	return nil
}

func decodeWitnesses(data []byte) ([]Witness, error) {
	if whole, err := Decode(data); err == nil {
		return whole.Witnesses, nil
	}
	const keyWitness = 0 // cardano-cli's mark for a witness that is not a Byron one
	r, found := newReader(data, partSyntax), Tx{Raw: data}
	one := func() { found.Witnesses = append(found.Witnesses, r.witness()) }
	switch {
	case r.next(majorMap):
		found.readWitnessSet(r)
	case len(data) > 1 && data[1] == keyWitness:
		r.tuple(r.skip, one)
	case len(data) > 1 && major(data[1]>>5) == majorBytes:
		one()
	default:
		r.set(one)
	}
	return found.Witnesses, r.err
}
