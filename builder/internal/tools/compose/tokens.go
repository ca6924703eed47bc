package compose

import (
	"maps"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// CodeAmbiguousAsset refuses a name that could mean two tokens.
const CodeAmbiguousAsset fault.Code = "ambiguous_asset"

// Assets is an argument that maps a token's unit, or its fingerprint, to a quantity.
type Assets map[assetKey]amount.Quantity

type assetKey struct {
	asset       cardano.Asset
	fingerprint string
}

func (k *assetKey) UnmarshalText(text []byte) error {
	if fingerprint, ok := cardano.ParseFingerprint(string(text)); ok {
		k.fingerprint = fingerprint
		return nil
	}
	return k.asset.UnmarshalText(text)
}

// TokenCarrier is the coin that goes with a single token unless the caller chooses.
const TokenCarrier = 2 * amount.PerAP3X

// AssetsOf names one token.
func AssetsOf(token cardano.Token) Assets { return Assets{{asset: token.Asset}: token.Quantity} }

// Are reports whether the tokens are exactly those named.
func (a Assets) Are(tokens []cardano.Token) bool {
	return len(tokens) == len(a) && !slices.ContainsFunc(tokens, func(token cardano.Token) bool {
		return a[assetKey{asset: token.Asset}] != token.Quantity && a[assetKey{fingerprint: token.Asset.Fingerprint()}] != token.Quantity
	})
}

// Value gives the tokens. A fingerprint must be that of one which the wallet or the intent has.
func (c *Composer) Value(assets Assets, intent *txbuild.Intent, field string) (cardano.Value, error) {
	resolved := make(tool.Assets, len(assets))
	for key, quantity := range assets {
		if key.fingerprint != "" {
			if c.byFingerprint == nil {
				c.indexFingerprints(intent)
			}
			var found bool
			if key.asset, found = c.byFingerprint[key.fingerprint]; !found {
				return cardano.Value{}, fault.New(txbuild.CodeInsufficientFunds, "%s: the wallet holds no token whose fingerprint is %s. See vector_get_balance.", field, key.fingerprint)
			}
		}
		if _, repeated := resolved[key.asset]; repeated {
			return cardano.Value{}, fault.Invalid(field, "%s is given twice, by its unit and by its fingerprint.", key.asset)
		}
		resolved[key.asset] = quantity
	}
	return resolved.With(0, field)
}

func (c *Composer) indexFingerprints(intent *txbuild.Intent) {
	assets := c.available(cardano.Hash28{}, intent.Spends)
	for _, mint := range intent.Mints {
		assets = append(assets, mint.Asset)
	}
	c.byFingerprint = make(map[string]cardano.Asset, len(assets))
	for _, asset := range assets {
		c.byFingerprint[asset.Fingerprint()] = asset
	}
}

// available lists the tokens in the wallet and the spends: those of a policy, or all if it is zero.
func (c *Composer) available(policy cardano.Hash28, spends []txbuild.Spend) []cardano.Asset {
	if c.wallet == nil {
		c.wallet = c.snapshot.At(c.payer.ChangeAddress.Wallet()...)
	}
	found := map[cardano.Asset]bool{}
	add := func(value cardano.Value) {
		for _, token := range value.Tokens {
			if policy.IsZero() || token.Asset.Policy == policy {
				found[token.Asset] = true
			}
		}
	}
	for i := range c.wallet {
		add(c.wallet[i].Value)
	}
	for _, spend := range spends {
		add(spend.UTxO.Value)
	}
	return slices.Collect(maps.Keys(found))
}

// Held finds the one token of the wallet, or of the spends, that a name can mean. The
// policy may be zero if the name is a fingerprint.
func (c *Composer) Held(policy cardano.Hash28, name string, spends []txbuild.Spend, prefix string) (cardano.Asset, error) {
	if _, isFingerprint := cardano.ParseFingerprint(name); policy.IsZero() && !isFingerprint {
		return cardano.Asset{}, fault.Invalid(prefix+"policyId", "is required, unless assetName is a fingerprint. Anyone can mint any name.")
	}
	held, shown := cardano.Named(name, c.available(policy, spends)), untrusted.Quote(name, 2*cardano.MaxAssetName)
	slices.SortFunc(held, cardano.Asset.Compare)
	switch {
	case len(held) == 1:
		return held[0], nil
	case len(held) > 1:
		return cardano.Asset{}, fault.New(CodeAmbiguousAsset, "%sassetName %s is ambiguous: it names two tokens that the wallet holds, %s (%s) and %s (%s). Give the fingerprint instead.",
			prefix, shown, held[0], held[0].Fingerprint(), held[1], held[1].Fingerprint())
	case policy.IsZero():
		return cardano.Asset{}, fault.New(txbuild.CodeInsufficientFunds, "the wallet holds no token whose fingerprint is %s. See vector_get_balance.", shown)
	default:
		return cardano.Asset{}, fault.New(txbuild.CodeInsufficientFunds, "the wallet holds no token named %s, as text or as hex, under policy %s. See vector_get_balance.", shown, policy)
	}
}

// ReadMint names the token. What is held decides for a burn, but a new name must speak for itself.
func (c *Composer) ReadMint(wanted Mint, spends []txbuild.Spend, prefix string) (mint txbuild.Mint, err error) {
	mint = txbuild.Mint{Asset: cardano.Asset{Policy: wanted.Policy}, Quantity: wanted.Quantity}
	_, isFingerprint := cardano.ParseFingerprint(string(wanted.Name))
	switch {
	case wanted.Quantity == 0:
		err = fault.Invalid(prefix+"quantity", "must not be 0: a positive one mints, and a negative one burns.")
	case isFingerprint || wanted.Quantity < 0 && !c.isTrial:
		mint.Asset, err = c.Held(wanted.Policy, string(wanted.Name), spends, prefix)
	default:
		mint.Asset.Name, err = newName(string(wanted.Name), prefix+"assetName")
	}
	return mint, err
}

func newName(text, field string) (string, error) {
	const shortestHex = 3 // bytes; below that, as in "CAFE" or "2027", text is surely meant
	var decoded cardano.Hex
	isHex := !strings.Contains(text, " ") && decoded.UnmarshalText([]byte(text)) == nil
	name, labelled := cardano.LabelledName(text)
	switch {
	case text != strings.TrimSpace(text):
		return "", fault.Invalid(field, "starts or ends with white space, which would be part of the name for good. Remove it, or write 0x%x.", text)
	case isHex && strings.HasPrefix(text, "0x"):
		name = string(decoded)
	case isHex && len(decoded) >= shortestHex:
		return "", fault.New(CodeAmbiguousAsset, "%s could be text or hex. Put 0x before it if it is hex. For the text, write 0x%.32x.", field, text)
	case !labelled:
		name = text
	}
	if len(name) > cardano.MaxAssetName {
		return "", fault.Invalid(field, "is %d bytes; the most is %d.", len(name), cardano.MaxAssetName)
	}
	return name, nil
}
