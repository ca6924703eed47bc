package ledger

import (
	"bytes"
	"maps"
	"slices"

	"github.com/blinklabs-io/gouroboros/cbor"
	"github.com/blinklabs-io/gouroboros/ledger/common"
	"github.com/blinklabs-io/gouroboros/ledger/common/script"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Role is why a key signs.
type Role string

// The roles that the ledger's rules give.
const (
	RolePayment    Role = "payment"
	RoleCollateral Role = "collateral"
	RoleRequired   Role = "required signer"
	RoleAccount    Role = "stake or governance"
	// RoleNative is the one role that a key may leave to others, as a native script allows.
	RoleNative Role = "native script"
)

// Signer is a key whose signature a transaction lacks.
type Signer struct {
	Key   cardano.Hash28 `json:"key_hash"`
	Roles []Role         `json:"roles"`
}

// Signers are the keys that have yet to sign.
type Signers struct {
	List []Signer
	// Needed is how many must: fewer than are listed if a native script leaves a choice.
	// It is zero just when none must, but may be above the least if scripts repeat a key.
	Needed int
	// Unsatisfiable lists the native scripts that no signatures would satisfy.
	Unsatisfiable []cardano.Hash28
}

// Needs are the parts of a transaction that call for signatures, and the keys that have signed.
type Needs struct {
	Inputs, Collateral []cardano.UTxO
	Required           []cardano.Hash28
	// Accounts are the keys behind certificates, withdrawals and votes.
	Accounts []cardano.Hash28
	Natives  []cardano.Script
	Valid    cardano.Interval
	Signed   []cardano.Hash28
}

// Signers is the one account of who must sign, for builds, dry runs and submission.
func (n Needs) Signers() (signers Signers) {
	covered, places := map[cardano.Hash28]bool{}, map[cardano.Hash28]int{}
	for _, key := range n.Signed {
		covered[key] = true
	}
	list := func(role Role, keys ...cardano.Hash28) {
		for _, key := range keys {
			place, listed := places[key]
			switch {
			case !listed && !covered[key]:
				places[key], signers.List = len(signers.List), append(signers.List, Signer{key, []Role{role}})
			case listed && !slices.Contains(signers.List[place].Roles, role):
				signers.List[place].Roles = append(signers.List[place].Roles, role)
			}
		}
	}
	list(RolePayment, paymentKeys(n.Inputs)...)
	list(RoleCollateral, paymentKeys(n.Collateral)...)
	list(RoleRequired, n.Required...)
	list(RoleAccount, n.Accounts...)
	signers.Needed = len(signers.List)
	for key := range places {
		covered[key] = true
	}
	chosen := maps.Clone(covered)
	// Keys chosen for one script count for the next, so every caller takes them in one order.
	for _, native := range slices.SortedFunc(slices.Values(n.Natives), func(a, b cardano.Script) int { return bytes.Compare(a.Bytes, b.Bytes) }) {
		rule, err := cardano.ParseNative(native.Bytes)
		lacking, possible := rule.Lacking(covered, n.Valid)
		if err != nil || !possible {
			signers.Unsatisfiable = append(signers.Unsatisfiable, native.Hash())
			continue
		}
		for _, clause := range rule.Find(cardano.SignedBy) {
			if len(lacking) > 0 || covered[clause.Key] {
				list(RoleNative, clause.Key)
			}
		}
		more, _ := rule.Lacking(chosen, n.Valid)
		signers.Needed += len(more)
		for _, key := range more {
			chosen[key] = true
		}
	}
	return signers
}

// Keys lists the hashes alone.
func (s Signers) Keys() []cardano.Hash28 {
	keys := make([]cardano.Hash28, len(s.List))
	for i, signer := range s.List {
		keys[i] = signer.Key
	}
	return keys
}

func paymentKeys(utxos []cardano.UTxO) (keys []cardano.Hash28) {
	for _, utxo := range utxos {
		if key, ok := utxo.Address.PaymentKey(); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

func (s *state) needs() (Needs, error) {
	needs := Needs{Inputs: s.resolve(s.tx.Inputs()), Collateral: s.resolve(s.tx.Collateral()), Accounts: s.accountKeys()}
	for _, signer := range s.tx.RequiredSigners() {
		needs.Required = append(needs.Required, cardano.Hash28(signer))
	}
	for _, witness := range s.tx.WitnessSet.Vkey() {
		needs.Signed = append(needs.Signed, cardano.Sum28(witness.Vkey))
	}
	view, err := script.NewTxScriptView(s.tx, s)
	if err != nil {
		return needs, err
	}
	for _, native := range script.NativeScriptsToEvaluate(s.tx, view) {
		needs.Natives = append(needs.Natives, cardano.Script{Language: cardano.Native, Bytes: native.Cbor()})
	}
	if len(needs.Natives) > 0 {
		bounds := script.NewNativeScriptEnv(s.tx, s.env.Slot)
		if bounds.ValidityStartPresent {
			needs.Valid.From = &bounds.ValidityStart
		}
		if bounds.ValidityEndPresent {
			needs.Valid.Until = &bounds.ValidityEnd
		}
	}
	return needs, nil
}

func (s *state) resolve(inputs []common.TransactionInput) []cardano.UTxO {
	utxos := make([]cardano.UTxO, len(inputs))
	for i, input := range inputs {
		utxos[i] = cardano.UTxO{Ref: refOf(input), Output: *s.known[refOf(input)]}
	}
	return utxos
}

func (s *state) accountKeys() (keys []cardano.Hash28) {
	add := func(credential common.Credential) {
		if credential.CredType == common.CredentialTypeAddrKeyHash {
			keys = append(keys, cardano.Hash28(credential.Credential))
		}
	}
	for _, certificate := range s.tx.Certificates() {
		switch c := certificate.(type) {
		case *common.StakeRegistrationCertificate: // the old form, without a deposit, needs no signature
		case *common.PoolRetirementCertificate:
			keys = append(keys, cardano.Hash28(c.PoolKeyHash))
		case *common.PoolRegistrationCertificate:
			keys = append(keys, cardano.Hash28(c.Operator))
			for _, owner := range c.PoolOwners {
				keys = append(keys, cardano.Hash28(owner))
			}
		default:
			// In every other kind, the second item is the credential that authorises it.
			var items []cbor.RawMessage
			var credential common.Credential
			if _, err := cbor.Decode(c.Cbor(), &items); err == nil && len(items) > 1 && credential.UnmarshalCBOR(items[1]) == nil {
				add(credential)
			}
		}
	}
	for account := range s.tx.Withdrawals() {
		if credential, err := account.RewardAccountCredential(); err == nil {
			add(credential)
		}
	}
	for voter := range s.tx.VotingProcedures() {
		if voter.Type != common.VoterTypeConstitutionalCommitteeHotScriptHash && voter.Type != common.VoterTypeDRepScriptHash {
			keys = append(keys, voter.Hash)
		}
	}
	slices.SortFunc(keys, cardano.Hash28.Compare) // withdrawals and votes come in no order
	return keys
}
