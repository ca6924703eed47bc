package ledger

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/blinklabs-io/gouroboros/ledger/common"
	"github.com/blinklabs-io/gouroboros/ledger/conway"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// Rule is gouroboros's name for a ledger rule, such as "fee-too-small".
type Rule = common.UtxoValidationRuleId

// RuleMalformed is broken by bytes that are not a Conway transaction.
const RuleMalformed Rule = "malformed"

// Violation is one broken rule. Err is gouroboros's typed error, except for
// UnknownInputsError and *ScriptError.
type Violation struct {
	Rule Rule
	Err  error
}

const maxReason = 2000

func (v Violation) Error() string {
	reason := hashInHexTwice().ReplaceAllStringFunc(v.Err.Error(), func(twice string) string {
		return string(cardano.Must[cardano.Hex](twice))
	})
	return string(v.Rule) + ": " + untrusted.Clean(reason, maxReason)
}

// Several of gouroboros's errors put the hex of a hash into hex again.
var hashInHexTwice = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:3[0-9]|6[1-6]){56,}\b`) })

func (v Violation) Unwrap() error { return v.Err }

// Violations are all the rules that a transaction breaks.
type Violations []Violation

func (vs Violations) String() string {
	reasons := make([]string, len(vs))
	for i, v := range vs {
		reasons[i] = v.Error()
	}
	return strings.Join(reasons, "; ")
}

// descriptors name conway.UtxoValidationRules, in the same order.
var descriptors = conway.UtxoValidationRuleDescriptors()

// Check judges a signed transaction as a node with no stake accounts would. utxos
// must hold what it spends, pledges and references, and may hold more. Scripts run
// only if every other rule holds; is_valid must then match their outcome.
func (e Env) Check(cbor []byte, utxos []cardano.UTxO) Violations {
	s, err := e.newState(cbor, utxos)
	if err != nil {
		return unreadable(err)
	}
	return s.check(&e.Params.conway, nil)
}

func unreadable(err error) Violations {
	if _, unknown := errors.AsType[UnknownInputsError](err); unknown {
		return Violations{{common.UtxoValidationRuleBadInputs, err}}
	}
	return Violations{{RuleMalformed, err}}
}

// check applies the rules, each replaced by its entry in substitutes if it has one.
func (s *state) check(params *conway.ConwayProtocolParameters, substitutes map[Rule]common.UtxoValidationRuleFunc) Violations {
	var broken Violations
	for i, rule := range conway.UtxoValidationRules {
		id := descriptors[i].Id
		if id == common.UtxoValidationRulePlutusScripts && broken != nil {
			continue
		}
		if substitute, ok := substitutes[id]; ok {
			rule = substitute
		}
		if err := rule(s.tx, s.env.Slot, s, params); err != nil {
			broken = append(broken, Violation{id, s.withTraces(err)})
		}
	}
	return broken
}

// withTraces runs failed scripts again, because gouroboros keeps no traces.
func (s *state) withTraces(err error) error {
	if _, failed := errors.AsType[common.PlutusScriptFailedError](err); !failed {
		return err
	}
	if _, traced := s.evaluate(context.Background(), withDeclaredUnits); traced != nil {
		return traced
	}
	return err
}
