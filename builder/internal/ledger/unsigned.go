package ledger

import (
	"fmt"

	"github.com/blinklabs-io/gouroboros/ledger/common"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// WitnessSize is what one key's witness adds to a transaction.
const WitnessSize = 101

// Draft is what the rules can say of a transaction that is not fully signed.
type Draft struct {
	Violations Violations
	Needs      Needs
	// Signers are those who have yet to sign.
	Signers Signers
	// Units are those that the redeemers declare.
	Units Units
}

// CheckUnsigned is Check for a transaction whose signatures are yet to come. Those
// present must be right, and the fee and size must allow for the rest. Rules about
// stake accounts and governance, whose state a builder cannot see, are left out.
func (e Env) CheckUnsigned(cbor []byte, utxos []cardano.UTxO) Draft {
	s, err := e.newState(cbor, utxos)
	if err != nil {
		return Draft{Violations: unreadable(err)}
	}
	needs, err := s.needs()
	if err != nil {
		return Draft{Violations: unreadable(err)}
	}
	draft := Draft{Needs: needs, Signers: needs.Signers()}
	for _, redeemer := range s.tx.WitnessSet.WsRedeemers.Iter() {
		draft.Units = draft.Units.Plus(unitsOf(redeemer.ExUnits))
	}
	growth := uint(draft.Signers.Needed * WitnessSize)
	if growth > 0 && len(s.tx.WitnessSet.Vkey()) == 0 {
		growth += 2 // the list's key and head, at their shortest
	}
	params := e.Params.conway
	params.MinFeeB += growth * params.MinFeeA
	params.MaxTxSize -= min(growth, params.MaxTxSize)
	draft.Violations = s.check(&params, unsignedRules)
	for _, hash := range draft.Signers.Unsatisfiable {
		draft.Violations = append(draft.Violations, Violation{common.UtxoValidationRuleNativeScripts,
			fmt.Errorf("no signatures can satisfy native script %s within the validity interval", hash)})
	}
	return draft
}

var unsignedRules = map[Rule]common.UtxoValidationRuleFunc{
	common.UtxoValidationRuleSignatures: presentSignatures,

	common.UtxoValidationRuleNativeScripts:           waived, // Signers judges them as they will be once signed
	common.UtxoValidationRuleRequiredVKeyWitnesses:   waived,
	common.UtxoValidationRuleCollateralVKeyWitnesses: waived,

	common.UtxoValidationRuleCurrentTreasuryValue:     waived,
	common.UtxoValidationRuleDelegation:               waived,
	common.UtxoValidationRuleWithdrawals:              waived,
	common.UtxoValidationRuleCertificateDeposits:      waived,
	common.UtxoValidationRuleCommitteeCertificates:    waived,
	common.UtxoValidationRulePoolCertificates:         waived,
	common.UtxoValidationRuleProposalAncestry:         waived,
	common.UtxoValidationRuleProposalReturnAccounts:   waived,
	common.UtxoValidationRuleUnknownVoters:            waived,
	common.UtxoValidationRuleUnknownGovActionIds:      waived,
	common.UtxoValidationRuleVotingOnExpiredGovAction: waived,
}

func waived(common.Transaction, uint64, common.LedgerState, common.ProtocolParameters) error {
	return nil
}

func presentSignatures(tx common.Transaction, _ uint64, _ common.LedgerState, _ common.ProtocolParameters) error {
	return common.ValidateVKeyWitnesses(tx)
}
