// Package signertest gives the signer's tests their cases, transactions and a
// signer with a fresh log and a clock that they move.
package signertest

import (
	_ "embed"
	"encoding/binary"
	"encoding/json/v2"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/jsonlog"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

//go:embed testdata/signer-cases.json
var casesFile []byte

// Case is a transaction with the default policy's verdict.
type Case struct {
	Name      string           `json:"name"`
	CBOR      string           `json:"txCbor"`
	Expect    string           `json:"expect"`
	Because   string           `json:"refusal"`
	TxHash    string           `json:"txHash"`
	Outflow   *amount.Lovelace `json:"outflowLovelace"`
	Signature cardano.Hex      `json:"witnessSignature"`
	Witnesses int              `json:"vkeyWitnessCount"`
}

// Request offers the whole transaction.
func (c Case) Request() signing.Request {
	return signing.Request{Data: cardano.Must[cardano.Hex](c.CBOR), By: audit.ByAgent}
}

// Suite is the cases, and the wallet from whose side they are judged.
type Suite struct {
	Mnemonic string          `json:"mnemonic"`
	Address  cardano.Address `json:"address"`
	Cases    []Case          `json:"cases"`
}

// Load reads the suite.
var Load = sync.OnceValue(func() (suite Suite) {
	if err := json.Unmarshal(casesFile, &suite); err != nil {
		panic(err)
	}
	return suite
})

// Named gives one case.
func Named(name string) Case {
	cases := Load().Cases
	return cases[slices.IndexFunc(cases, func(c Case) bool { return c.Name == name })]
}

// Key gives an account of the suite's mnemonic.
func Key(index uint32) *keys.Key {
	account, err := keys.DeriveAccount(Load().Mnemonic, index)
	if err != nil {
		panic(err)
	}
	return account.Key("test")
}

var firstKey = sync.OnceValue(func() *keys.Key { return Key(0) })

// Stranger is an address outside the wallet.
var Stranger = cardano.EnterpriseAddress(cardano.Sum28([]byte("stranger")))

// Fixture is a signer with its files in one directory.
type Fixture struct {
	*signing.Signer
	Owner Owner
	// Now is what the signer's clock says.
	Now time.Time

	t      require.TestingT
	serial uint64
}

// New starts a signer on the log in dir.
func New(t require.TestingT, dir string) *Fixture {
	c := config.Config{PolicyFile: filepath.Join(dir, "policy.toml"), AuditLog: filepath.Join(dir, "audit.db")}
	log := audit.New(c, jsonlog.Records)
	f := &Fixture{t: t, Owner: Owner{signing.Owner{Log: log}}, Now: time.Date(2026, time.March, 1, 23, 0, 0, 0, time.UTC)}
	log.Now = func() time.Time { return f.Now }
	f.Signer = signing.NewSigner(signing.WalletState{Config: c, Policy: policy.NewSource(c), Log: log}, firstKey())
	require.NoError(t, log.Prepare())
	return f
}

// SetPolicy writes the policy file.
func (f *Fixture) SetPolicy(text string) {
	require.NoError(f.t, os.WriteFile(f.Config.PolicyFile, []byte(text), 0o600))
}

// Wait moves the clock.
func (f *Fixture) Wait(d time.Duration) { f.Now = f.Now.Add(d) }

// Payment makes a new body that pays the value to a payee, with no fee.
func (f *Fixture) Payment(to cardano.Address, coin amount.Lovelace, tokens ...cardano.Token) signing.Request {
	return f.Write(Draft{Outputs: []cardano.Output{{Address: to, Value: cardano.NewValue(coin, tokens...)}}})
}

// Pay is a Payment of whole AP3X to the Stranger.
func (f *Fixture) Pay(ap3x amount.Lovelace) signing.Request {
	return f.Payment(Stranger, ap3x*amount.PerAP3X)
}

// Fill logs and charges many signatures of one lovelace, a millisecond apart. Their
// hashes are spread evenly but in order: at random, a batch would free thousands of
// pages, which slows bbolt and which signing one at a time never does.
func (f *Fixture) Fill(count int) {
	const batch = 10_000
	step := math.MaxUint64 / uint64(count+1)
	var hash cardano.Hash32
	cost := effects.Cost{Outflow: 1, Paid: map[cardano.Hash28]amount.Lovelace{effects.PayeeOf(Stranger): 1}}
	for ; count > 0; count -= batch {
		require.NoError(f.t, f.Log.Update(func(t *audit.Tx) error {
			for range min(count, batch) {
				f.Wait(time.Millisecond)
				t.Now, t.Clock = f.Now, f.Now
				binary.BigEndian.PutUint64(hash[:], binary.BigEndian.Uint64(hash[:])+step)
				record := audit.Record{Event: audit.Signed, By: audit.ByAgent, TxHash: hash, Outflow: 1}
				debit, err := t.Debit([]cardano.OutRef{{TxHash: hash}}, cost)
				if err != nil {
					return err
				}
				if err := errors.Join(debit.Charge(), t.Settle(audit.Subject{TxHash: hash, Wallet: f.Address}, audit.Signed), t.Append(record)); err != nil {
					return err
				}
			}
			return nil
		}))
	}
}

// Decide asks for a signature, and requires that a decision is made.
func (f *Fixture) Decide(request signing.Request) signing.Decision {
	decision, err := f.Sign(request)
	require.NoError(f.t, err)
	require.Equal(f.t, decision.Verdict == policy.Sign, decision.Witness != nil)
	return decision
}

// Expect requires a verdict, for exactly these rules.
func (f *Fixture) Expect(request signing.Request, verdict policy.Verdict, rules ...policy.Rule) signing.Decision {
	decision := f.Decide(request)
	require.Equal(f.t, verdict, decision.Verdict, decision.Findings.String())
	require.ElementsMatch(f.t, rules, decision.Findings.Rules())
	return decision
}

// Held gives the owner's view of a transaction that must be waiting.
func (f *Fixture) Held(hash cardano.Hash32) signing.Waiting {
	waiting, err := f.Owner.Waiting()
	require.NoError(f.t, err)
	i := slices.IndexFunc(waiting, func(w signing.Waiting) bool { return w.Effects.Body.Hash == hash })
	require.GreaterOrEqual(f.t, i, 0, "it is not waiting")
	return waiting[i]
}
