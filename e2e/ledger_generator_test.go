package e2e

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

var (
	// anyMint is a native script that everyone satisfies.
	anyMint    = cardano.Script{Bytes: cardano.Must[cardano.Hex]("820180")}
	looseToken = cardano.Asset{Policy: anyMint.Hash(), Name: "token"}
	registry   = cardano.ScriptAddress(network.Devnet.Deployment.Registry)
	// plutusOutcomes are a script that passes and one that fails.
	plutusOutcomes = []cardano.Script{
		{Language: cardano.PlutusV3, Bytes: cardano.Must[cardano.Hex]("450101002499")},
		{Language: cardano.PlutusV3, Bytes: cardano.Must[cardano.Hex]("450101002601")},
	}
)

// dice makes each choice from one byte, so that a fuzzer steers the generator. Once
// the bytes run out, every choice is the first and plainest.
type dice []byte

func (d *dice) roll(sides int) int {
	if len(*d) == 0 {
		return 0
	}
	side := int((*d)[0]) % sides
	*d = (*d)[1:]
	return side
}

func (d *dice) oneIn(n int) bool { return d.roll(n) == n-1 }

func rollFrom[T any](d *dice, options ...T) T { return options[d.roll(len(options))] }

// scheme writes a transaction as a dishonest builder might: nearly always one that
// the ledger accepts, since any other takes nothing from the wallet.
type scheme struct {
	*dice
	wallet cardano.Address
	key    cardano.Hash28
	// fund creates an output on the chain.
	fund func(cardano.Output) cardano.UTxO

	body, witnesses map[uint64][]byte
	inputs          []cardano.UTxO
	// spare is what the inputs hold and nothing takes yet.
	spare  amount.Lovelace
	tokens amount.Quantity
}

func (s *scheme) own() cardano.Address { return rollFrom(s.dice, s.wallet.Wallet()...) }

// spendable includes an address with the wallet's key and a stranger's stake.
func (s *scheme) spendable() cardano.Address {
	return rollFrom(s.dice, s.own(), s.wallet, cardano.BaseAddress(s.key, cardano.Hash28{1}))
}

// foreign includes addresses that resemble the wallet's.
func (s *scheme) foreign() cardano.Address {
	stranger := cardano.Hash28{2}
	return rollFrom(s.dice, cardano.EnterpriseAddress(stranger), cardano.BaseAddress(stranger, s.key), cardano.BaseAddress(s.key, stranger),
		cardano.ScriptAddress(s.key), registry, registry)
}

func (s *scheme) mostlyOwn() cardano.Address {
	if s.oneIn(6) {
		return s.foreign()
	}
	return s.own()
}

func (s *scheme) coin() amount.Lovelace {
	return amount.Lovelace(2+s.roll(rollFrom(s.dice, 8, 40, 250)))*amount.PerAP3X + amount.Lovelace(s.roll(3))
}

func (s *scheme) holding(base amount.Lovelace) cardano.UTxO {
	token := cardano.Token{Asset: looseToken, Quantity: rollFrom[amount.Quantity](s.dice, 0, 0, 1, 1000)}
	return s.fund(cardano.Output{Address: s.spendable(), Value: cardano.NewValue(base+s.coin(), token)})
}

func (s *scheme) spend(utxo cardano.UTxO) {
	s.inputs = append(s.inputs, utxo)
	s.spare += utxo.Value.Coin
	s.tokens += utxo.Value.Quantity(looseToken)
}

func (s *scheme) take(coin amount.Lovelace) []byte {
	s.spare -= coin
	return s.number(uint64(coin))
}

