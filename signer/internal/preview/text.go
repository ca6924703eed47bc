package preview

import (
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
)

var roleNotes = map[effects.Role]string{
	effects.OwnRecord:     ", a record owned by this wallet",
	effects.AgentTransfer: ", an agent given to a NEW OWNER",
	effects.ForeignRecord: ", at a registry or module script but NOT purely this wallet's record",
}

// Text says all that the fields say.
func (p Preview) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Hash: %s\nInputs: %d\nFee: %s\n", p.TxHash, p.Inputs, p.Fee)
	writeTokens(&b, "Minted assets", p.Mints)
	b.WriteString("Outputs:\n")
	for i, output := range p.Outputs {
		output.write(&b, i+1)
	}
	if p.Collateral != nil {
		fmt.Fprintf(&b, "Collateral, lost only if a script fails: %s\n", *p.Collateral)
	}
	for _, action := range p.Actions {
		b.WriteString(action + "\n")
	}
	if p.ValidFrom != "" {
		fmt.Fprintf(&b, "Valid from: slot %s\n", p.ValidFrom)
	}
	if p.ValidUntil != "" {
		fmt.Fprintf(&b, "Expires: at slot %s\n", p.ValidUntil)
	} else {
		b.WriteString("Expires: never\n")
	}
	if p.Metadata != "" {
		fmt.Fprintf(&b, "Metadata: %s\n", untrusted.Quote(p.Metadata, maxShown+1))
	}
	fmt.Fprintf(&b, "\n**Net outflow: %s**\n", p.Outflow)
	writeTokens(&b, "Assets leaving", p.TokensLeaving)
	b.WriteString("Not known:\n")
	for _, unknown := range p.Unknowns {
		b.WriteString("- " + unknown + "\n")
	}
	return b.String()
}

func (o Output) write(b *strings.Builder, number int) {
	direction := "outgoing"
	if o.Role == effects.Change {
		direction = "change"
	}
	fmt.Fprintf(b, "%d. [%s] %s%s", number, direction, o.Lovelace, roleNotes[o.Role])
	if o.Datum {
		b.WriteString(", with a datum")
	}
	if o.Script {
		b.WriteString(", with a reference script")
	}
	fmt.Fprintf(b, "\n   %s\n", o.Address)
	if !o.Owner.IsZero() {
		fmt.Fprintf(b, "   owner key %s\n", o.Owner)
	}
	for _, token := range o.Tokens {
		fmt.Fprintf(b, "   + %s\n", token)
	}
}

func writeTokens(b *strings.Builder, label string, tokens []Token) {
	fmt.Fprintf(b, "%s: %d\n", label, len(tokens))
	for _, token := range tokens {
		fmt.Fprintf(b, "- %s\n", token)
	}
}

func (t Token) String() string {
	if t.Name == "" {
		return fmt.Sprintf("%s of %s", t.Quantity, t.Unit)
	}
	return fmt.Sprintf("%s of %s (%s)", t.Quantity, t.Unit.Label(), t.Unit)
}
