package standin

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/blinklabs-io/plutigo/builtin"
	"github.com/blinklabs-io/plutigo/lang"
	"github.com/blinklabs-io/plutigo/syn"
)

// The sources are written in a thin, strict Lisp over Untyped Plutus Core:
//
//	(def name x)  (def (name a b) x)   a definition; it may use only earlier ones
//	(fn (a b) x)  (f a b)              a curried function, and a call
//	(let (a x [b _ c] y) z)            bindings; brackets take a constructor's fields
//	(if c x y)  (and x y …)  (or x y …)
//	1  "bytes"  true  false  unit  fail, Plutus's builtins, and the script's context
//
// A validator holds only the definitions that it uses, and evaluates them in order.

type term = syn.Term[syn.Name]

// form is an atom, or a list in parentheses or brackets.
type form struct {
	atom  string
	items []form
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`;.*|"[^"]*"|[()\[\]]|[^\s()\[\]]+`) })

func parse(source string) []form {
	stack := make([]form, 1)
	for _, token := range tokenPattern().FindAllString(source, -1) {
		next := form{atom: token}
		switch token[0] {
		case ';':
			continue
		case '(', '[':
			stack = append(stack, form{})
			continue
		case ')', ']':
			next, stack = stack[len(stack)-1], stack[:len(stack)-1]
		}
		top := &stack[len(stack)-1]
		top.items = append(top.items, next)
	}
	return stack[0].items
}

// compiler translates one validator.
type compiler struct {
	constants map[string]syn.IConstant
	// uniques has every variable met so far, and so says which definitions are used.
	uniques map[string]syn.Unique
}

// compile gives the flat encoding of a script that passes when the entry is true.
func compile(definitions []form, entry string, constants map[string]syn.IConstant) ([]byte, error) {
	c := compiler{constants: constants, uniques: map[string]syn.Unique{}}
	body := c.expression(parse("(if " + entry + " unit fail)")[0])
	for _, definition := range slices.Backward(definitions) {
		signature := definition.items[1].items
		if signature == nil {
			signature = definition.items[1:2]
		}
		if _, used := c.uniques[signature[0].atom]; used {
			body = c.bind(signature[0].atom, c.function(signature[1:], definition.items[2]), body)
		}
	}
	program, err := syn.NameToDeBruijn(syn.NewProgram(lang.LanguageVersion{1, 1, 0}, syn.NewLambda(c.name("context"), body)))
	if err != nil {
		return nil, fmt.Errorf("compile %s: %w", entry, err)
	}
	return syn.Encode(program)
}

func (c compiler) expression(f form) term {
	if f.items == nil {
		return c.atom(f.atom)
	}
	operator, operands := f.items[0], f.items[1:]
	switch operator.atom {
	case "fn":
		return c.function(operands[0].items, operands[1])
	case "let":
		return c.let(operands[0].items, operands[1])
	case "if":
		return c.choose(operands[0], c.expression(operands[1]), c.expression(operands[2]))
	case "and", "or":
		return c.connect(operator.atom == "and", operands)
	}
	call := c.expression(operator)
	for _, operand := range operands {
		call = syn.NewApply(call, c.expression(operand))
	}
	return call
}

func (c compiler) atom(text string) term {
	if n, err := strconv.Atoi(text); err == nil {
		return syn.NewSimpleInteger(n)
	}
	if function, ok := builtin.Builtins[text]; ok {
		forced := syn.NewBuiltin(function)
		for range function.ForceCount() {
			forced = syn.NewForce(forced)
		}
		return forced
	}
	switch {
	case c.constants[text] != nil:
		return syn.NewConstant(c.constants[text])
	case text[0] == '"':
		return syn.NewConstant(&syn.ByteString{Inner: []byte(strings.Trim(text, `"`))})
	case text == "true" || text == "false":
		return syn.NewBool(text == "true")
	case text == "unit":
		return syn.NewConstant(&syn.Unit{})
	case text == "fail":
		return &syn.Error{}
	}
	return &syn.Var[syn.Name]{Name: c.name(text)}
}

func (c compiler) function(parameters []form, body form) term {
	result := c.expression(body)
	for _, parameter := range slices.Backward(parameters) {
		result = syn.NewLambda(c.name(parameter.atom), result)
	}
	return result
}

func (c compiler) let(bindings []form, body form) term {
	if len(bindings) == 0 {
		return c.expression(body)
	}
	pattern, value, rest := bindings[0], c.expression(bindings[1]), c.let(bindings[2:], body)
	if pattern.items == nil {
		return c.bind(pattern.atom, value, rest)
	}
	const remaining = "remaining fields" // no atom has a space
	for i, field := range slices.Backward(pattern.items) {
		if field.atom != "_" {
			rest = c.bind(field.atom, syn.NewApply(c.atom("headList"), c.atom(remaining)), rest)
		}
		if i > 0 {
			rest = c.bind(remaining, syn.NewApply(c.atom("tailList"), c.atom(remaining)), rest)
		}
	}
	return c.bind(remaining, syn.NewApply(c.atom("sndPair"), syn.NewApply(c.atom("unConstrData"), value)), rest)
}

func (c compiler) connect(isAnd bool, operands []form) term {
	switch {
	case len(operands) == 1:
		return c.expression(operands[0])
	case isAnd:
		return c.choose(operands[0], c.connect(isAnd, operands[1:]), syn.NewBool(false))
	default:
		return c.choose(operands[0], syn.NewBool(true), c.connect(isAnd, operands[1:]))
	}
}

func (c compiler) choose(condition form, yes, no term) term {
	test := syn.NewApply(c.atom("ifThenElse"), c.expression(condition))
	return syn.NewForce(syn.NewApply(syn.NewApply(test, syn.NewDelay(yes)), syn.NewDelay(no)))
}

func (c compiler) bind(name string, value, body term) term {
	return syn.NewApply(syn.NewLambda(c.name(name), body), value)
}

func (c compiler) name(text string) syn.Name {
	if _, known := c.uniques[text]; !known {
		c.uniques[text] = syn.Unique(len(c.uniques))
	}
	return syn.NewName(text, c.uniques[text])
}
