package records

import (
	"cmp"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// The bounds within which an advert is listed. No script checks them.
const (
	MinProcessingMS = 60_001
	MaxProcessingMS = 86_400_000

	maxAdvertName = 64
	maxAdvertURL  = 256
	// maxOutputTokens is the largest number that a supplier's JavaScript hashes exactly.
	maxOutputTokens = 1<<53 - 1
)

// Advert is a supplier's offer of one capability. Anyone can write one in any name.
type Advert struct {
	Supplier                       cardano.Hash28
	Capability, Model              string
	MaxOutputTokens                uint64
	MaxProcessingMS                uint64
	Price, SupplierBond, BuyerBond amount.Lovelace
	Endpoint, DetailURI            string
	// DetailHash is the SHA-256 of what DetailURI serves, or of no bytes.
	DetailHash   cardano.Hash32
	AdvertisedAt Timestamp
	Retired      bool
	Agent        cardano.Hash32
}

// LegacyAdvert is an advert of the first marketplace, which names no agent.
type LegacyAdvert Advert

func (a *LegacyAdvert) fields(c codec) {
	c.hash(a.Supplier[:])
	c.text(&a.Capability)
	c.text(&a.Model)
	c.natural(&a.MaxOutputTokens)
	c.natural(&a.MaxProcessingMS)
	c.natural((*uint64)(&a.Price))
	c.natural((*uint64)(&a.SupplierBond))
	c.natural((*uint64)(&a.BuyerBond))
	c.text(&a.Endpoint)
	c.text(&a.DetailURI)
	c.hash(a.DetailHash[:])
	a.AdvertisedAt.visit(c)
	flag(c, &a.Retired)
}

func (a *LegacyAdvert) visit(c codec) { product(c, func() { a.fields(c) }) }

func (a *Advert) visit(c codec) {
	product(c, func() {
		(*LegacyAdvert)(a).fields(c)
		c.hash(a.Agent[:])
	})
}

// Check names the first term that is out of bounds.
func (a Advert) Check() error {
	text := func(field, value string, least, most int) error {
		if len(value) < least || len(value) > most || !utf8.ValidString(value) {
			return fault.Invalid(field, "must be %d to %d bytes of UTF-8, and is %d bytes.", least, most, len(value))
		}
		return nil
	}
	switch {
	case a.MaxProcessingMS < MinProcessingMS || a.MaxProcessingMS > MaxProcessingMS:
		return fault.Invalid("max_processing_ms", "must be from %d to %d.", MinProcessingMS, MaxProcessingMS)
	case a.MaxOutputTokens > maxOutputTokens:
		return fault.Invalid("max_output_tokens", "must be at most %d.", maxOutputTokens)
	case cappedSum(a.Price, a.SupplierBond, a.BuyerBond) > MaxEscrowTotal:
		return fault.Invalid("price_lovelace", "with both bonds must be at most %s, since no larger escrow can be claimed.", MaxEscrowTotal)
	}
	return cmp.Or(
		text("capability_id", a.Capability, 1, maxAdvertName), text("model", a.Model, 1, maxAdvertName),
		text("endpoint_url", a.Endpoint, 1, maxAdvertURL), text("detail_uri", a.DetailURI, 0, maxAdvertURL),
	)
}

// Cost is what a job costs its buyer. The buyer funds the supplier's bond too, and
// the supplier keeps it.
func (a Advert) Cost() amount.Lovelace { return cappedSum(a.Price, a.SupplierBond) }

// UpdateAdvertRedeemer spends an advert to replace it.
func UpdateAdvertRedeemer() []byte { return bare(1) }

// RetireAdvertRedeemer spends an advert to take back its coin.
func RetireAdvertRedeemer() []byte { return bare(2) }
