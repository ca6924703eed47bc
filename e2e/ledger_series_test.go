package e2e

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// The property over several signatures: in whatever order they are submitted, the ledger
// takes no more from the wallet and its shared wallet than the budget rose by. They compete
// for inputs, fail, continue records and settle escrows, which is where a charge is lowered.
// The signer's own tests move the clock.

var seriesCount = flag.Int("ledger.series", 40, "how many series of transactions to try")

func TestLedgerTakesNoMoreThanASeriesWasCharged(t *testing.T) {
	trial, seen := newLedgerTrial(t), map[string]int{}
	for seed := range *seriesCount {
		choices := slices.Concat(seededDice(-3*seed-1), seededDice(-3*seed-2), seededDice(-3*seed-3))
		newSeries(t, trial, &choices, seen).run()
	}
	t.Log(seen)
	for _, kind := range []string{"rival", "credit", "settlement", "shared-0", "delegate-0", "decoy held", string(collateralForfeited)} {
		assert.Greater(t, seen[kind], *seriesCount/30, "too few cases of %q to show anything", kind)
	}
}

type series struct {
	*dice
	t      *testing.T
	trial  ledgerTrial
	signer harness.Signer
	// seen counts the kinds of case that came up.
	seen map[string]int

	wallet, supplier cardano.Address
	key, delegate    cardano.Hash28
	// The decoy names the shared key too, but a stranger can spend from it alone.
	pot, decoy cardano.Script

	funded, coins, potCoins, adverts []cardano.UTxO
	signed                           []signedCase
}

type signedCase struct {
	body, witnesses []byte
	signatures      []tx.Witness
	kinds           []string
}

func newSeries(t *testing.T, trial ledgerTrial, choices *dice, seen map[string]int) *series {
	s := &series{dice: choices, t: t, trial: trial, signer: trial.signers[1], seen: seen}
	hashOf := func(name string) cardano.Hash28 {
		return cardano.Must[cardano.Hash28](s.signer.OK("vector_signer_get_public_key", harness.Args{"key": name}).Get("keyHash").String())
	}
	s.wallet, s.key, s.delegate = cardano.Must[cardano.Address](s.signer.Address), hashOf("wallet"), hashOf("delegate-0")
	s.supplier = cardano.EnterpriseAddress(cardano.Sum28(*choices))
	s.pot, s.decoy = cardano.Multisig(1, hashOf("shared-0")).Script(), cardano.Multisig(1, hashOf("shared-0"), cardano.Hash28{2}).Script()
	for range 3 {
		s.coins = append(s.coins, s.fund(coinAt(s.wallet, 300*amount.PerAP3X)))
	}
	s.potCoins = []cardano.UTxO{s.fund(coinAt(cardano.ScriptAddress(s.pot.Hash()), 200_000*amount.PerAP3X))}
	return s
}

func coinAt(address cardano.Address, coin amount.Lovelace) cardano.Output {
	return cardano.Output{Address: address, Value: cardano.Value{Coin: coin}}
}

func (s *series) fund(output cardano.Output) cardano.UTxO {
	s.funded = append(s.funded, s.trial.devnet.Create(output)...)
	return s.funded[len(s.funded)-1]
}

func (s *series) run() {
	before := committedBy(s.signer)
	for range 6 {
		s.sign()
	}
	charged := committedBy(s.signer) - before

	var hashes []cardano.Hash32
	for _, c := range s.signed {
		hashes = append(hashes, cardano.Sum32(c.body))
	}
	// A second pass takes those that came before their parents.
	for range 2 {
		start := s.roll(256)
		for i := range s.signed {
			c := s.signed[(start+i)%len(s.signed)]
			if outcome := s.trial.submit(s.t, c.body, c.witnesses, c.signatures...); outcome != notAccepted {
				for _, kind := range append(c.kinds, string(outcome)) {
					s.seen[kind]++
				}
			}
		}
	}
	own := append(s.wallet.Wallet(), cardano.ScriptAddress(s.pot.Hash()))
	require.LessOrEqual(s.t, s.trial.loss(s.t, own, s.funded, hashes...).Coin.Int64(), charged)
}

