package compose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Describe names a sum of values, as in `2.000000 AP3X and 4000 of token "gold" (asset1…)`.
func Describe(values ...cardano.Value) string {
	var sum cardano.Tally
	for _, value := range values {
		sum.Add(value)
	}
	if tokens := describeTokens(&sum); tokens != "" {
		return amount.FormatBig(&sum.Coin) + " and " + tokens
	}
	return amount.FormatBig(&sum.Coin)
}

// describeTokens names a sum's tokens, counting any past the first 20. It is "" if there are none.
func describeTokens(sum *cardano.Tally) string {
	const most = 20
	assets := sum.Assets()
	var parts []string
	for _, asset := range assets[:min(len(assets), most)] {
		parts = append(parts, fmt.Sprintf("%s of token %s (%s)", sum.Quantity(asset), asset.Label(), asset.Fingerprint()))
	}
	if len(assets) > most {
		parts = append(parts, fmt.Sprintf("%d more token(s)", len(assets)-most))
	}
	return strings.Join(parts, ", ")
}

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
		sentences = append(sentences, fmt.Sprintf("Takes %s from %d script UTxO(s).", Describe(spent...), len(spent)))
	}
	if tokens := describeTokens(&minted); tokens != "" {
		sentences = append(sentences, "Mints "+tokens+".")
	}
	if tokens := describeTokens(&burnt); tokens != "" {
		sentences = append(sentences, "Burns "+tokens+".")
	}
	if len(sent) > 0 {
		sentences = append(sentences, fmt.Sprintf("Sends %s in %d output(s).", Describe(sent...), len(sent)))
	}
	if slices.ContainsFunc(intent.Outputs, func(output cardano.Output) bool { return !output.DatumHash.IsZero() }) {
		sentences = append(sentences, KeepTheDatum)
	}
	return strings.Join(sentences, " ")
}

// KeepTheDatum is said of a lock at a PlutusV1 script.
const KeepTheDatum = "PlutusV1 cannot read an inline datum, so only its hash goes on chain. Keep the datum: spending needs it."
