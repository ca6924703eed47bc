package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

const passphraseFile = "passphrase"

// ownerOf gives a home a passphrase, and prepares its owner's commands. Its wallet is
// locked when the run ends.
func (b *bench) ownerOf(home string) func(args ...string) *exec.Cmd {
	harness.Check(b.t, os.WriteFile(filepath.Join(home, passphraseFile), []byte(harness.NewMnemonic(b.t)), 0o600))
	command := func(args ...string) *exec.Cmd {
		return harness.Command(home, signerSettings(home), harness.Binary(b.t, "vector-signer"), args...)
	}
	b.t.Cleanup(func() { _ = command("lock").Run() }) // it fails only if there is no service to end
	return command
}

// seal stores a wallet in a home under a passphrase, and unlocks it.
func (b *bench) seal(home, mnemonic string) harness.Signer {
	command := b.ownerOf(home)
	restore := command("init", "--restore", "--passphrase-file", passphraseFile)
	restore.Stdin = strings.NewReader(mnemonic)
	harness.Check(b.t, runCommand(restore))
	b.sealed[home] = true
	signer := harness.Signer{Client: harness.ConnectStdio(b.t, command()), Home: home, Env: signerSettings(home)}
	signer.Address = signer.OK("vector_signer_get_address", nil).Get("address").Str
	return signer
}

// serviceOf gives the process that holds a sealed wallet's key.
func (b *bench) serviceOf(signer harness.Signer) (pid int) {
	status, err := signer.Owner("status", "--json").Output()
	harness.Check(b.t, err)
	return int(gjson.GetBytes(status, "serviceProcess").Int())
}

func (b *bench) ownerCommand(args ...string) *exec.Cmd {
	return b.agent.Beside(harness.Upstreams(b.chain.URL), args...)
}

func (b *bench) newKey() string { return fmt.Sprint("payment-", b.next()) }

// order is a new payment, with any changes.
func (b *bench) order(changes ...harness.Args) harness.Args {
	return with(harness.Args{"to": shop, "amount": 5, "idempotencyKey": b.newKey()}, changes...)
}

// changing calls a courier's tool with new arguments each time. Only the builder's CPU time counts.
func changing(courier harness.Builder, tool, want string, next func() harness.Args) func(*side) *job {
	return func(s *side) *job {
		var args harness.Args
		return &job{
			server: courier.Process,
			before: func() { args = next() },
			run:    func() error { _, err := s.call(courier.Client, tool, args, want); return err },
		}
	}
}

// courierRows spend from the agent's wallet.
func (b *bench) courierRows(tools, commands string) {
	file, repeated := b.payoutFile(), b.order()
	for _, row := range []struct {
		call
		next func() harness.Args
	}{
		{call{tool: courierPayTool}, func() harness.Args { return b.order() }},
		{call{tool: courierPayTool, variant: "of a key that was paid"}, func() harness.Args { return repeated }},
		{call{tool: courierPayTool, variant: "of 300 addresses"}, func() harness.Args { return harness.Args{"file": file, "idempotencyKey": b.newKey()} }},
		{call{tool: executeTool}, func() harness.Args {
			return harness.Args{"txHash": b.courier.OK(payTool, payment(b.agent.Address)).Get("txHash").Str}
		}},
	} {
		b.ourRow(tools, row.name(), changing(b.courier, row.tool, confirmed, row.next))
	}
	for _, line := range []string{"balance", "statement", "pay --yes --key KEY TO 5", "pay --yes --key KEY --file CSV"} {
		b.command(commands, "vector-builder "+line, func(*side) *exec.Cmd {
			return b.ownerCommand(strings.Fields(strings.NewReplacer("KEY", b.newKey(), "TO", shop.String(), "CSV", filepath.Base(file)).Replace(line))...)
		})
	}
}

// sweepRow empties a new wallet each time, on a chain that no other row reads.
func (b *bench) sweepRow(section string, utxos int) {
	chain := harness.StartChain(b.t, "0")
	defer chain.Kill()
	b.command(section, "vector-builder sweep --yes TO", func(*side) *exec.Cmd {
		wallet := harness.StartSigner(b.t, fmt.Sprintf("VECTOR_SIGNER_SPEND_LIMIT_PER_TX=%d", fortune), fmt.Sprintf("VECTOR_SIGNER_SPEND_LIMIT_DAILY=%d", fortune))
		chain.Create(coins(wallet.Address, utxos)...)
		return wallet.Beside(harness.Upstreams(chain.URL), "sweep", "--yes", shop.String())
	})
}

// waitingRows use a chain that makes a block only when told.
func (b *bench) waitingRows() {
	const tries, longChain = 5, 200
	chain := harness.StartChain(b.t, "1h")
	chain.Give(b.agent.Address, fortune)
	gauge := startTripGauge(b.t, chain.URL)
	distant, near := b.agent.Courier(harness.Upstreams(gauge.url)), b.agent.Courier(harness.Upstreams(chain.URL))
	unawaited := func() harness.Args { return b.order(harness.Args{"timeoutSeconds": 0}) }

	b.countGoal(goal{name: "Sequential round trips for `vector_pay`, its submission included", atMost: 2}, func(*side) float64 {
		distant.OK(courierPayTool, unawaited())
		chain.Advance(0)
		_, trips := gauge.once(distantDelay, func() { distant.OK(courierPayTool, unawaited()) })
		return float64(trips)
	})
	b.countGoal(goal{name: "Its answer after the confirming block, at 100 ms of latency, at worst", unit: "ms", atMost: 500}, func(s *side) (worst float64) {
		for try := range tries {
			order, forged := unawaited(), make(chan time.Time, 1)
			gauge.once(distantDelay, func() { distant.OK(courierPayTool, order) })
			// Each block comes at another point between two of the builder's questions.
			time.AfterFunc(time.Duration(400+50*try)*time.Millisecond, func() { forged <- time.Now(); chain.Advance(0) })
			delete(order, "timeoutSeconds")
			s.must(distant.Client, courierPayTool, order, confirmed)
			worst = max(worst, milliseconds(time.Since(<-forged)))
		}
		return worst
	})
	b.ourRow(largeTools, fmt.Sprintf("`pay` behind %d pending payments", longChain), func(s *side) *job {
		for range longChain {
			near.OK(courierPayTool, unawaited())
		}
		return changing(near, courierPayTool, "Status: pending", unawaited)(s)
	})
}
