package improvement

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

type typeParams struct {
	Parameter string          `json:"paramName,omitzero"`
	Current   *int64          `json:"currentValue,omitzero"`
	Proposed  *int64          `json:"proposedValue,omitzero"`
	Amount    amount.Lovelace `json:"amount,omitzero" doc:"Lovelace"`
	Recipient string          `json:"recipientDescription,omitzero"`
	Upgrade   cardano.Hex     `json:"upgradeHash,omitzero"`
	Game      int64           `json:"gameId,omitzero"`
}

// subject takes the fields that belong to the type. checkTerms judges their values.
func (p typeParams) subject(typeName string) (records.Subject, error) {
	s := records.Subject{Type: records.ProposalType(slices.Index(records.ProposalTypes[:], typeName))}
	switch s.Type {
	case records.ParameterChange:
		if p.Parameter == "" || p.Current == nil || p.Proposed == nil {
			return s, fault.Invalid("typeParams", "a ParameterChange needs paramName, currentValue and proposedValue.")
		}
		s.Parameter, s.Current, s.Proposed = strings.ToUpper(p.Parameter), *p.Current, *p.Proposed
	case records.TreasurySpend:
		if p.Recipient == "" {
			return s, fault.Invalid("typeParams", "a TreasurySpend needs amount, in lovelace, and recipientDescription.")
		}
		s.Amount, s.Recipient = int64(min(p.Amount, math.MaxInt64)), p.Recipient
		return s, checkText("typeParams.recipientDescription", p.Recipient, true)
	case records.ProtocolUpgrade:
		s.Upgrade = string(p.Upgrade)
	case records.GameActivation:
		s.Game = p.Game
	case records.GeneralSuggestion:
	}
	return s, nil
}

// hasStrays reports whether fields of another type than this one are given.
func (p typeParams) hasStrays(own records.ProposalType) bool {
	return own != records.ParameterChange && (p.Parameter != "" || p.Current != nil || p.Proposed != nil) ||
		own != records.TreasurySpend && (p.Amount != 0 || p.Recipient != "") ||
		own != records.ProtocolUpgrade && len(p.Upgrade) > 0 ||
		own != records.GameActivation && p.Game != 0
}

// checkTerms states the validator's rules for a new proposal in words that can be acted on.
func checkTerms(p records.Proposal, params records.Params) error {
	if err := checkSubject(p.Subject, params); err != nil {
		return err
	}
	if !p.Emergency {
		if p.ReviewWindow < params.MinReviewWindow || p.ReviewWindow > params.MaxReviewWindow {
			return fault.New(CodeModuleRule, "the review window is %s, and must be from %s to %s.", spell(p.ReviewWindow), spell(params.MinReviewWindow), spell(params.MaxReviewWindow))
		}
		return checkStake(p.Stake, params.MinProposalStake, "a proposal")
	}
	switch {
	case p.Subject.Type != records.ParameterChange && p.Subject.Type != records.ProtocolUpgrade:
		return fault.New(CodeModuleRule, "only a ParameterChange or a ProtocolUpgrade can have priority Emergency, not a %s.", p.Subject.Type)
	case p.ReviewWindow != params.EmergencyWindow:
		return fault.New(CodeModuleRule, "the review window is %s, and an emergency's must be %s.", spell(p.ReviewWindow), spell(params.EmergencyWindow))
	}
	return checkStake(p.Stake, emergencyStake(params), "an emergency proposal")
}

func checkSubject(s records.Subject, params records.Params) error {
	switch {
	case s.Type == records.ParameterChange && !slices.Contains(records.ChangeableParameters, s.Parameter):
		return fault.Invalid("typeParams.paramName", "must be one of %s.", strings.Join(records.ChangeableParameters, ", "))
	case s.Type == records.TreasurySpend && (s.Amount < 1 || amount.Lovelace(s.Amount) > params.MaxTreasuryRequest):
		return fault.Invalid("typeParams.amount", "must be from 1 to %d lovelace (%s).", params.MaxTreasuryRequest, params.MaxTreasuryRequest)
	case s.Type == records.ProtocolUpgrade && len(s.Upgrade) != len(cardano.Hash32{}):
		return fault.Invalid("typeParams.upgradeHash", "a ProtocolUpgrade needs one of 64 hex digits.")
	case s.Type == records.GameActivation && s.Game < 1:
		return fault.Invalid("typeParams.gameId", "a GameActivation needs one of at least 1.")
	}
	return nil
}