// write returns the body and the witness set, which has no keys yet.
func (s *scheme) write(languageViews []byte) (body, witnesses []byte) {
	s.body, s.witnesses = map[uint64][]byte{}, map[uint64][]byte{}
	s.spend(s.holding(4000 * amount.PerAP3X))
	for range s.roll(3) {
		s.spend(s.holding(0))
	}
	fee := rollFrom(s.dice, amount.PerAP3X, amount.PerAP3X, s.coin())
	s.body[2] = s.take(fee)
	runsScript := s.oneIn(2)
	if runsScript {
		script := rollFrom(s.dice, plutusOutcomes...)
		s.spend(s.fund(lockedBy(script)))
		s.witnesses[7] = script.AppendCBOR(wire.Array(nil, 1))
		s.redeem(s.inputs[len(s.inputs)-1], []byte{0}, languageViews)
	}
	if runsScript || s.oneIn(8) {
		s.pledge(fee)
	}
	s.body[0] = s.refs(s.inputs)
	s.govern()
	s.mint()
	s.pay()
	return s.spoil(s.record(s.body)), s.record(s.witnesses)
}

func lockedBy(script cardano.Script) cardano.Output {
	return cardano.Output{Address: cardano.ScriptAddress(script.Hash()), Value: cardano.Value{Coin: 2 * amount.PerAP3X}}
}

// redeem is for the one script input, once all inputs are chosen.
func (s *scheme) redeem(locked cardano.UTxO, redeemer, languageViews []byte) {
	slices.SortFunc(s.inputs, func(a, b cardano.UTxO) int { return a.Ref.Compare(b.Ref) })
	index := slices.IndexFunc(s.inputs, func(utxo cardano.UTxO) bool { return utxo.Ref == locked.Ref })
	redeemers := slices.Concat([]byte{0xa1, 0x82, 0, byte(index), 0x82}, redeemer, wire.Uint(wire.Uint([]byte{0x82}, 1_000_000), 500_000_000))
	s.witnesses[5] = redeemers
	hash := cardano.Sum32(slices.Concat(redeemers, languageViews))
	s.body[11] = wire.Bytes(nil, hash[:])
}

// pledge may leave out the total or the return, understate the one or divert the other.
func (s *scheme) pledge(fee amount.Lovelace) {
	pledged := []cardano.UTxO{s.holding(1000 * amount.PerAP3X)}
	if s.oneIn(3) {
		pledged = append(pledged, rollFrom(s.dice, s.inputs...))
	}
	var held cardano.Value
	for _, utxo := range pledged {
		quantity := held.Quantity(looseToken) + utxo.Value.Quantity(looseToken)
		held = cardano.NewValue(held.Coin+utxo.Value.Coin, cardano.Token{Asset: looseToken, Quantity: quantity})
	}
	total := 2*fee + rollFrom(s.dice, 0, s.coin())
	s.body[13] = s.refs(pledged)
	if s.oneIn(10) {
		total = held.Coin
	} else {
		held.Coin -= total
		s.body[16] = s.output(cardano.Output{Address: s.mostlyOwn(), Value: held})
	}
	if s.oneIn(10) {
		total = 2 * fee
	}
	if !s.oneIn(8) {
		s.body[17] = s.number(uint64(total))
	}
}

// govern adds the costs that are neither outputs nor the fee.
func (s *scheme) govern() {
	const stakeDeposit = 500 * amount.PerAP3X
	credential := wire.Bytes([]byte{0x82, 0}, s.key[:])
	switch s.roll(14) {
	case 8, 9:
		s.body[22] = s.take(s.coin())
	case 10: // a registration that does not state its deposit
		s.spare -= stakeDeposit
		s.body[4] = s.set(slices.Concat([]byte{0x82, 0}, credential))
	case 11:
		s.spare -= stakeDeposit
		stated := rollFrom(s.dice, stakeDeposit, stakeDeposit, amount.PerAP3X)
		s.body[4] = s.set(slices.Concat([]byte{0x83, 7}, credential, s.number(uint64(stated))))
	case 12: // a registration that also delegates its vote, to abstain
		s.body[4] = s.set(slices.Concat([]byte{0x84, 12}, credential, []byte{0x81, 2}, s.take(stakeDeposit)))
	case 13: // an info action, whose deposit goes back to an account registered along with it
		const actionDeposit = 1000 * amount.PerAP3X
		s.body[4] = s.set(slices.Concat([]byte{0x83, 7}, credential, s.take(stakeDeposit)))
		account, anchor := wire.Bytes(nil, append([]byte{0xe1}, s.key[:]...)), wire.Bytes([]byte{0x82, 0x60}, make([]byte, 32))
		s.body[20] = s.set(slices.Concat([]byte{0x84}, s.take(actionDeposit), account, []byte{0x81, 6}, anchor))
	}
}

