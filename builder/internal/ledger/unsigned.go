package ledger

import (
	"slices"

	"github.com/blinklabs-io/gouroboros/ledger/allegra"
	"github.com/blinklabs-io/gouroboros/ledger/common"
	"github.com/blinklabs-io/gouroboros/ledger/common/script"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// WitnessSize is what one key's witness adds to a transaction.
const WitnessSize = 101

// Draft is what the rules can say of a transaction that is not fully signed.
type Draft struct {
	Violations  Violations
	MissingKeys []cardano.Hash28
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
	draft := Draft{MissingKeys: s.missingKeys()}
	for _, redeemer := range s.tx.WitnessSet.WsRedeemers.Iter() {
		draft.Units = draft.Units.Plus(unitsOf(redeemer.ExUnits))
	}
	growth := uint(len(draft.MissingKeys) * WitnessSize)
	if growth > 0 && len(s.tx.WitnessSet.Vkey()) == 0 {
		growth += 2 // the list's key and head, at their shortest
	}
	params := e.Params.conway
	params.MinFeeB += growth * params.MinFeeA
	params.MaxTxSize -= min(growth, params.MaxTxSize)
	draft.Violations = s.check(&params, unsignedRules)
	return draft
}

func (s *state) missingKeys() []cardano.Hash28 {
	var keys []cardano.Hash28
	for _, signer := range s.tx.RequiredSigners() {
		keys = append(keys, cardano.Hash28(signer))
	}
	for _, input := range slices.Concat(s.tx.Inputs(), s.tx.Collateral()) {
		address := s.utxos[refOf(input)].Output.Address()
		if key, ok := address.PayloadPayload().(common.AddressPayloadKeyHash); ok {
			keys = append(keys, cardano.Hash28(key.Hash))
		}
	}
	seen := make(map[cardano.Hash28]bool)
	for _, witness := range s.tx.WitnessSet.Vkey() {
		seen[cardano.Sum28(witness.Vkey)] = true
	}
	return slices.DeleteFunc(keys, func(key cardano.Hash28) bool {
		covered := seen[key]
		seen[key] = true
		return covered
	})
}

var unsignedRules = map[Rule]common.UtxoValidationRuleFunc{
	common.UtxoValidationRuleSignatures:    presentSignatures,
	common.UtxoValidationRuleNativeScripts: nativeScriptsOnceSigned,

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

// nativeScriptsOnceSigned supposes that every key a script names will sign, which
// leaves its time locks to be judged.
func nativeScriptsOnceSigned(tx common.Transaction, slot uint64, ls common.LedgerState, _ common.ProtocolParameters) error {
	view, err := script.NewTxScriptView(tx, ls)
	if err != nil {
		return err
	}
	scripts := script.NativeScriptsToEvaluate(tx, view)
	env := script.NewNativeScriptEnv(tx, slot)
	addNamedKeys(env.KeyHashes, scripts)
	for _, native := range scripts {
		if !native.EvaluateWithBounds(slot, env.ValidityStart, env.ValidityEnd, env.ValidityStartPresent, env.ValidityEndPresent, env.KeyHashes) {
			return allegra.NativeScriptFailedError{ScriptHash: native.Hash()}
		}
	}
	return nil
}

func addNamedKeys(keys map[common.Blake2b224]bool, scripts []common.NativeScript) {
	for _, native := range scripts {
		switch clause := native.Item().(type) {
		case *common.NativeScriptPubkey:
			keys[common.NewBlake2b224(clause.Hash)] = true
		case *common.NativeScriptAll:
			addNamedKeys(keys, clause.Scripts)
		case *common.NativeScriptAny:
			addNamedKeys(keys, clause.Scripts)
		case *common.NativeScriptNofK:
			addNamedKeys(keys, clause.Scripts)
		}
	}
}
