// Package ledger is the one adapter to gouroboros's Conway rules and to plutigo.
// The transaction builder, dry runs and the devnet all judge with it. It is pure.
package ledger

import (
	"errors"
	"math/big"

	"github.com/blinklabs-io/gouroboros/cbor"
	"github.com/blinklabs-io/gouroboros/ledger/common"
	"github.com/blinklabs-io/gouroboros/ledger/conway"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Units is a script's cost.
type Units struct{ Memory, CPU uint64 }

// Plus adds two costs.
func (u Units) Plus(other Units) Units { return Units{u.Memory + other.Memory, u.CPU + other.CPU} }

// Settings are the protocol parameters that a transaction depends on.
type Settings struct {
	ProtocolMajor, ProtocolMinor uint

	FeePerByte, FeeConstant uint64
	CoinsPerUTxOByte        uint64
	MaxTxSize, MaxValueSize uint64

	// Each RefScriptRange bytes of reference scripts cost RefScriptMultiplier
	// times as much as those before.
	RefScriptBase, RefScriptMultiplier *big.Rat
	RefScriptRange                     uint64

	MemoryPrice, CPUPrice *big.Rat
	MaxUnits              Units
	CostModels            map[cardano.Language][]int64

	CollateralPercent, MaxCollateralInputs uint64

	StakeDeposit, PoolDeposit, DRepDeposit, GovActionDeposit uint64
}

// Params are checked Settings. They are never changed, so they can be shared.
type Params struct {
	Settings
	conway conway.ConwayProtocolParameters
}

// NewParams refuses settings under which nothing could be priced.
func NewParams(s Settings) (*Params, error) {
	for _, price := range []*big.Rat{s.RefScriptBase, s.RefScriptMultiplier, s.MemoryPrice, s.CPUPrice} {
		if price == nil || price.Sign() < 0 {
			return nil, errors.New("a script price is missing or negative")
		}
	}
	models := make(map[uint][]int64, len(s.CostModels))
	for language, model := range s.CostModels {
		models[costModelIndex(language)] = model
	}
	return &Params{Settings: s, conway: conway.ConwayProtocolParameters{
		ProtocolVersion:            common.ProtocolParametersProtocolVersion{Major: s.ProtocolMajor, Minor: s.ProtocolMinor},
		MinFeeA:                    uint(s.FeePerByte),
		MinFeeB:                    uint(s.FeeConstant),
		AdaPerUtxoByte:             s.CoinsPerUTxOByte,
		MaxTxSize:                  uint(s.MaxTxSize),
		MaxValueSize:               uint(s.MaxValueSize),
		MinFeeRefScriptCostPerByte: &cbor.Rat{Rat: s.RefScriptBase},
		ExecutionCosts:             common.ExUnitPrice{MemPrice: &cbor.Rat{Rat: s.MemoryPrice}, StepPrice: &cbor.Rat{Rat: s.CPUPrice}},
		MaxTxExUnits:               s.MaxUnits.exUnits(),
		CostModels:                 models,
		CollateralPercentage:       uint(s.CollateralPercent),
		MaxCollateralInputs:        uint(s.MaxCollateralInputs),
		KeyDeposit:                 uint(s.StakeDeposit),
		PoolDeposit:                uint(s.PoolDeposit),
		DRepDeposit:                s.DRepDeposit,
		GovActionDeposit:           s.GovActionDeposit,
	}}, nil
}

// MinCoin is the least coin that the output may hold, whatever it holds now. The
// coin's own bytes count, so the answer is found by trying it.
func (p *Params) MinCoin(output cardano.Output) amount.Lovelace {
	const entryOverhead = 160
	var scratch [128]byte
	for output.Value.Coin = 0; ; {
		least := amount.Lovelace((entryOverhead + uint64(len(output.AppendCBOR(scratch[:0])))) * p.CoinsPerUTxOByte)
		if least <= output.Value.Coin {
			return output.Value.Coin
		}
		output.Value.Coin = least
	}
}

// Fee prices a signed transaction of size bytes whose scripts cost units and whose
// inputs and reference inputs carry refScriptBytes of scripts.
func (p *Params) Fee(size int, units Units, refScriptBytes int) (amount.Lovelace, error) {
	fee, err := conway.CalculateRefScriptFee(uint64(refScriptBytes),
		p.conway.MinFeeRefScriptCostPerByte, p.RefScriptRange, &cbor.Rat{Rat: p.RefScriptMultiplier})
	if units != (Units{}) {
		memory, cpu := new(big.Rat).SetUint64(units.Memory), new(big.Rat).SetUint64(units.CPU)
		price := memory.Add(memory.Mul(memory, p.MemoryPrice), cpu.Mul(cpu, p.CPUPrice))
		whole, rest := new(big.Int).QuoRem(price.Num(), price.Denom(), new(big.Int))
		fee += whole.Uint64() + uint64(rest.Sign())
	}
	return amount.Lovelace(fee + p.FeeConstant + p.FeePerByte*uint64(size)), err
}

// Collateral is the least that a transaction with this fee must pledge.
func (p *Params) Collateral(fee amount.Lovelace) amount.Lovelace {
	return (fee*amount.Lovelace(p.CollateralPercent) + 99) / 100
}

// LanguageViews encodes the cost models of the Plutus languages in use, as the
// script data hash covers them.
func (p *Params) LanguageViews(languages []cardano.Language) ([]byte, error) {
	used := make(map[uint]struct{}, len(languages))
	for _, language := range languages {
		used[costModelIndex(language)] = struct{}{}
	}
	return common.EncodeLangViews(used, p.conway.CostModels)
}

func costModelIndex(language cardano.Language) uint { return uint(language - cardano.PlutusV1) }

func (u Units) exUnits() common.ExUnits {
	return common.ExUnits{Memory: int64(u.Memory), Steps: int64(u.CPU)}
}

func unitsOf(u common.ExUnits) Units { return Units{Memory: uint64(u.Memory), CPU: uint64(u.Steps)} }
