package courier

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// keptBuild outlasts any build's validity.
const keptBuild = 24 * time.Hour

// executedPrefix starts the key of a step of vector_execute. The transaction's hash follows.
const executedPrefix = "execute/"

// followUps gives, for a build that is only the first half of something, the one tool
// that its result may name as the second.
var followUps = map[string]string{
	"vector_build_self_improvement_proposal_lock": "vector_build_self_improvement_proposal_spend",
	"vector_build_self_improvement_critique":      "vector_build_self_improvement_critique_spend",
	"vector_build_self_improvement_endorse":       "vector_build_self_improvement_endorse_spend",
	"vector_build_self_improvement_withdraw":      "vector_build_self_improvement_withdraw", // of a proposal's lock
}

var hashStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-f]{16,64}$`) })

type executeArguments struct {
	TxHash string   `json:"txHash" doc:"Its first 16 digits are enough"`
	Keys   []string `json:"signerKeys,omitzero" max:"8" doc:"If not just the wallet key"`
	Patience
}

// remember keeps a build for vector_execute, and gives its result without the bytes.
func (c *Courier) remember(ctx context.Context, toolName string, arguments, result jsontext.Value) (journal.Attempt, error) {
	attempt, err := attemptOf(toolName, result)
	if err != nil {
		return attempt, err
	}
	// Otherwise the digits that an agent gives for one build could execute another.
	if earlier, found, err := c.builds.Get(ctx, attempt.Hash.String()); err != nil {
		return attempt, err
	} else if found && earlier.Details != attempt.Hash {
		return attempt, mismatch("its hash starts like that of an earlier build, %s", earlier.Details)
	}
	build := journal.Step{Details: attempt.Hash, Began: time.Now(), Tool: toolName, Arguments: arguments, Attempts: []journal.Attempt{attempt}}
	return attempt, c.builds.Put(ctx, attempt.Hash, build)
}

func (c *Courier) execute(ctx context.Context, in executeArguments) (Answer, error) {
	ctx, deadline, cancel := in.Begin(ctx)
	defer cancel()
	step, err := c.builtStep(ctx, strings.TrimPrefix(strings.ToLower(in.TxHash), "0x"), in.Keys)
	if err != nil {
		return Answer{}, err
	}
	next, follows, err := followUp(step)
	if err != nil {
		return Answer{}, err
	}
	first, err := c.Run(ctx, step, deadline)
	if err != nil {
		return Answer{}, err
	}
	receipt := Receipt{Payments: 1, Steps: []Outcome{first}}
	if !follows || first.Status != Confirmed {
		return receipt.Answer(), nil
	}
	second, err := c.Run(ctx, next, deadline)
	first.Covers = 0 // The job is as far as its second step is.
	if receipt.Steps = []Outcome{first, second}; err != nil {
		return Answer{}, receipt.Explain(err)
	}
	built, err := readAnswer[buildResult](next.Tool, second.Built)
	answer := receipt.Answer()
	answer.Summary = untrusted.Clean(built.Summary, shownSummary)
	return answer, err
}

type buildResult struct {
	Summary string        `json:"summary"`
	Then    *kit.FollowUp `json:"then"`
}

// builtStep finds a build by the start of its hash. One that was executed before is
// found for good.
func (c *Courier) builtStep(ctx context.Context, start string, keys []string) (Step, error) {
	if !hashStart().MatchString(start) {
		return Step{}, fault.Invalid("txHash", "must be the first 16 to 64 hex digits of a build's txHash.")
	}
	wallet, err := c.Wallet(ctx)
	if err != nil {
		return Step{}, err
	}
	found, err := c.steps.Prefixed(ctx, WalletKey(wallet, executedPrefix+start))
	if err == nil && len(found) == 0 {
		found, err = c.unexecuted(ctx, start)
	}
	switch {
	case err != nil:
		return Step{}, err
	case len(found) == 0:
		return Step{}, fault.New(fault.NotFound, "no vector_build_* call of the last day gave a hash that starts so. Check the digits. To finish a payment of vector_pay, repeat that call.")
	case len(found) > 1:
		return Step{}, fault.Invalid("txHash", "%d builds start so. Give more digits.", len(found))
	}
	build := found[0]
	step := Step{
		Key: executedPrefix + build.Details.String(), Details: build.Details, Tool: build.Tool, Arguments: build.Arguments,
		Covers: 1, Keys: keys, Reason: build.Tool, built: &build.Attempts[0],
	}
	// The wallet's signature would be charged to its budget even where nobody needs it.
	needed, err := readAnswer[kit.Signers](build.Tool, step.built.Result)
	own, _ := wallet.PaymentKey()
	if err == nil && len(keys) == 0 && !build.Confirmed && !slices.ContainsFunc(needed.RequiredSigners, func(s ledger.Signer) bool { return s.Key == own }) {
		err = fault.Invalid("signerKeys", `this transaction does not need the wallet's key. Execute it with the wallet that it was built for, or name the signer's key that it needs, as in ["shared-0"].`)
	}
	return step, err
}

func (c *Courier) unexecuted(ctx context.Context, start string) ([]journal.Step, error) {
	build, found, err := c.builds.Get(ctx, start)
	if !found || !strings.HasPrefix(build.Details.String(), start) || time.Since(build.Began) > keptBuild {
		return nil, err
	}
	return []journal.Step{build}, nil
}

// followUp gives the step that the first one's build names as its second half.
func followUp(first Step) (second Step, follows bool, err error) {
	built, err := readAnswer[buildResult](first.Tool, first.built.Result)
	if err != nil || built.Then == nil {
		return second, false, err
	}
	if allowed, listed := followUps[first.Tool]; !listed || allowed != built.Then.Tool {
		return second, false, mismatch("it names a second step that %s does not have", first.Tool)
	}
	second = Step{Key: "then/" + first.Key, Tool: built.Then.Tool, Covers: 1, Keys: first.Keys, Reason: built.Then.Tool}
	second.Arguments, err = json.Marshal(built.Then.Arguments)
	return second, true, err
}
