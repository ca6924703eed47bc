package ledger

import (
	"errors"
	"fmt"
	"slices"

	"github.com/blinklabs-io/gouroboros/cbor"
	"github.com/blinklabs-io/plutigo/data"
	"github.com/blinklabs-io/plutigo/syn"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

type term = syn.Term[syn.DeBruijn]

func flatOf(script cardano.Script) (flat []byte, err error) {
	if _, err := cbor.DecodeExact(script.Bytes, &flat); err != nil {
		return nil, errors.New("it is not one CBOR byte string")
	}
	return flat, nil
}

func programOf(script cardano.Script) (*syn.Program[syn.DeBruijn], error) {
	flat, err := flatOf(script)
	if err != nil {
		return nil, err
	}
	return syn.DecodeDeBruijn(flat)
}

// Apply gives a Plutus script its parameters, as compilers' own tools do.
func Apply(script cardano.Script, parameters ...data.PlutusData) (cardano.Script, error) {
	program, err := programOf(script)
	if err != nil {
		return script, fmt.Errorf("cannot be applied to what is not a Plutus script: %w", err)
	}
	for _, parameter := range parameters {
		program.Term = &syn.Apply[syn.DeBruijn]{Function: program.Term, Argument: &syn.Constant{Con: &syn.Data{Inner: parameter}}}
	}
	flat, err := syn.Encode(program)
	script.Bytes = wire.Bytes(nil, flat)
	return script, err
}

// CheckSpendable says why a Plutus script's shape alone shows that it cannot guard funds.
func CheckSpendable(script cardano.Script) error {
	program, err := programOf(script)
	if err != nil {
		return err
	}
	const oldArguments = 3 // datum, redeemer and context
	takes, end := countArguments(program.Term)
	_, fails := end.(*syn.Error)
	_, returns := end.(*syn.Constant)
	switch isV3 := script.Language == cardano.PlutusV3; {
	case fails:
		return errors.New("it always fails")
	case isV3 && takes >= oldArguments && program.Version[1] == 0:
		return fmt.Errorf("it takes %d arguments, where PlutusV3 passes one: it is a PlutusV1 or PlutusV2 script, or its parameters are not applied", takes)
	case isV3 && takes > 1:
		return fmt.Errorf("it takes %d arguments, where PlutusV3 passes one: its parameters are not applied, or it is of another Plutus version", takes)
	case !isV3 && takes > oldArguments:
		return fmt.Errorf("it takes %d arguments, where %s passes three: its parameters are not applied, so it would check nothing and anyone could take the funds", takes, script.Language)
	case returns && (takes == 0 || !isV3 && takes < oldArguments):
		return fmt.Errorf("it takes only %d argument(s): it is a minting policy, is of another Plutus version, or was given too many parameters", takes)
	default:
		return nil
	}
}

// closure is a term with the values of its variables, innermost first.
type closure struct {
	term  term
	scope *scope
}

type scope struct {
	value closure // without a term, for one of the script's own arguments
	outer *scope
}

// countArguments runs a script lazily on unknown arguments until it must look at one. It
// takes at least the count that this gives, and goes on with the term that this gives.
func countArguments(start term) (count int, end term) {
	const maxSteps = 100_000
	var (
		at      = closure{term: start}
		pending []closure // arguments to pass, the next one last; one without a term is a force
	)
	nextIsForce := func() bool { return len(pending) > 0 && pending[len(pending)-1].term == nil }
	for steps := 0; steps < maxSteps; steps++ {
		switch t := at.term.(type) {
		case *syn.Apply[syn.DeBruijn]:
			pending, at.term = append(pending, closure{t.Argument, at.scope}), t.Function
		case *syn.Force[syn.DeBruijn]:
			pending, at.term = append(pending, closure{}), t.Term
		case *syn.Delay[syn.DeBruijn]:
			if !nextIsForce() {
				return count, t
			}
			pending, at.term = pending[:len(pending)-1], t.Term
		case *syn.Lambda[syn.DeBruijn]:
			if nextIsForce() {
				return count, t
			}
			at = closure{t.Body, &scope{outer: at.scope}}
			if len(pending) == 0 {
				count++
			} else {
				at.scope.value, pending = pending[len(pending)-1], pending[:len(pending)-1]
			}
		case *syn.Var[syn.DeBruijn]:
			bound := at.scope
			for i := 1; i < int(t.Name) && bound != nil; i, steps = i+1, steps+1 {
				bound = bound.outer
			}
			if bound == nil || bound.value.term == nil {
				return count, t
			}
			at = bound.value
		case *syn.Case[syn.DeBruijn]: // compilers write several applications as one case
			constr, isKnown := t.Constr.(*syn.Constr[syn.DeBruijn])
			if !isKnown || constr.Tag >= uint64(len(t.Branches)) {
				return count, t
			}
			for _, field := range slices.Backward(constr.Fields) {
				pending, steps = append(pending, closure{field, at.scope}), steps+1
			}
			at.term = t.Branches[constr.Tag]
		default:
			return count, t
		}
	}
	return count, nil
}
