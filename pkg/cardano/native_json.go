package cardano

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// nativeTypes are cardano-cli's names, in the order of NativeKind.
var nativeTypes = []string{"sig", "all", "any", "atLeast", "after", "before"}

type nativeJSON struct {
	Type     string         `json:"type"`
	Key      *Hash28        `json:"keyHash,omitzero"`
	Required *int64         `json:"required,omitzero"`
	Slot     jsontext.Value `json:"slot,omitzero"` // some libraries put it in quotes
	Clauses  []nativeJSON   `json:"scripts,omitzero"`
}

var errNativeJSON = errors.New(`is not a native script: each clause has a type, which is "sig" with keyHash, "after" or "before" with slot, "all" or "any" with scripts, or "atLeast" with required and scripts`)

// ParseNativeJSON reads a native script as cardano-cli does. Its errors never repeat the text.
func ParseNativeJSON(text []byte) (NativeScript, error) {
	var written nativeJSON
	if json.Unmarshal(text, &written) != nil {
		return NativeScript{}, errNativeJSON
	}
	return written.parse()
}

func (j nativeJSON) parse() (NativeScript, error) {
	kind := slices.Index(nativeTypes, j.Type)
	script := NativeScript{Kind: NativeKind(kind)}
	slot, slotErr := strconv.ParseUint(strings.Trim(string(j.Slot), `"`), 10, 64)
	switch {
	case kind < 0:
		return script, errNativeJSON
	case script.Kind == SignedBy && j.Key != nil:
		return NativeScript{Kind: SignedBy, Key: *j.Key}, nil
	case script.Kind >= After && slotErr == nil:
		script.Slot = slot
		return script, nil
	case script.Kind == AtLeast && j.Required != nil && j.Clauses != nil:
		script.Required = *j.Required
	case script.Kind != AllOf && script.Kind != AnyOf || j.Clauses == nil:
		return script, errNativeJSON
	}
	for _, clause := range j.Clauses {
		inner, err := clause.parse()
		if err != nil {
			return script, err
		}
		script.Clauses = append(script.Clauses, inner)
	}
	return script, nil
}

// JSON writes the script as cardano-cli reads it.
func (n NativeScript) JSON() string {
	text, _ := json.Marshal(n.written()) // fails only past 10,000 levels, more than a transaction holds
	return string(text)
}

func (n NativeScript) written() nativeJSON {
	j := nativeJSON{Type: nativeTypes[n.Kind]}
	switch n.Kind {
	case SignedBy:
		j.Key = &n.Key
		return j
	case After, Before:
		j.Slot = strconv.AppendUint(nil, n.Slot, 10)
		return j
	case AtLeast:
		j.Required = &n.Required
	default:
	}
	j.Clauses = make([]nativeJSON, len(n.Clauses))
	for i, clause := range n.Clauses {
		j.Clauses[i] = clause.written()
	}
	return j
}
