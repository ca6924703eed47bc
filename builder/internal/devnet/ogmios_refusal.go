package devnet

import (
	"errors"
	"slices"

	"github.com/blinklabs-io/gouroboros/ledger/allegra"
	"github.com/blinklabs-io/gouroboros/ledger/alonzo"
	"github.com/blinklabs-io/gouroboros/ledger/babbage"
	"github.com/blinklabs-io/gouroboros/ledger/common"
	"github.com/blinklabs-io/gouroboros/ledger/shelley"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/ogmios"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// mempoolRefusal is the code for a rule that has none of its own here.
const mempoolRefusal = 3997

// rpcError gives one broken rule, as Ogmios does: that with the lowest code. The
// message names them all.
func (r *Rejection) rpcError() *ogmios.Error {
	if r.malformed() {
		return undecodable(r.Violations[0].Err)
	} else if r.inputsAllSpent() {
		return refusal(mempoolRefusal, r.Error(), fields{"error": allInputsSpent})
	}
	lowest := refusal(mempoolRefusal, r.Error(), fields{"error": r.Error()})
	for _, violation := range r.Violations {
		code, data := codeOfError(violation.Err)
		if code == 0 {
			code, data = r.codeOfRule(violation.Rule)
		}
		if code != 0 && code < lowest.Code {
			if lowest.Code, lowest.Data = code, nil; data != nil {
				lowest.Data = encode(data)
			}
		}
	}
	return lowest
}

// codeOfError knows the errors that carry their own figures.
func codeOfError(err error) (int, fields) {
	coin := ogmios.CoinOf
	if e, ok := errors.AsType[ledger.UnknownInputsError](err); ok {
		return 3117, fields{"unknownOutputReferences": ogmios.ReferencesOf(e.Refs)}
	} else if e, ok := errors.AsType[common.MissingScriptWitnessesError](err); ok {
		return 3102, fields{"missingScripts": []string{e.ScriptHash.String()}}
	} else if e, ok := errors.AsType[allegra.NativeScriptFailedError](err); ok {
		return 3103, fields{"failingNativeScripts": []string{e.ScriptHash.String()}}
	} else if e, ok := errors.AsType[common.ExtraneousScriptWitnessesError](err); ok {
		return 3104, fields{"extraneousScripts": []string{e.ScriptHash.String()}}
	} else if e, ok := errors.AsType[common.ScriptDataHashMismatchError](err); ok {
		return 3113, fields{"providedScriptIntegrity": e.Declared.String(), "computedScriptIntegrity": e.Computed.String()}
	} else if e, ok := errors.AsType[shelley.MaxTxSizeUtxoError](err); ok {
		return 3119, fields{"measuredTransactionSize": fields{"bytes": e.TxSize}, "maximumTransactionSize": fields{"bytes": e.MaxTxSize}}
	} else if e, ok := errors.AsType[shelley.FeeTooSmallUtxoError](err); ok {
		return 3122, fields{"minimumRequiredFee": coin(e.Min.Uint64()), "providedFee": coin(e.Provided.Uint64())}
	} else if e, ok := errors.AsType[shelley.ValueNotConservedUtxoError](err); ok {
		return 3123, fields{"valueConsumed": coin(e.Consumed.Uint64()), "valueProduced": coin(e.Produced.Uint64())}
	} else if e, ok := errors.AsType[alonzo.InsufficientCollateralError](err); ok && e.Provided > 0 {
		return 3128, fields{"providedCollateral": coin(e.Provided), "minimumRequiredCollateral": coin(e.Required)}
	} else if e, ok := errors.AsType[*common.OutsideForecastError](err); ok {
		return 3130, fields{"unforeseeableSlot": e.Slot}
	} else if e, ok := errors.AsType[babbage.IncorrectTotalCollateralFieldError](err); ok {
		return 3135, fields{"declaredTotalCollateral": coin(e.TotalCollateral), "computedTotalCollateral": coin(e.Provided)}
	}
	return 0, nil
}

// codeOfRule knows the rules whose figures come from the transaction.
func (r *Rejection) codeOfRule(rule ledger.Rule) (int, fields) {
	body, params := r.tx.Body, r.env.Params
	switch rule {
	case common.UtxoValidationRuleSignatures, common.UtxoValidationRuleRequiredVKeyWitnesses, common.UtxoValidationRuleCollateralVKeyWitnesses:
		if wrong := r.wrongSignatories(); wrong != nil {
			return 3100, fields{"invalidSignatories": wrong}
		} else if missing := r.env.CheckUnsigned(r.tx.Raw, r.named).Signers.Keys(); len(missing) > 0 {
			return 3101, fields{"missingSignatories": missing}
		}
	case common.UtxoValidationRuleOutsideValidityInterval:
		return 3118, fields{"currentSlot": r.env.Slot, "validityInterval": interval{body.ValidFrom, body.TTL}}
	case common.UtxoValidationRuleOutputTooBig:
		var large []ogmios.Output
		for _, output := range body.Outputs {
			if uint64(len(output.Value.AppendCBOR(nil))) > params.MaxValueSize {
				large = append(large, ogmios.Output(output))
			}
		}
		return 3120, fields{"excessivelyLargeOutputs": large}
	case common.UtxoValidationRuleInputSetEmpty:
		return 3121, nil
	case common.UtxoValidationRuleOutputTooSmall:
		var small []fields
		for _, output := range body.Outputs {
			if least := params.MinCoin(output); output.Value.Coin < least {
				small = append(small, fields{"output": ogmios.Output(output), "minimumRequiredValue": ogmios.CoinOf(uint64(least))})
			}
		}
		return 3125, fields{"insufficientlyFundedOutputs": small}
	case common.UtxoValidationRuleCollateralKeyLocked:
		guarded := slices.DeleteFunc(slices.Clone(body.Collateral), func(ref cardano.OutRef) bool {
			_, byScript := pick(r.named, []cardano.OutRef{ref})[0].Address.PaymentScript()
			return !byScript
		})
		return 3129, fields{"unsuitableCollateralInputs": ogmios.ReferencesOf(guarded)}
	case common.UtxoValidationRuleTooManyCollateralInputs:
		return 3131, fields{"maximumCollateralInputs": params.MaxCollateralInputs, "countedCollateralInputs": len(body.Collateral)}
	case common.UtxoValidationRuleNoCollateralInputs:
		return 3132, nil
	case common.UtxoValidationRuleCollateralContainsNonAda:
		pledged := pick(r.named, body.Collateral)
		first := slices.IndexFunc(pledged, func(utxo cardano.UTxO) bool { return len(utxo.Value.Tokens) > 0 })
		return 3133, fields{"unsuitableCollateralValue": ogmios.Value(pledged[max(first, 0)].Value)}
	case common.UtxoValidationRulePlutusScripts, common.UtxoValidationRuleIsValidFlag:
		declared := map[bool]string{true: "inputs", false: "collaterals"}[r.tx.IsValid]
		return 3136, fields{"declaredSpending": declared, "mismatchReason": r.Error()}
	}
	return 0, nil
}

type interval struct {
	From  *uint64 `json:"invalidBefore,omitzero"`
	Until *uint64 `json:"invalidAfter,omitzero"`
}