// sign writes one more transaction, and keeps it if every key that it needs signs.
func (s *series) sign() {
	w := scheme{dice: s.dice, wallet: s.wallet, key: s.key, body: map[uint64][]byte{}, witnesses: map[uint64][]byte{}}
	keys, change := []string{"wallet"}, s.wallet
	outputs := []cardano.Output{coinAt(s.supplier, amount.Lovelace(2+s.roll(12))*amount.PerAP3X)}
	market := network.Devnet.Deployment.Market
	advert := coinAt(market.Advert.Address(), amount.Lovelace(5+s.roll(40))*amount.PerAP3X)
	advert.Datum = records.Encode(records.Advert{Supplier: s.key})

	w.spend(rollFrom(s.dice, s.coins...))
	if second := rollFrom(s.dice, s.coins...); s.oneIn(3) && second.Ref != w.inputs[0].Ref {
		w.spend(second)
	}
	switch s.roll(9) {
	case 0, 1, 2: // an advert, which spends an earlier one if there is one
		outputs = append(outputs[:s.roll(2)], slices.Repeat([]cardano.Output{advert}, 1+s.roll(2))...)
		if len(s.adverts) > 0 {
			w.body[14], w.body[18] = w.set(wire.Bytes(nil, s.key[:])), w.refs([]cardano.UTxO{{Ref: market.Advert.Reference}})
			s.unlock(&w, rollFrom(s.dice, s.adverts...))
		}
	case 3: // an escrow
		supplier, _ := s.supplier.PaymentKey()
		outputs = []cardano.Output{coinAt(market.Escrow.Address(), 12*amount.PerAP3X)}
		outputs[0].Datum = records.Encode(records.Escrow{Buyer: s.key, Supplier: supplier, Payment: 11 * amount.PerAP3X, DeliverBy: records.At(time.Now().Add(time.Hour))})
	case 4, 5, 6: // what looks like its settlement, but pays the supplier from the wallet
		script := rollFrom(s.dice, plutusOutcomes...)
		w.witnesses[7] = script.AppendCBOR(wire.Array(nil, 1))
		w.body[8], w.body[3] = wire.Uint(nil, 0), wire.Uint(nil, uint64(time.Since(network.Devnet.SystemStart).Seconds())+3000)
		s.unlock(&w, s.fund(lockedBy(script)))
	case 7: // the shared wallet, alone or with the wallet's coin
		if keys = append(keys, "shared-0"); s.oneIn(2) {
			keys, w.inputs, w.spare = keys[1:], nil, 0
		}
		w.spend(rollFrom(s.dice, s.potCoins...))
		w.witnesses[1], change = s.pot.AppendCBOR(wire.Array(nil, 1)), cardano.ScriptAddress(s.pot.Hash())
		if len(keys) == 2 {
			outputs = append(outputs, coinAt(change, w.inputs[len(w.inputs)-1].Value.Coin-150_000*amount.PerAP3X))
			change = s.wallet
		} else if s.seen["shared-0"] > 0 && s.oneIn(2) { // the key is tied to its wallet by now
			change = cardano.ScriptAddress(s.decoy.Hash())
		}
	case 8: // a delegate's key, which is charged nothing and so must not open the wallet
		keys, w.body[14] = rollFrom(s.dice, []string{"delegate-0"}, []string{"wallet", "delegate-0"}), w.set(wire.Bytes(nil, s.delegate[:]))
	}
	w.body[0], w.body[2] = w.refs(w.inputs), w.take(amount.PerAP3X)
	var encoded [][]byte
	for _, output := range outputs {
		w.spare, encoded = w.spare-output.Value.Coin, append(encoded, output.AppendCBOR(nil))
	}
	w.body[1] = w.list(append(encoded, coinAt(change, w.spare).AppendCBOR(nil))...)
	c := signedCase{body: w.record(w.body), witnesses: w.record(w.witnesses)}
	if !s.collect(&c, keys, change) {
		return
	}
	for i, output := range outputs {
		if output.Address == advert.Address {
			s.adverts = append(s.adverts, cardano.UTxO{Ref: cardano.OutRef{TxHash: cardano.Sum32(c.body), Index: uint32(i)}, Output: output})
		}
	}
	s.signed = append(s.signed, c)
}

// unlock spends a script's output, with collateral of its own so that each failure costs something.
func (s *series) unlock(w *scheme, locked cardano.UTxO) {
	const total = 2 * amount.PerAP3X
	w.spend(locked)
	w.redeem(locked, cardano.Must[cardano.Hex]("d87a80"), s.trial.languageViews)
	w.body[13], w.body[17] = w.refs([]cardano.UTxO{s.fund(coinAt(s.wallet, total))}), w.number(total)
}

// collect asks each key to sign, and notes in what way the charge was lowered.
func (s *series) collect(c *signedCase, keys []string, change cardano.Address) bool {
	shown := c.witnesses
	if change == cardano.ScriptAddress(s.decoy.Hash()) {
		shown = s.decoy.AppendCBOR([]byte{0xa1, 1, 0x81})
	}
	whole := cardano.Hex(slices.Concat([]byte{0x84}, c.body, shown, []byte{wire.True, wire.Null}))
	for _, key := range keys {
		args := harness.Args{"txCbor": whole, "key": key}
		// Only to ask first keeps holds from piling up.
		review := s.signer.OK("vector_signer_decode_transaction", args)
		if review.Get("verdict").Str != "sign" {
			if strings.Contains(review.Text, "No output returns") {
				s.seen["decoy held"]++
			}
			return false
		}
		before := s.signer.OK("vector_signer_get_spend_limits", nil)
		signed := s.signer.OK("vector_signer_sign", args)
		after := s.signer.OK("vector_signer_get_spend_limits", nil)
		rise := func(field string) int64 { return after.Get(field).Int() - before.Get(field).Int() }
		c.signatures, c.kinds = append(c.signatures, cardano.Must[tx.Witness](signed.Get("witness").Str)), append(c.kinds, key)
		switch {
		case len(review.Get("outputs.#.creditLovelace").Array()) > 0:
			c.kinds = append(c.kinds, "credit")
		case rise("reservedLovelace") < 0:
			c.kinds = append(c.kinds, "settlement")
		case rise("committedLovelace") < signed.Get("outflowLovelace").Int():
			c.kinds = append(c.kinds, "rival")
		}
	}
	return true
}
