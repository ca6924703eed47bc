package preview

import (
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
)

var roleNotes = map[effects.Role]string{
	effects.OwnRecord:     ", a record owned by this wallet",
	effects.AgentTransfer: ", an agent given to a NEW OWNER",
	effects.ForeignRecord: ", at one of Vector's agent contracts but NOT purely this wallet's record",
	effects.Unrelated:     ", not this key's to spend",
	effects.ListEntry:     ", another's entry in the module's list of agents",
	effects.Identity:      ", an identity",
	effects.Attestation:   ", an attestation",
	effects.Delegation:    ", a delegation",
	effects.Hire:          ", an escrow that hires a supplier",
	effects.Claim:         ", an escrow in which this wallet is the supplier",
	effects.Vault:         ", a vault that a delegate can spend",
}

// Text says all that the fields say.
func (p Preview) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Hash: %s\nInputs: %d\nFee: %s\n", p.TxHash, p.Inputs, p.Fee)
	if p.Key.Use != keys.Wallet {
		fmt.Fprintf(&b, "Co-signing key: %s\n", p.Key)
	}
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
	if p.Reserved > 0 {
		fmt.Fprintf(&b, "Settling the escrow can later take up to %s more, without asking again. That budget is set aside.\n", p.Reserved)
	}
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
	if o.About != "" {
		fmt.Fprintf(b, "   %s\n", o.About)
	}
	if o.Credit > 0 {
		fmt.Fprintf(b, "   %s of it comes from the record that it continues, and is not charged again\n", o.Credit)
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
	unit := strings.TrimSuffix(t.Unit.String()+", "+t.Fingerprint, ", ")
	if t.Name == "" {
		return fmt.Sprintf("%s of %s", t.Quantity, unit)
	}
	return fmt.Sprintf("%s of %s (%s)", t.Quantity, t.Unit.Label(), unit)
}
