package devnet

import (
	"cmp"
	"fmt"

	"github.com/blinklabs-io/gouroboros/ledger/common"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const allInputsSpent = "All inputs are spent. Transaction has probably already been included"

// nodeNames are the node's names for the rules, which clients look for in a refusal.
var nodeNames = map[ledger.Rule]string{
	common.UtxoValidationRuleBadInputs:                "BadInputsUTxO",
	common.UtxoValidationRuleCollateralContainsNonAda: "CollateralContainsNonADA",
	common.UtxoValidationRuleCollateralEqBalance:      "IncorrectTotalCollateralField",
	common.UtxoValidationRuleCollateralKeyLocked:      "ScriptsNotPaidUTxO",
	common.UtxoValidationRuleCollateralVKeyWitnesses:  "MissingVKeyWitnessesUTXOW",
	common.UtxoValidationRuleDisjointRefInputs:        "BabbageNonDisjointRefInputs",
	common.UtxoValidationRuleExUnitsTooBig:            "ExUnitsTooBigUTxO",
	common.UtxoValidationRuleExtraneousRedeemers:      "ExtraRedeemers",
	common.UtxoValidationRuleFeeTooSmall:              "FeeTooSmallUTxO",
	common.UtxoValidationRuleInputSetEmpty:            "InputSetEmptyUTxO",
	common.UtxoValidationRuleInsufficientCollateral:   "InsufficientCollateral",
	common.UtxoValidationRuleIsValidFlag:              "ValidationTagMismatch",
	common.UtxoValidationRuleMaxTxSize:                "MaxTxSizeUTxO",
	common.UtxoValidationRuleNativeScripts:            "ScriptWitnessNotValidatingUTXOW",
	common.UtxoValidationRuleNoCollateralInputs:       "NoCollateralInputs",
	common.UtxoValidationRuleOutputTooBig:             "OutputTooBigUTxO",
	common.UtxoValidationRuleOutputTooSmall:           "BabbageOutputTooSmallUTxO",
	common.UtxoValidationRuleOutsideForecast:          "OutsideForecast",
	common.UtxoValidationRuleOutsideValidityInterval:  "OutsideValidityIntervalUTxO",
	common.UtxoValidationRulePlutusScripts:            "ValidationTagMismatch",
	common.UtxoValidationRuleRequiredRedeemers:        "MissingRedeemers",
	common.UtxoValidationRuleRequiredVKeyWitnesses:    "MissingVKeyWitnessesUTXOW",
	common.UtxoValidationRuleScriptDataHash:           "PPViewHashesDontMatch",
	common.UtxoValidationRuleScriptWitnesses:          "MissingScriptWitnessesUTXOW",
	common.UtxoValidationRuleSignatures:               "MissingVKeyWitnessesUTXOW",
	common.UtxoValidationRuleSupplementalDatums:       "NotAllowedSupplementalDatums",
	common.UtxoValidationRuleTooManyCollateralInputs:  "TooManyCollateralInputs",
	common.UtxoValidationRuleTransactionNetworkId:     "WrongNetworkInTxBody",
	common.UtxoValidationRuleValueNotConserved:        "ValueNotConservedUTxO",
	common.UtxoValidationRuleWrongNetwork:             "WrongNetwork",
}

// inputsAllSpent is the case that a node's mempool refuses before any rule.
func (r *Rejection) inputsAllSpent() bool {
	return len(r.tx.Body.Inputs) > 0 && len(pick(r.named, r.tx.Body.Inputs)) == 0
}

// nodeErrors words the rejection as the submit API does: the node's name for each
// rule, here followed by gouroboros's reason.
func (r *Rejection) nodeErrors() []string {
	if r.inputsAllSpent() {
		return []string{fmt.Sprintf("ConwayMempoolFailure %q", allInputsSpent)}
	}
	reasons := make([]string, len(r.Violations))
	for i, violation := range r.Violations {
		name := nodeNames[violation.Rule]
		if violation.Rule == common.UtxoValidationRuleSignatures && r.wrongSignatories() != nil {
			name = "InvalidWitnessesUTXOW"
		}
		reasons[i] = fmt.Sprintf("ConwayUtxowFailure (%s %q)", cmp.Or(name, "UtxoFailure"), violation.Error())
	}
	return reasons
}

func (r *Rejection) wrongSignatories() (keys []cardano.Hex) {
	for _, witness := range r.tx.Witnesses {
		if !witness.Verify(r.tx.Body.Hash) {
			keys = append(keys, witness.PublicKey[:])
		}
	}
	return keys
}
