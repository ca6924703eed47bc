package harness

import (
	"fmt"
	"strings"

	"github.com/blinklabs-io/plutigo/syn"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// WrongGuess is what a Riddle traces when it fails.
const WrongGuess = "the redeemer is not the datum"

// Riddle is a validator that passes when its redeemer equals its datum. First it
// compares the context with itself, so its cost grows with the transaction.
func Riddle(t T, language cardano.Language) cardano.Script { return riddle(t, language, 0) }

// RiddleOfSize is a PlutusV3 Riddle padded to exactly size bytes.
func RiddleOfSize(t T, size int) cardano.Script {
	t.Helper()
	for padding := size; ; {
		script := riddle(t, cardano.PlutusV3, padding)
		if len(script.Bytes) <= size {
			return script
		}
		padding -= max(1, (len(script.Bytes)-size)/2)
	}
}

func riddle(t T, language cardano.Language, padding int) cardano.Script {
	t.Helper()
	check := fmt.Sprintf(`(force [(force (builtin ifThenElse)) [(builtin equalsData) datum redeemer] (delay (con unit ()))
		(delay [(lam traced (error)) [(force (builtin trace)) (con string %q) (con bytestring #%s)]])])`, WrongGuess, strings.Repeat("00", padding))
	source := `(program 1.0.0 (lam datum (lam redeemer (lam context [(lam cost ` + check + `) [(builtin equalsData) context context]]))))`
	if language == cardano.PlutusV3 {
		datum := field(0, field(1, field(2, "context")))
		source = `(program 1.1.0 (lam context [(lam datum (lam redeemer (lam cost ` + check + `))) ` + datum + " " + field(1, "context") + ` [(builtin equalsData) context context]]))`
	}
	return compile(t, language, source)
}

func compile(t T, language cardano.Language, source string) cardano.Script {
	t.Helper()
	parsed, err := syn.Parse(source)
	Check(t, err)
	program, err := syn.NameToDeBruijn(parsed)
	Check(t, err)
	flat, err := syn.Encode(program)
	Check(t, err)
	return cardano.Script{Language: language, Bytes: wire.Bytes(nil, flat)}
}

// field is the source that reads one field of a constructor.
func field(index int, of string) string {
	return "[(force (builtin headList)) " + strings.Repeat("[(force (builtin tailList)) ", index) +
		"[(force (force (builtin sndPair))) [(builtin unConstrData) " + of + "]]" + strings.Repeat("]", index+1)
}
