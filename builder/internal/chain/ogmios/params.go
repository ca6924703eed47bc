package ogmios

import (
	"encoding/json/jsontext"
	"fmt"
	"math/big"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Parameters are the protocol parameters that a transaction depends on. Each is a
// pointer, so that a missing one is never taken for a zero.
type Parameters struct {
	Version             *Version             `json:"version"`
	FeePerByte          *uint64              `json:"minFeeCoefficient"`
	FeeConstant         *Coin                `json:"minFeeConstant"`
	RefScriptFee        *RefScriptFee        `json:"minFeeReferenceScripts"`
	CoinsPerUTxOByte    *uint64              `json:"minUtxoDepositCoefficient"`
	MaxTxSize           *Size                `json:"maxTransactionSize"`
	MaxValueSize        *Size                `json:"maxValueSize"`
	Prices              *Prices              `json:"scriptExecutionPrices"`
	MaxUnits            *Units               `json:"maxExecutionUnitsPerTransaction"`
	CostModels          map[Language][]int64 `json:"plutusCostModels"`
	CollateralPercent   *uint64              `json:"collateralPercentage"`
	MaxCollateralInputs *uint64              `json:"maxCollateralInputs"`
	StakeDeposit        *Coin                `json:"stakeCredentialDeposit"`
	PoolDeposit         *Coin                `json:"stakePoolDeposit"`
	DRepDeposit         *Coin                `json:"delegateRepresentativeDeposit"`
	GovActionDeposit    *Coin                `json:"governanceActionDeposit"`
}

// Version is the protocol's version.
type Version struct {
	Major uint `json:"major"`
	Minor uint `json:"minor"`
}

// Coin is an amount of the coin alone.
type Coin struct {
	Ada struct {
		Lovelace *uint64 `json:"lovelace"`
	} `json:"ada"`
}

// CoinOf wraps an amount.
func CoinOf(lovelace uint64) (coin Coin) {
	coin.Ada.Lovelace = &lovelace
	return coin
}

// Size is a number of bytes.
type Size struct {
	Bytes *uint64 `json:"bytes"`
}

// Units is a script's cost.
type Units struct {
	Memory uint64 `json:"memory"`
	CPU    uint64 `json:"cpu"`
}

// Prices are written as fractions, such as "577/10000".
type Prices struct {
	Memory *big.Rat `json:"memory"`
	CPU    *big.Rat `json:"cpu"`
}

// RefScriptFee prices reference scripts. Its decimals are kept as written.
type RefScriptFee struct {
	Base       jsontext.Value `json:"base"`
	Range      *uint64        `json:"range"`
	Multiplier jsontext.Value `json:"multiplier"`
}

// Settings converts the parameters, or names those that are missing.
func (p Parameters) Settings() (ledger.Settings, error) {
	var m missing
	version := need(&m, "version", p.Version)
	refScripts := need(&m, "minFeeReferenceScripts", p.RefScriptFee)
	prices := need(&m, "scriptExecutionPrices", p.Prices)
	settings := ledger.Settings{
		ProtocolMajor:       version.Major,
		ProtocolMinor:       version.Minor,
		FeePerByte:          need(&m, "minFeeCoefficient", p.FeePerByte),
		FeeConstant:         m.coin("minFeeConstant", p.FeeConstant),
		CoinsPerUTxOByte:    need(&m, "minUtxoDepositCoefficient", p.CoinsPerUTxOByte),
		MaxTxSize:           m.size("maxTransactionSize", p.MaxTxSize),
		MaxValueSize:        m.size("maxValueSize", p.MaxValueSize),
		RefScriptBase:       m.decimal("minFeeReferenceScripts.base", refScripts.Base),
		RefScriptMultiplier: m.decimal("minFeeReferenceScripts.multiplier", refScripts.Multiplier),
		RefScriptRange:      need(&m, "minFeeReferenceScripts.range", refScripts.Range),
		MemoryPrice:         prices.Memory,
		CPUPrice:            prices.CPU,
		MaxUnits:            ledger.Units(need(&m, "maxExecutionUnitsPerTransaction", p.MaxUnits)),
		CostModels:          map[cardano.Language][]int64{},
		CollateralPercent:   need(&m, "collateralPercentage", p.CollateralPercent),
		MaxCollateralInputs: need(&m, "maxCollateralInputs", p.MaxCollateralInputs),
		StakeDeposit:        m.coin("stakeCredentialDeposit", p.StakeDeposit),
		PoolDeposit:         m.coin("stakePoolDeposit", p.PoolDeposit),
		DRepDeposit:         m.coin("delegateRepresentativeDeposit", p.DRepDeposit),
		GovActionDeposit:    m.coin("governanceActionDeposit", p.GovActionDeposit),
	}
	m.note("plutusCostModels", p.CostModels == nil)
	for name, model := range p.CostModels {
		if language, known := name.Parse(); known && language != cardano.Native {
			settings.CostModels[language] = model
		}
	}
	if len(m) > 0 {
		return ledger.Settings{}, fmt.Errorf("missing %s", strings.Join(m, ", "))
	}
	return settings, nil
}

// missing collects the names of absent parameters.
type missing []string

func (m *missing) note(name string, absent bool) {
	if absent {
		*m = append(*m, name)
	}
}

func need[T any](m *missing, name string, field *T) (value T) {
	if m.note(name, field == nil); field == nil {
		return value
	}
	return *field
}

func (m *missing) coin(name string, field *Coin) uint64 {
	if field == nil {
		field = new(Coin)
	}
	return need(m, name, field.Ada.Lovelace)
}

func (m *missing) size(name string, field *Size) uint64 {
	if field == nil {
		field = new(Size)
	}
	return need(m, name, field.Bytes)
}

func (m *missing) decimal(name string, number jsontext.Value) *big.Rat {
	exact, ok := new(big.Rat).SetString(string(number))
	m.note(name, !ok)
	return exact
}
