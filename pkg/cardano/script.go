package cardano

import (
	"strconv"

	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// Language is a script's kind, numbered as in its hash and in a reference.
type Language uint8

// The script languages of the Conway era.
const (
	Native Language = iota
	PlutusV1
	PlutusV2
	PlutusV3
)

func (l Language) String() string {
	if l == Native {
		return "Native"
	}
	return "PlutusV" + strconv.Itoa(int(l))
}

// Script is a script as the ledger hashes and prices it: a Plutus program within
// one CBOR byte string, or the CBOR of a native script.
type Script struct {
	Language Language
	Bytes    []byte
}

// Hash returns the script's hash, which is also its policy id.
func (s Script) Hash() Hash28 { return Sum28([]byte{byte(s.Language)}, s.Bytes) }

// AppendCBOR appends the script as it stands in a witness set.
func (s Script) AppendCBOR(b []byte) []byte {
	if s.Language == Native {
		return append(b, s.Bytes...)
	}
	return wire.Bytes(b, s.Bytes)
}
