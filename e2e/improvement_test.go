package e2e

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	moduleBuild   = "vector_build_self_improvement_"
	moduleBrowse  = "vector_self_improvement_browse"
	moduleMetrics = "vector_self_improvement_analyze_metrics"
	secondsPerDay = 24 * 60 * 60
)

// staker is a registered agent whose signer has the default policy. It keeps the
// account of what it should have left.
type staker struct {
	harness.Signer
	t       *testing.T
	builder harness.Builder
	did     string
	left    int64
}

func newStaker(t *testing.T, builder harness.Builder, name string) *staker {
	t.Helper()
	s := &staker{Signer: harness.StartSigner(t), t: t, builder: builder}
	builder.Fund(s.Address, "400")
	registered := builder.Run(s.Signer, "vector_build_register_agent", harness.Args{
		"name": name, "description": "Stakes", "capabilities": []string{"governance"}, "framework": "none", "endpoint": "",
	})
	s.did = regexp.MustCompile(`did:vector:agent:\w+:\w+`).FindString(registered.Text)
	s.left = builder.Balance(s.Address)
	return s
}

func (s *staker) args(args harness.Args) harness.Args {
	args["changeAddress"] = s.Address
	if args["utxoRef"] == nil {
		args["agentDid"] = s.did
	}
	return args
}

func (s *staker) build(step string, args harness.Args) harness.Result {
	s.t.Helper()
	built := s.builder.OK(moduleBuild+step, s.args(args))
	if step != "withdraw" {
		assert.Contains(s.t, built.Text, "a third party's")
		assert.Contains(s.t, built.Get("risk").String(), "at risk")
	}
	return built
}

func (s *staker) send(step string, built harness.Result) string {
	s.t.Helper()
	hash := s.builder.Submit(s.Signer, built)
	s.builder.Await(hash)
	s.left -= built.Get("fee").Int() + built.Get("activityDeposit").Int()
	s.t.Logf("%s: fee %d, kept %d", strings.TrimSpace(step+" "+built.Get("kind").String()), built.Get("fee").Int(), built.Get("activityDeposit").Int())
	return hash
}

func (s *staker) run(step string, args harness.Args) string {
	s.t.Helper()
	return s.send(step, s.build(step, args))
}

func documentHash(text string) string { return cardano.Sum32([]byte(text)).String() }

func suggestion(text string) harness.Args {
	return harness.Args{"proposalType": "GeneralSuggestion", "stakeApex": 25, "proposalHash": documentHash(text), "storageUri": "ipfs://" + text}
}

func (s *staker) propose(text string) string {
	s.t.Helper()
	return s.run("proposal_spend", harness.Args{"lockTxHash": s.run("proposal_lock", suggestion(text))})
}

func (s *staker) criticise(proposal string) string {
	s.t.Helper()
	lock := s.run("critique", harness.Args{
		"proposalTxHash": proposal, "critiqueType": "Opposing", "stakeApex": 5, "critiqueHash": documentHash("no"), "storageUri": "ipfs://no",
	})
	return s.run("critique_spend", harness.Args{"lockTxHash": lock})
}

func (s *staker) withdraw(txHash, kind string) {
	s.t.Helper()
	built := s.build("withdraw", harness.Args{"utxoRef": harness.Args{"txHash": txHash, "outputIndex": 0}})
	assert.Equal(s.t, kind, built.Get("kind").String())
	s.send("withdraw", built)
}

func (s *staker) atStake() (count, lovelace int64) {
	s.t.Helper()
	listed := s.builder.OK(moduleBrowse, harness.Args{"entity": "stakes", "address": s.Address})
	return listed.Get("total").Int(), listed.Get("locked").Int()
}

// settle checks that the wallet has what it had, less fees and what the contracts keep.
func (s *staker) settle() {
	s.t.Helper()
	count, _ := s.atStake()
	assert.Zero(s.t, count)
	assert.Equal(s.t, s.left, s.builder.Balance(s.Address))
}

func passTime(builder harness.Builder, seconds int) {
	builder.OK("vector_devnet_advance", harness.Args{"seconds": seconds})
}

