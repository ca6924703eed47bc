package receipt

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const (
	// MaxSize bounds a stranger's receipt, in bytes. A real one has about 500.
	MaxSize = 4096
	// MaxCount is the largest whole number that JavaScript holds exactly.
	MaxCount = 1<<53 - 1

	maxModel = 256
	// requiredFields is every field but agent_did.
	requiredFields = 8
)

// Receipt is a supplier's statement of which request it answered, and with what.
type Receipt struct {
	PromptHash       cardano.Hash32 `json:"prompt_hash"`
	ResponseHash     cardano.Hash32 `json:"response_hash"`
	Model            string         `json:"model"`
	PromptTokens     Count          `json:"prompt_tokens"`
	CompletionTokens Count          `json:"completion_tokens"`
	WallclockMS      Count          `json:"wallclock_ms"`
	Supplier         cardano.Hash28 `json:"supplier_pkh"`
	// Escrow is the output that the buyer posted, although it has been spent since.
	Escrow cardano.OutRef `json:"escrow_ref"`
	// AgentDID is empty only in the receipt of a legacy escrow.
	AgentDID string `json:"agent_did,omitzero"`
}

// Count is a figure that a supplier reports, and on which no payment depends.
type Count uint64

// UnmarshalJSON drops a fraction, which the protocol allows. The signature is
// checked against the message from Read, which keeps it.
func (c *Count) UnmarshalJSON(text []byte) error {
	number, err := strconv.ParseFloat(string(text), 64)
	if err != nil || number < 0 || number > MaxCount {
		return errors.New("must be a number that is not negative")
	}
	*c = Count(number)
	return nil
}

// Message gives the bytes that the supplier's key signs with plain Ed25519. They are
// a JSON object of several hundred bytes, so they are never a transaction's hash.
func (r Receipt) Message() ([]byte, error) {
	switch {
	case r.Model == "" || len(r.Model) > maxModel || !utf8.ValidString(r.Model):
		return nil, fault.Invalid("model", "must be text of 1 to %d bytes.", maxModel)
	case max(r.PromptTokens, r.CompletionTokens, r.WallclockMS) > MaxCount:
		return nil, fault.Invalid("receipt", "prompt_tokens, completion_tokens and wallclock_ms must be at most %d.", MaxCount)
	case r.AgentDID != "" && !regexp.MustCompile(`^did:vector:[0-9a-f]{64}$`).MatchString(r.AgentDID):
		return nil, fault.Invalid("agent_did", "must be did:vector: and 64 hex digits in lower case.")
	}
	return Marshal(r)
}

// Read takes a stranger's receipt, which must have exactly the protocol's fields.
// The message is what its supplier should have signed.
func Read(text []byte) (r Receipt, message []byte, err error) {
	if len(text) > MaxSize {
		return r, nil, fmt.Errorf("is %d bytes, and a receipt has at most %d", len(text), MaxSize)
	}
	var fields map[string]jsontext.Value
	if message, err = Canonical(text); err != nil || json.Unmarshal(message, &fields) != nil {
		return r, nil, errors.New("is not a JSON object with each field once")
	}
	if err := json.Unmarshal(message, &r, json.RejectUnknownMembers(true)); err != nil {
		if errors.Is(err, json.ErrUnknownName) {
			return r, nil, errors.New("has a field that is not one of a receipt's nine")
		}
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
			return r, nil, fmt.Errorf("has a malformed %s", wrong.JSONPointer.LastToken())
		}
		return r, nil, errors.New("is malformed")
	}
	given := 0
	for name, value := range fields {
		if name != "agent_did" && value.Kind() != 'n' {
			given++
		}
	}
	if given != requiredFields {
		return r, nil, errors.New("lacks one of a receipt's fields")
	}
	return r, message, nil
}

// ResultHash is what Submit records on chain for a signed message.
func ResultHash(message, signature []byte) cardano.Hash32 {
	return Sum(fmt.Appendf(nil, `{"receipt":%s,"signature":"%x"}`, message, signature))
}
