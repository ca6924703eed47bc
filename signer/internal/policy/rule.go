package policy

import (
	"fmt"
	"slices"
	"strings"
)

// Verdict is the answer to a request for a signature.
type Verdict string

// The verdicts, from the mildest.
const (
	Sign   Verdict = "sign"
	Hold   Verdict = "hold"
	Refuse Verdict = "refuse"
)

// Rule is the stable name of a reason not to sign.
type Rule string

// Rules that refuse. No policy and no approval lifts one.
const (
	Malformed       Rule = "malformed"
	HashMismatch    Rule = "hash_mismatch"
	InvalidFlag     Rule = "invalid_flag"
	WrongNetwork    Rule = "wrong_network"
	AuxDataMismatch Rule = "aux_data_mismatch"
	Overflow        Rule = "overflow"
	Oversize        Rule = "oversize"
	Paused          Rule = "paused"
	Denied          Rule = "denied"
	TooManyHolds    Rule = "too_many_holds"

	UnlistedStatement Rule = "unlisted_statement"
)

// Rules that hold for the owner.
const (
	PerTxLimit        Rule = "per_transaction_limit"
	DailyLimit        Rule = "daily_limit"
	MonthlyLimit      Rule = "monthly_limit"
	Threshold         Rule = "hold_above"
	TokenTransfer     Rule = "token_transfer"
	TokenPerTxLimit   Rule = "token_per_transaction_limit"
	TokenDailyLimit   Rule = "token_daily_limit"
	UnlistedPayee     Rule = "unlisted_payee"
	PayeePerTxLimit   Rule = "payee_per_transaction_limit"
	PayeeDailyLimit   Rule = "payee_daily_limit"
	PayeeMonthlyLimit Rule = "payee_monthly_limit"
	Ended             Rule = "policy_ended"
	TooManyEscrows    Rule = "too_many_escrows"
	Lifetime          Rule = "lifetime"
	Mint              Rule = "mint"
	Burn              Rule = "burn"
	Demoted           Rule = "demoted"

	UnstatedDeposit     Rule = "unstated_deposit"
	UnboundedCollateral Rule = "unbounded_collateral"
	ForeignCollateral   Rule = "foreign_collateral_return"

	IdentityControl Rule = "identity_control"
	IdentityFinal   Rule = "identity_final"
	IdentityUnknown Rule = "identity_unknown"
	Delegation      Rule = "delegation"
	Vault           Rule = "vault"
	CoSignature     Rule = "co_signature"

	IdentitySuspension  Rule = "identity_suspension"
	Attestation         Rule = "attestation"
	ModuleStake         Rule = "module_stake"
	EscrowClaim         Rule = "escrow_claim"
	NewSharedWallet     Rule = "new_shared_wallet"
	OwnMint             Rule = "own_mint" // only in the allow list: it lifts Mint and Burn under the wallet's own policies
	AgentTransfer       Rule = "agent_transfer"
	AgentDeregistration Rule = "agent_deregistration"
	ForeignRecord       Rule = "foreign_record"
	Certificate         Rule = "certificate"
	Withdrawal          Rule = "withdrawal"
	Vote                Rule = "vote"
	Proposal            Rule = "proposal"
	Donation            Rule = "donation"
)

var (
	refusing = []Rule{
		Malformed, HashMismatch, InvalidFlag, WrongNetwork, AuxDataMismatch, Overflow, Oversize,
		Paused, Denied, TooManyHolds, UnlistedStatement,
	}
	// allowable are the only rules that a policy's allow list can lift.
	allowable = []Rule{
		AgentTransfer, AgentDeregistration, ForeignRecord, Certificate, Withdrawal, Vote, Proposal, Donation,
		IdentitySuspension, Attestation, ModuleStake, EscrowClaim, NewSharedWallet, OwnMint,
	}
)

// Finding is one rule that a transaction meets, with the figures.
type Finding struct {
	Rule    Rule   `json:"rule"`
	Message string `json:"message"`
}

// Findings are all the reasons not to sign one transaction.
type Findings []Finding

// maxPerRule keeps results and the log small, however many outputs meet a rule.
const maxPerRule = 5

// Add reports a finding.
func (f *Findings) Add(rule Rule, format string, args ...any) {
	count := 0
	for _, finding := range *f {
		if finding.Rule == rule {
			count++
		}
	}
	if count < maxPerRule {
		*f = append(*f, Finding{rule, fmt.Sprintf(format, args...)})
	} else if count == maxPerRule {
		*f = append(*f, Finding{rule, "There are more of this kind; the decoded transaction shows them all."})
	}
}

// Verdict gives the gravest of the findings.
func (f Findings) Verdict() Verdict {
	switch {
	case slices.ContainsFunc(f, func(finding Finding) bool { return slices.Contains(refusing, finding.Rule) }):
		return Refuse
	case len(f) > 0:
		return Hold
	default:
		return Sign
	}
}

// Rules lists each rule once.
func (f Findings) Rules() (rules []Rule) {
	for _, finding := range f {
		if !slices.Contains(rules, finding.Rule) {
			rules = append(rules, finding.Rule)
		}
	}
	return rules
}

// String gives one line for each finding.
func (f Findings) String() (text string) {
	for _, finding := range f {
		text += fmt.Sprintf("- [%s] %s\n", finding.Rule, finding.Message)
	}
	return text
}

// JoinRules lists rules in a sentence.
func JoinRules(rules []Rule) string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = string(rule)
	}
	return strings.Join(names, ", ")
}