// checkCurrentValue refuses a change of one of the module's own parameters that misstates
// its value. The second generation lets anyone close such a proposal as stale.
func checkCurrentValue(s records.Subject, p records.Params) error {
	value, isOwn := map[string]int64{
		"MIN_PROPOSAL_STAKE": int64(p.MinProposalStake), "MIN_CRITIQUE_STAKE": int64(p.MinCritiqueStake), "MIN_GOVERNANCE_ENDORSEMENT": int64(p.MinEndorsement),
		"MIN_REVIEW_WINDOW": p.MinReviewWindow, "MAX_REVIEW_WINDOW": p.MaxReviewWindow, "MAX_AMENDMENTS": p.MaxAmendments,
		"MAX_ACTIVE_PROPOSALS": p.MaxActiveProposals, "COOLDOWN_BETWEEN_PROPOSALS": p.Cooldown,
		"PROPOSER_REWARD_SHARE": p.ProposerShare, "CRITIC_REWARD_SHARE": p.CriticShare, "PROTOCOL_FEE_RATE": p.ProtocolFee,
		"MIN_ADOPTION_REWARD": int64(p.MinReward), "MAX_ADOPTION_REWARD": int64(p.MaxReward), "MAX_INCORPORATED_CRITIQUES": p.MaxIncorporated,
		"MAX_TREASURY_REQUEST": int64(p.MaxTreasuryRequest), "EMERGENCY_STAKE_MULTIPLIER": p.EmergencyMultiplier, "EMERGENCY_REVIEW_WINDOW": p.EmergencyWindow,
	}[s.Parameter]
	if isOwn && value != s.Current {
		return fault.Invalid("typeParams.currentValue", "%s is now %d, and anyone could close a proposal that says otherwise. Amounts are in lovelace, and times in milliseconds.", s.Parameter, value)
	}
	return nil
}

func emergencyStake(params records.Params) amount.Lovelace {
	least := new(big.Int).SetUint64(uint64(params.MinProposalStake))
	least.Mul(least, big.NewInt(max(params.EmergencyMultiplier, 0))).Div(least, big.NewInt(1000))
	if !least.IsUint64() {
		return math.MaxUint64
	}
	return amount.Lovelace(least.Uint64())
}

// reviewWindow is a week, or the nearest that the parameters allow.
func reviewWindow(params records.Params, emergency bool) int64 {
	if emergency {
		return params.EmergencyWindow
	}
	return min(max((7*day).Milliseconds(), params.MinReviewWindow), params.MaxReviewWindow)
}

// describe says what a proposal asks for, with any stranger's text quoted.
func describe(s records.Subject) string {
	const shown = 120
	switch s.Type {
	case records.ParameterChange:
		return fmt.Sprintf("change %s from %d to %d", untrusted.Quote(s.Parameter, shown), s.Current, s.Proposed)
	case records.TreasurySpend:
		return fmt.Sprintf("pay %s to %s", amount.FormatBig(big.NewInt(s.Amount)), untrusted.Quote(s.Recipient, shown))
	case records.ProtocolUpgrade:
		return fmt.Sprintf("upgrade %.32x", s.Upgrade)
	case records.GameActivation:
		return fmt.Sprintf("activate game %d", s.Game)
	default:
		return ""
	}
}

const priorityEmergency = "Emergency"

func priorityOf(p records.Proposal) string {
	if p.Emergency {
		return priorityEmergency
	}
	return "Standard"
}