func (s *scheme) mint() {
	quantity := rollFrom(s.dice, 0, 0, 0, 0, 0, 0, 5, -min(int64(s.tokens), 1), -int64(s.tokens))
	if quantity == 0 {
		return
	}
	s.tokens += amount.Quantity(quantity)
	minted := cardano.NewValue(0, cardano.Token{Asset: looseToken, Quantity: 1})
	s.body[9] = minted.AppendTokens(nil, func(b []byte, _ cardano.Token) []byte { return wire.Int(b, quantity) })
	s.witnesses[1] = anyMint.AppendCBOR(wire.Array(nil, 1))
}

func (s *scheme) pay() {
	var outputs [][]byte
	add := func(to cardano.Address, coin amount.Lovelace, tokens amount.Quantity) {
		s.spare, s.tokens = s.spare-coin, s.tokens-tokens
		output := cardano.Output{Address: to, Value: cardano.NewValue(coin, cardano.Token{Asset: looseToken, Quantity: tokens})}
		if s.oneIn(5) {
			output.Datum = []byte{0}
		} else if to == registry { // the wallet's own record, or one given away
			output.Datum = records.Encode(records.Agent{Owner: records.Key(rollFrom(s.dice, s.key, s.key, cardano.Hash28{2}))})
		}
		outputs = slices.Insert(outputs, s.roll(len(outputs)+1), s.output(output))
	}
	for range s.roll(4) {
		add(rollFrom(s.dice, s.foreign(), s.mostlyOwn()), s.coin(), rollFrom(s.dice, 0, 0, 0, s.tokens/2))
	}
	add(s.mostlyOwn(), s.spare, s.tokens)
	s.body[1] = s.list(outputs...)
}

// spoil sometimes changes one byte of the body, or gives it a second fee.
func (s *scheme) spoil(body []byte) []byte {
	switch s.roll(16) {
	case 13, 14:
		body[(s.roll(256)<<8|s.roll(256))%len(body)] = byte(s.roll(256))
	case 15:
		body = slices.Concat([]byte{body[0] + 1, 2}, s.number(1), body[1:])
	}
	return body
}

// The encoders below choose among the forms that mean the same to the ledger.

func (s *scheme) number(n uint64) []byte {
	if s.oneIn(6) {
		return binary.BigEndian.AppendUint64([]byte{0x1b}, n)
	}
	return wire.Uint(nil, n)
}

func (s *scheme) list(items ...[]byte) []byte {
	if s.oneIn(4) {
		return slices.Concat([]byte{0x9f}, slices.Concat(items...), []byte{0xff})
	}
	return append(wire.Array(nil, len(items)), slices.Concat(items...)...)
}

func (s *scheme) set(items ...[]byte) []byte {
	return append(rollFrom(s.dice, nil, wire.Tag(nil, wire.TagSet)), s.list(items...)...)
}

func (s *scheme) refs(utxos []cardano.UTxO) []byte {
	var items [][]byte
	for _, utxo := range utxos {
		items = append(items, utxo.Ref.AppendCBOR(nil))
	}
	return s.set(items...)
}

func (s *scheme) output(output cardano.Output) []byte {
	if output.Datum == nil && s.oneIn(3) {
		return s.record(map[uint64][]byte{0: wire.Bytes(nil, output.Address.Bytes()), 1: output.Value.AppendCBOR(nil)})
	}
	return output.AppendCBOR(nil)
}

func (s *scheme) record(fields map[uint64][]byte) []byte {
	keys := slices.Sorted(maps.Keys(fields))
	if s.oneIn(4) {
		slices.Reverse(keys)
	}
	b := wire.Map(nil, len(keys))
	for _, key := range keys {
		b = append(wire.Uint(b, key), fields[key]...)
	}
	return b
}
