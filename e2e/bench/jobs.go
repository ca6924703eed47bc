package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	payees = 300
	// payeesPerBuild fit in one transaction.
	payeesPerBuild = 150
)

// cost is what a model spends on a job: calls, and characters.
type cost struct{ calls, typed, read int }

// conversation counts a model's calls.
type conversation struct {
	*side
	cost
}

// ask makes a call with the job's own data and more. Only the JSON of that more counts as typed.
func (c *conversation) ask(server *harness.Client, tool string, data, more harness.Args, want string) harness.Result {
	result := c.must(server, tool, with(harness.Args{}, data, more), want)
	c.calls++
	if len(more) > 0 {
		c.typed += len(encoded(c.t, more))
	}
	c.read += shown(result)
	return result
}

// shown is the longer of a result's text and its structured content, since clients show either.
func shown(result harness.Result) int {
	return max(utf8.RuneCountInString(result.Text), utf8.RuneCount(result.Structured))
}

// fourCalls builds, signs, submits and awaits. The model already knows its address.
func (c *conversation) fourCalls(tool string, data harness.Args) {
	unsigned := c.ask(c.builder, tool, data, harness.Args{"changeAddress": c.spender}, built)
	signature := c.ask(c.signer, signTool, nil, c.toSigner(unsigned), signed)
	receipt := c.ask(c.builder, submitTool, nil, c.toBuilder(signature), submitted)
	c.ask(c.builder, "vector_await_transaction", nil, harness.Args{"txHash": hashPattern.FindString(receipt.Text)}, "# Transaction Confirmed")
}

// twoCalls builds and executes.
func (c *conversation) twoCalls(tool string, data harness.Args) {
	txHash := c.ask(c.courier.Client, tool, data, nil, "").Get("txHash").Str
	c.ask(c.courier.Client, executeTool, nil, harness.Args{"txHash": txHash}, confirmed)
}

// wholeJob has each side do a job in its own way. The other may have none.
func (b *bench) wholeJob(name string, most cost, ways ...func(*conversation)) {
	if !b.wants(jobs, name) {
		return
	}
	var costs [2]cost
	for i, s := range b.sides[:min(len(b.sides), len(ways))] {
		c := &conversation{side: s}
		ways[i](c)
		costs[i] = c.cost
	}
	line := []string{name}
	for _, c := range costs {
		line = append(line, figure(float64(c.calls), ""), figure(float64(c.typed), ""), figure(float64(c.read), ""))
	}
	b.report.jobs = append(b.report.jobs, append(line, fmt.Sprintf("%d, %d, %d", most.calls, most.typed, most.read),
		verdict(costs[0].calls <= most.calls && costs[0].typed <= most.typed && costs[0].read <= most.read)))
}

var anyBuild = cost{2, 100, 2000}

func (b *bench) wholeJobs() {
	b.wholeJob("Pay", cost{1, 100, 600}, func(c *conversation) {
		c.ask(c.courier.Client, courierPayTool, harness.Args{"to": shop, "amount": 5}, harness.Args{"idempotencyKey": "invoice-1042"}, confirmed)
	}, func(c *conversation) {
		c.fourCalls(payTool, harness.Args{"recipientAddress": shop, "amount": 5})
	})
	b.wholeJob("Pay 300 addresses from a file", cost{1, 200, 2000}, func(c *conversation) {
		c.ask(c.courier.Client, courierPayTool, nil, harness.Args{"file": b.payoutFile(), "idempotencyKey": "payroll-2027-01"}, confirmed)
	}, func(c *conversation) {
		for outputs := range slices.Chunk(payouts(), payeesPerBuild) {
			c.fourCalls("vector_build_transaction", harness.Args{"outputs": outputs})
		}
	})
	b.wholeJob("Register in the first registry", anyBuild,
		func(c *conversation) { c.twoCalls(registerTool, profile()) },
		func(c *conversation) { c.fourCalls(registerTool, profile()) })
}

// payouts give 2 AP3X to each of the payees.
func payouts() (outputs []harness.Args) {
	for n := range payees {
		outputs = append(outputs, harness.Args{"address": cardano.BaseAddress(cardano.Sum28(fmt.Append(nil, n)), tokenPolicy), "lovelace": 2_000_000})
	}
	return outputs
}

func (b *bench) payoutFile() string {
	rows := []string{"address,amount"}
	for _, output := range payouts() {
		rows = append(rows, fmt.Sprint(output["address"], ",2"))
	}
	path := filepath.Join(b.agent.Home, "payouts.csv")
	harness.Check(b.t, os.WriteFile(path, []byte(strings.Join(rows, "\n")), 0o600))
	return path
}

func encoded[T any](t harness.T, value T) string {
	text, err := json.Marshal(value)
	harness.Check(t, err)
	return string(text)
}