func TestModuleFromProposalToWithdrawal(t *testing.T) {
	t.Parallel()
	builder := harness.StartBuilder(t)
	proposer, critic := newStaker(t, builder, "proposer"), newStaker(t, builder, "critic")

	first := proposer.propose("first")
	retracted, critique := critic.criticise(first), critic.criticise(first)
	critic.withdraw(retracted, "critique")
	endorsement := critic.run("endorse", harness.Args{"proposalTxHash": first, "stakeApex": 10})
	amended := proposer.run("amend", harness.Args{"proposalTxHash": first, "proposalHash": documentHash("better"), "storageUri": "ipfs://better"})

	followed := builder.OK(moduleBrowse, harness.Args{"entity": "critiques", "proposalTxHash": amended})
	assert.Contains(t, followed.Text, "# Critiques (1 found)")
	assert.Equal(t, amended+"#0", followed.Get("items.0.proposalNow").String())

	assert.Equal(t, "cooldown", builder.Refused(moduleBuild+"proposal_lock", proposer.args(suggestion("second"))).Code())
	passTime(builder, secondsPerDay)
	second := proposer.propose("second")
	count, lovelace := proposer.atStake()
	assert.Equal(t, [2]int64{2, 50_000_000}, [2]int64{count, lovelace})

	proposer.withdraw(amended, "proposal")
	proposer.withdraw(second, "proposal")
	critic.withdraw(critique, "critique")
	critic.withdraw(endorsement, "endorsement")
	proposer.settle()
	critic.settle()
	assert.Contains(t, builder.OK(moduleMetrics, harness.Args{"focus": "adoption"}).Text, "**Closed:** Withdrawn 2")
}

func TestModuleEmergencyWaitsForTheOwnerAndExpires(t *testing.T) {
	t.Parallel()
	builder := harness.StartBuilder(t)
	s := newStaker(t, builder, "alarm")
	emergency := suggestion("now")
	maps.Copy(emergency, harness.Args{
		"proposalType": "ParameterChange", "priority": "Emergency", "stakeApex": 125,
		"typeParams": harness.Args{"paramName": "JURY_SIZE", "currentValue": 5, "proposedValue": 7},
	})
	lock := s.build("proposal_lock", emergency)
	s.Approve(lock)
	proposal := s.run("proposal_spend", harness.Args{"lockTxHash": s.send("proposal_lock", lock)})
	assert.Contains(t, builder.OK(moduleBrowse, harness.Args{"entity": "proposals", "state": "Open"}).Text, "**Review Window:** 12 hours")

	passTime(builder, secondsPerDay/2+1)
	assert.EqualValues(t, 1, builder.OK(moduleBrowse, harness.Args{"entity": "proposals", "state": "Expired"}).Get("total").Int())
	s.withdraw(proposal, "expired proposal")
	s.settle()
}

func TestModuleLockIsRecovered(t *testing.T) {
	t.Parallel()
	builder := harness.StartBuilder(t)
	s := newStaker(t, builder, "hesitant")
	lock := s.run("proposal_lock", suggestion("maybe"))
	listed := builder.OK(moduleBrowse, harness.Args{"entity": "proposals"})
	assert.Equal(t, [2]int64{0, 1}, [2]int64{listed.Get("total").Int(), listed.Get("unsubmittedLocks").Int()})
	s.withdraw(lock, "unsubmitted lock")
	s.settle()

	// The coin comes back with a datum on it, and must still be spendable.
	builder.Run(s.Signer, "vector_build_consolidate", harness.Args{})
	assert.EqualValues(t, 1, builder.OK("vector_get_utxos", harness.Args{"address": s.Address}).Get("total").Int())
}

func TestModuleSettingsAreChecked(t *testing.T) {
	t.Parallel()
	env := []string{"VECTOR_NETWORK=devnet", "PORT=0", "GOV_PROPOSAL_SPEND_HASH=f815", "GOV_ORACLE_UTXO=7", "FILEBASE_SECRET_KEY=hush", "FILEBASE_ENDPOINT=s3"}
	output, err := harness.Command(t.TempDir(), env, harness.Binary(t, "vector-builder")).CombinedOutput()
	require.Error(t, err)
	for _, name := range []string{"GOV_PROPOSAL_SPEND_HASH:", "GOV_ORACLE_UTXO:", "FILEBASE_ACCESS_KEY:", "FILEBASE_BUCKET:", "FILEBASE_ENDPOINT:"} {
		assert.Contains(t, string(output), name)
	}
	assert.NotContains(t, string(output), "hush")

	treasury := cardano.ScriptAddress(cardano.Sum28([]byte("treasury"))).String()
	builder := harness.StartBuilder(t, "GOV_TREASURY_ADDRESS="+treasury)
	builder.Fund(treasury, "3000")
	text := builder.OK(moduleMetrics, harness.Args{"focus": "treasury"}).Text
	assert.Contains(t, text, "**Balance:** 3000.000000 AP3X")
	assert.NotContains(t, text, "WARNING")
}
