package kit

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Built is embedded in the result of every build tool.
type Built struct {
	Summary   string          `json:"summary"`
	TxHash    cardano.Hash32  `json:"txHash"`
	TxBody    cardano.Hex     `json:"txBody"`
	TxCBOR    cardano.Hex     `json:"txCbor"`
	Fee       amount.Lovelace `json:"fee" doc:"Lovelace"`
	ExpiresAt tool.Time       `json:"expiresAt"`
	Signers
	Then     *FollowUp   `json:"then,omitzero" doc:"The build that must follow once this has confirmed"`
	NextStep string      `json:"nextStep"`
	Tx       *txbuild.Tx `json:"-"`
	// Facts join the JSON block of the text, under the reference's names for them.
	Facts []Fact `json:"-"`
}

// Fact is one member of a build's JSON block.
type Fact struct {
	name  string
	value jsontext.Value
}

// FactOf takes a value that cannot fail to encode.
func FactOf[T any](name string, value T) Fact {
	encoded, _ := json.Marshal(value)
	return Fact{name, encoded}
}

// FollowUp is the second half of something that takes two transactions. Its arguments
// leave out changeAddress. vector_execute takes both steps.
type FollowUp struct {
	Tool      string            `json:"tool"`
	Arguments map[string]string `json:"arguments"`
}

// Row is one labelled line of a result's text. Strangers' text must be quoted.
type Row struct{ Label, Value string }

// Rows writes "**Label:** value" lines, leaving out those without a value.
func Rows(rows ...Row) string {
	var text strings.Builder
	for _, row := range rows {
		if row.Value != "" {
			text.WriteString("**" + row.Label + ":** " + row.Value + "\n")
		}
	}
	return text.String()
}

// Text is the result of a tool that has no rows of its own.
func (b Built) Text() string { return b.Render() }

// Render writes a tool's own rows, then what all builds share.
func (b Built) Render(rows ...Row) string {
	facts, _ := json.Marshal(struct { // none of these can fail to encode
		TxHash cardano.Hash32  `json:"tx_hash"`
		Fee    amount.Lovelace `json:"fee"`
		Signers
	}{b.TxHash, b.Fee, b.Signers})
	for _, fact := range b.Facts {
		facts = fmt.Appendf(facts[:len(facts)-1], `,%q:%s}`, fact.name, fact.value)
	}
	return fmt.Sprintf("# Unsigned Transaction\n\n%s\n\n%s**Estimated Fee:** %s\n**Expires:** %s\n**Tx Hash:** %s\n**Tx Body:** %s\n\n**Unsigned TX CBOR:**\n```\n%s\n```\n\n```json\n%s\n```\n\n%s\n",
		b.Summary, Rows(rows...), b.Fee, b.ExpiresAt, b.TxHash, b.TxBody, b.TxCBOR, facts, b.NextStep)
}
