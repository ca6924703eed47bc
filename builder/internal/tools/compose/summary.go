package compose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Summarise says in sentences what an intent takes from scripts, mints, burns and sends.
func Summarise(intent txbuild.Intent) string {
	var (
		sentences     []string
		spent, sent   []cardano.Value
		minted, burnt cardano.Tally
	)
	for _, spend := range intent.Spends {
		spent = append(spent, spend.UTxO.Value)
	}
	for _, mint := range intent.Mints {
		if mint.Quantity > 0 {
			minted.Add(mint.Magnitude())
		} else {
			burnt.Add(mint.Magnitude())
		}
	}
	for _, output := range intent.Outputs {
		sent = append(sent, output.Value)
	}
	if len(spent) > 0 {
		sentences = append(sentences, fmt.Sprintf("Takes %s from %d script UTxO(s).", kit.Describe(spent...), len(spent)))
	}
	if tokens := kit.DescribeTokens(&minted); tokens != "" {
		sentences = append(sentences, "Mints "+tokens+".")
	}
	if tokens := kit.DescribeTokens(&burnt); tokens != "" {
		sentences = append(sentences, "Burns "+tokens+".")
	}
	if len(sent) > 0 {
		sentences = append(sentences, fmt.Sprintf("Sends %s in %d output(s).", kit.Describe(sent...), len(sent)))
	}
	if slices.ContainsFunc(intent.Outputs, func(output cardano.Output) bool { return !output.DatumHash.IsZero() }) {
		sentences = append(sentences, KeepTheDatum)
	}
	return strings.Join(sentences, " ")
}

// KeepTheDatum is said of a lock at a PlutusV1 script.
const KeepTheDatum = "PlutusV1 cannot read an inline datum, so only its hash goes on chain. Keep the datum: spending needs it."
