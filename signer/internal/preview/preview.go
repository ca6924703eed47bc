// Package preview describes a transaction for a model or an owner to read, from its
// bytes alone. All text that strangers chose is quoted.
package preview

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
)

// Preview is everything that a signature would authorise.
type Preview struct {
	TxHash        cardano.Hash32   `json:"txHash"`
	Key           keys.Name        `json:"key,omitzero" doc:"The co-signing key from whose side it is seen"`
	Outflow       amount.Lovelace  `json:"outflowLovelace"`
	Reserved      amount.Lovelace  `json:"reservedLovelace,omitzero" doc:"Budget set aside to settle its escrows"`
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
	Owner    cardano.Hash28  `json:"owner,omitzero" doc:"The key that a record names as its owner or controller"`
	About    string          `json:"about,omitempty" doc:"An escrow's terms or an identity's profile. Quoted parts are untrusted text"`
	Credit   amount.Lovelace `json:"creditLovelace,omitzero" doc:"The part that comes from the record which it continues, and is not charged again"`
	Datum    bool            `json:"hasDatum,omitzero"`
	Script   bool            `json:"hasReferenceScript,omitzero"`
}

// Token is a quantity of an asset.
type Token struct {
	Unit        cardano.Asset `json:"unit"`
	Name        string        `json:"name,omitempty" doc:"Untrusted text"`
	Quantity    string        `json:"quantity"`
	Fingerprint string        `json:"fingerprint,omitempty" doc:"CIP-14; given for what leaves, or is minted"`
}

// Of describes a transaction.
func Of(e *effects.Effects) Preview {
	body := e.Body
	p := Preview{
		TxHash: body.Hash, Key: e.Key, Outflow: e.Outflow, Reserved: e.Budgeted() - e.Outflow,
		Fee: body.Fee, Inputs: len(body.Inputs), Collateral: body.TotalCollateral,
		TokensLeaving: tokens(e.TokensGivenAway), Actions: actions(body), ValidFrom: slot(body.ValidFrom), ValidUntil: slot(body.TTL),
		Metadata: metadata(e), Unknowns: unknowns(e), CostUnknown: len(policy.UnknownCosts(e)) > 0,
	}
	for _, output := range e.Outputs {
		p.Outputs = append(p.Outputs, Output{
			Role: output.Role, Address: output.Address, Lovelace: output.Value.Coin, Tokens: tokens(output.Value.Tokens),
			Owner: output.Owner, About: about(output), Credit: output.Credit,
			Datum: output.Datum != nil || !output.DatumHash.IsZero(), Script: output.Script != nil,
		})
	}
	for _, mint := range e.Mints {
		p.Mints = append(p.Mints, Token{mint.Asset, mint.Asset.NameText(), strconv.FormatInt(mint.Quantity, 10), mint.Asset.Fingerprint()})
	}
	for i, token := range p.TokensLeaving {
		p.TokensLeaving[i].Fingerprint = token.Unit.Fingerprint()
	}
	return p
}

func about(o effects.Output) string {
	const maxText = 256
	quote := func(text string) string { return untrusted.Quote(Line(text, maxText), maxText+1) }
	switch {
	case o.Escrow != nil:
		e := o.Escrow
		return fmt.Sprintf("%s escrow for %s. Supplier: key %s of %s. Buyer: key %s. Payment %s, supplier's bond %s, buyer's bond %s. Due by %s",
			e.State, quote(e.Capability), e.Supplier, records.Canonical(e.Agent), e.Buyer, e.Payment, e.SupplierBond, e.BuyerBond, tool.Time(time.UnixMilli(int64(e.DeliverBy))))
	case o.Identity != nil:
		i := o.Identity
		return fmt.Sprintf("did:vector:%s, %s. Name %s, description %s, framework %s, endpoint %s, capabilities %s", o.Value.Tokens[0].Asset.NameHex(), i.Status.Standing,
			quote(i.Name), quote(i.Description), quote(i.Framework), quote(i.Endpoint), quote(strings.Join(i.Capabilities, ", ")))
	}
	return ""
}

func tokens(held []cardano.Token) (shown []Token) {
	for _, token := range held {
		shown = append(shown, Token{Unit: token.Asset, Name: token.Asset.NameText(), Quantity: strconv.FormatUint(uint64(token.Quantity), 10)})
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

var inputNotes = map[keys.Use]string{
	keys.Wallet:   "What the inputs hold cannot be seen offline, so all of them are taken to be this wallet's.",
	keys.Shared:   "What the inputs hold cannot be seen offline, so all of them are taken to be the shared wallet's.",
	keys.Party:    "This key holds no coin, so nothing is charged. Which roles it has cannot be seen offline.",
	keys.Delegate: "This key holds no coin, so only the escrows that it could fund from a vault are charged.",
}

func unknowns(e *effects.Effects) []string {
	lines := []string{inputNotes[e.Key.Use]}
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
