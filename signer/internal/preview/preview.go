// Package preview describes a transaction for a model or an owner to read, from its
// bytes alone. All text that strangers chose is quoted.
package preview

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
)

// Preview is everything that a signature would authorise.
type Preview struct {
	TxHash        cardano.Hash32   `json:"txHash"`
	Outflow       amount.Lovelace  `json:"outflowLovelace"`
	CostUnknown   bool             `json:"costUnknown,omitzero" doc:"More than the outflow could be lost"`
	Fee           amount.Lovelace  `json:"feeLovelace"`
	Inputs        int              `json:"inputs"`
	Outputs       []Output         `json:"outputs"`
	TokensLeaving []Token          `json:"tokensLeaving"`
	Mints         []Token          `json:"mints" doc:"A negative quantity is a burn"`
	Collateral    *amount.Lovelace `json:"collateralLovelace,omitzero" doc:"Lost only if a script fails"`
	Actions       []string         `json:"actions,omitempty" doc:"Certificates, withdrawals, votes, proposals and the like"`
	ValidFrom     string           `json:"validFromSlot,omitempty"`
	ValidUntil    string           `json:"validUntilSlot,omitempty" doc:"Absent if it never expires"`
	Metadata      string           `json:"metadata,omitempty" doc:"Untrusted text, in CBOR diagnostic notation"`
	Unknowns      []string         `json:"unknowns" doc:"What the signer cannot know"`
}

// Output is one output, and whose it is.
type Output struct {
	Role     effects.Role    `json:"role"`
	Address  cardano.Address `json:"address"`
	Lovelace amount.Lovelace `json:"lovelace"`
	Tokens   []Token         `json:"tokens,omitempty"`
	Owner    cardano.Hash28  `json:"owner,omitzero" doc:"The key that a registry or module record names"`
	Datum    bool            `json:"hasDatum,omitzero"`
	Script   bool            `json:"hasReferenceScript,omitzero"`
}

// Token is a quantity of an asset.
type Token struct {
	Unit     cardano.Asset `json:"unit"`
	Name     string        `json:"name,omitempty" doc:"Untrusted text"`
	Quantity string        `json:"quantity"`
}

// Of describes a transaction.
func Of(e *effects.Effects) Preview {
	body := e.Body
	p := Preview{
		TxHash: body.Hash, Outflow: e.Outflow, Fee: body.Fee, Inputs: len(body.Inputs), Collateral: body.TotalCollateral,
		TokensLeaving: tokens(e.Leaving), Actions: actions(body), ValidFrom: slot(body.ValidFrom), ValidUntil: slot(body.TTL),
		Metadata: metadata(e), Unknowns: unknowns(e), CostUnknown: len(policy.UnknownCosts(e)) > 0,
	}
	for _, output := range e.Outputs {
		p.Outputs = append(p.Outputs, Output{
			Role: output.Role, Address: output.Address, Lovelace: output.Value.Coin, Tokens: tokens(output.Value.Tokens),
			Owner: output.Owner, Datum: output.Datum != nil || !output.DatumHash.IsZero(), Script: output.Script != nil,
		})
	}
	for _, mint := range e.Mints {
		p.Mints = append(p.Mints, Token{mint.Asset, mint.Asset.NameText(), strconv.FormatInt(mint.Quantity, 10)})
	}
	return p
}

func tokens(held []cardano.Token) (shown []Token) {
	for _, token := range held {
		shown = append(shown, Token{token.Asset, token.Asset.NameText(), strconv.FormatUint(uint64(token.Quantity), 10)})
	}
	return shown
}

func slot(number *uint64) string {
	if number == nil {
		return ""
	}
	return strconv.FormatUint(*number, 10)
}

func actions(body *tx.Body) (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for _, c := range body.Certificates {
		add("Certificate: %s of %s, deposit %s, refund %s. In full: %s", c.Kind, c.Subject, deposit(c), c.Refund, untrusted.Quote(diagnose(c.Raw), maxShown+1))
	}
	for _, w := range body.Withdrawals {
		add("Withdrawal: %s from %s", w.Amount, w.Account)
	}
	for _, v := range body.Votes {
		add("Vote: %s on %s, as %s", v.Choice, v.Action, v.Voter)
	}
	for _, p := range body.Proposals {
		add("Proposal: deposit %s, later refunded to %s. In full: %s", p.Deposit, p.Refund, untrusted.Quote(diagnose(p.Raw), maxShown+1))
	}
	if body.Donation != nil {
		add("Donation: %s to the treasury", *body.Donation)
	}
	if back := body.CollateralReturn; back != nil {
		add("Collateral return, only if a script fails: %s and %d token(s) to %s", back.Value.Coin, len(back.Value.Tokens), back.Address)
	}
	return lines
}

func deposit(c tx.Certificate) string {
	if c.UnstatedDeposit {
		return "not stated"
	}
	return c.Deposit.String()
}

const maxShown = 1000

// Line cleans a stranger's text and closes up its spaces. A terminal wraps a run of
// them, and what follows would look like a line of the signer's own.
func Line(text string, maxRunes int) string {
	return strings.Join(strings.Fields(untrusted.Clean(text, maxRunes)), " ")
}

func diagnose(item []byte) string {
	mode, _ := cbor.DiagOptions{MaxNestedLevels: tx.MaxDepth}.DiagMode() // the options are constants
	text, _ := mode.Diagnose(item)                                       // on invalid UTF-8, the text so far
	return Line(cmp.Or(text, "unreadable"), maxShown)
}

func metadata(e *effects.Effects) string {
	if e.Whole == nil || e.Whole.AuxData == nil {
		return ""
	}
	return diagnose(e.Whole.AuxData)
}

func unknowns(e *effects.Effects) []string {
	lines := []string{"What the inputs hold cannot be seen offline, so all of them are taken to be this wallet's."}
	if e.Whole == nil && e.Body.AuxDataHash != nil {
		lines = append(lines, "It has metadata, which is not shown: only the body was given.")
	} else if e.Whole == nil {
		lines = append(lines, "Metadata is not shown for a body, and this one commits to none.")
	}
	if e.Body.ScriptDataHash != nil {
		lines = append(lines, "It runs scripts, and what they take this signature to authorise is not known.")
	}
	for _, cost := range policy.UnknownCosts(e) {
		lines = append(lines, "The cost may be more than the outflow. "+cost.Message)
	}
	return lines
}
