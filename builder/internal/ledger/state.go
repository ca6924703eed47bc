package ledger

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/blinklabs-io/gouroboros/ledger/babbage"
	"github.com/blinklabs-io/gouroboros/ledger/common"
	"github.com/blinklabs-io/gouroboros/ledger/conway"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Env is the chain at one slot.
type Env struct {
	Params   *Params
	Timeline Timeline
	Slot     uint64
}

// Now is the time of the slot. Nothing is built on this machine's clock.
func (e Env) Now() time.Time { return e.Timeline.Time(e.Slot) }

// UnknownInputsError lists inputs, collateral or reference inputs that are spent or
// never existed.
type UnknownInputsError struct{ Refs []cardano.OutRef }

func (e UnknownInputsError) Error() string {
	const shown = 5
	if len(e.Refs) > shown {
		return fmt.Sprintf("spent or unknown: %v and %d more", e.Refs[:shown], len(e.Refs)-shown)
	}
	return fmt.Sprintf("spent or unknown: %v", e.Refs)
}

// state is a decoded transaction with the outputs it names.
type state struct {
	noAccounts
	env   Env
	tx    *conway.ConwayTransaction
	utxos map[cardano.OutRef]common.Utxo
	known map[cardano.OutRef]*cardano.Output
}

func (e Env) newState(cbor []byte, utxos []cardano.UTxO) (*state, error) {
	tx, err := conway.NewConwayTransactionFromCbor(cbor)
	if err != nil {
		return nil, err
	}
	known := make(map[cardano.OutRef]*cardano.Output, len(utxos))
	for i := range utxos {
		known[utxos[i].Ref] = &utxos[i].Output
	}
	s := &state{env: e, tx: tx, known: known, utxos: make(map[cardano.OutRef]common.Utxo, len(utxos))}
	var unknown []cardano.OutRef
	for _, input := range slices.Concat(tx.Inputs(), tx.Collateral(), tx.ReferenceInputs()) {
		ref := refOf(input)
		if _, done := s.utxos[ref]; done {
			continue
		}
		s.utxos[ref] = common.Utxo{}
		if known[ref] == nil {
			unknown = append(unknown, ref)
			continue
		}
		output, err := babbage.NewBabbageTransactionOutputFromCborLenient(known[ref].AppendCBOR(nil))
		if err != nil {
			return nil, fmt.Errorf("input %s: %w", ref, err)
		}
		s.utxos[ref] = common.Utxo{Id: input, Output: output}
	}
	if unknown != nil {
		return nil, UnknownInputsError{unknown}
	}
	return s, nil
}

func refOf(input common.TransactionInput) cardano.OutRef {
	return cardano.OutRef{TxHash: cardano.Hash32(input.Id()), Index: input.Index()}
}

func (s *state) UtxoById(input common.TransactionInput) (common.Utxo, error) {
	utxo, ok := s.utxos[refOf(input)]
	if !ok {
		return utxo, UnknownInputsError{[]cardano.OutRef{refOf(input)}}
	}
	return utxo, nil
}

func (s *state) SlotToTime(slot uint64) (time.Time, error) {
	if horizon := s.env.Timeline.Horizon(s.env.Slot); slot >= horizon {
		return time.Time{}, fmt.Errorf("slot %d is past the forecast horizon, %d", slot, horizon)
	}
	return s.env.Timeline.Time(slot), nil
}

func (s *state) TimeToSlot(moment time.Time) (uint64, error) { return s.env.Timeline.Slot(moment), nil }

func (s *state) EpochForSlot(slot uint64) (uint64, error) { return s.env.Timeline.Epoch(slot), nil }

func (*state) NetworkId() uint { return cardano.NetworkID }

// The rules read cost models from the parameters instead.
func (*state) CostModels() map[common.PlutusLanguage]common.CostModel { return nil }

// noAccounts is a ledger with no stake accounts, pools, delegates or proposals.
type noAccounts struct{}

var errNoRewards = errors.New("rewards are not kept")

func (noAccounts) StakeRegistration([]byte) ([]common.StakeRegistrationCertificate, error) {
	return nil, nil
}

func (noAccounts) PoolCurrentState(common.PoolKeyHash) (*common.PoolRegistrationCertificate, *uint64, error) {
	return nil, nil, nil
}

func (noAccounts) IsVrfKeyInUse(common.Blake2b256) (bool, common.PoolKeyHash, error) {
	return false, common.PoolKeyHash{}, nil
}

func (noAccounts) CalculateRewards(common.AdaPots, common.RewardSnapshot, common.RewardParameters) (*common.RewardCalculationResult, error) {
	return nil, errNoRewards
}

func (noAccounts) GetRewardSnapshot(uint64) (common.RewardSnapshot, error) {
	return common.RewardSnapshot{}, errNoRewards
}

func (noAccounts) IsStakeCredentialRegistered(common.Credential) bool      { return false }
func (noAccounts) IsPoolRegistered(common.PoolKeyHash) bool                { return false }
func (noAccounts) GetAdaPots() common.AdaPots                              { return common.AdaPots{} }
func (noAccounts) UpdateAdaPots(common.AdaPots) error                      { return errNoRewards }
func (noAccounts) IsRewardAccountRegistered(common.Credential) bool        { return false }
func (noAccounts) RewardAccountBalance(common.Credential) (*uint64, error) { return nil, nil }
func (noAccounts) CommitteeMembers() ([]common.CommitteeMember, error)     { return nil, nil }
func (noAccounts) DRepRegistrations() ([]common.DRepRegistration, error)   { return nil, nil }
func (noAccounts) Constitution() (*common.Constitution, error)             { return nil, nil }
func (noAccounts) TreasuryValue() (uint64, error)                          { return 0, nil }
func (noAccounts) GovActionExists(common.GovActionId) bool                 { return false }

func (noAccounts) CommitteeMember(common.Blake2b224) (*common.CommitteeMember, error) {
	return nil, nil
}

func (noAccounts) DRepRegistration(common.Credential) (*common.DRepRegistration, error) {
	return nil, nil
}

func (noAccounts) GovActionById(common.GovActionId) (*common.GovActionState, error) {
	return nil, nil
}
