package devnet

import (
	"slices"

	"github.com/blinklabs-io/gouroboros/ledger/conway"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// mempool is the accepted transactions that are in no block yet, in order.
type mempool struct {
	txs     []transaction
	created utxoMap
	spent   map[cardano.OutRef]bool
}

func newMempool() mempool { return mempool{created: utxoMap{}, spent: map[cardano.OutRef]bool{}} }

func (m *mempool) add(t transaction) {
	m.txs = append(m.txs, t)
	for _, input := range t.inputs {
		m.spent[input.Ref] = true
	}
	for i := range t.outputs {
		m.created[t.outputs[i].Ref] = &t.outputs[i]
	}
}

// drain empties the mempool, and returns all but the transactions that expired
// while they waited and those that build on them.
func (m *mempool) drain(slot uint64) []transaction {
	waiting, lost := m.txs, map[cardano.Hash32]bool{}
	*m = newMempool()
	return slices.DeleteFunc(waiting, func(t transaction) bool {
		lost[t.hash] = t.expiry != nil && slot >= *t.expiry ||
			slices.ContainsFunc(t.named, func(utxo cardano.UTxO) bool { return lost[utxo.Ref.TxHash] })
		return lost[t.hash]
	})
}

// Rejection is why a transaction was not accepted.
type Rejection struct {
	Violations ledger.Violations

	tx    *tx.Tx // nil if it is malformed
	named []cardano.UTxO
	env   ledger.Env
}

func (r *Rejection) Error() string { return r.Violations.String() }

func (r *Rejection) malformed() bool { return r.Violations[0].Rule == ledger.RuleMalformed }

// Submit admits a signed transaction to the mempool. Its error is a *Rejection.
func (d *Devnet) Submit(signed []byte) (cardano.Hash32, error) {
	hash, rejection := d.submit(slices.Clone(signed))
	if rejection != nil {
		return hash, rejection
	}
	return hash, nil
}

func (d *Devnet) submit(signed []byte) (cardano.Hash32, *Rejection) {
	decoded, err := tx.Decode(signed)
	if err != nil {
		return cardano.Hash32{}, &Rejection{Violations: ledger.Violations{{Rule: ledger.RuleMalformed, Err: err}}}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	var named []cardano.UTxO
	for _, ref := range namedBy(decoded.Body) {
		if utxo := d.lookUp(ref); utxo != nil && !d.mempool.spent[ref] {
			named = append(named, *utxo)
		}
	}
	env := d.env(d.slot())
	if broken := env.Check(signed, named); broken != nil {
		return decoded.Body.Hash, &Rejection{broken, decoded, named, env}
	}
	if d.config.Accepted != nil {
		d.config.Accepted(env, decoded, named)
	}
	d.mempool.add(effectsOf(decoded, named))
	if d.config.BlockInterval == 0 {
		d.forge()
	}
	return decoded.Body.Hash, nil
}

func namedBy(body *tx.Body) []cardano.OutRef {
	return slices.Concat(body.Inputs, body.Collateral, body.ReferenceInputs)
}

// lookUp finds an output that is confirmed or that the mempool makes.
func (d *Devnet) lookUp(ref cardano.OutRef) *cardano.UTxO {
	if utxo := d.utxos.byRef[ref]; utxo != nil {
		return utxo
	}
	return d.mempool.created[ref]
}

// pick gives those of the references that are among the outputs.
func pick(utxos []cardano.UTxO, refs []cardano.OutRef) (picked []cardano.UTxO) {
	for _, ref := range refs {
		if i := slices.IndexFunc(utxos, func(utxo cardano.UTxO) bool { return utxo.Ref == ref }); i >= 0 {
			picked = append(picked, utxos[i])
		}
	}
	return picked
}

func effectsOf(decoded *tx.Tx, named []cardano.UTxO) transaction {
	body := decoded.Body
	t := transaction{hash: body.Hash, raw: decoded.Raw, expiry: body.TTL, named: named}
	create := func(index int, output cardano.Output) {
		t.outputs = append(t.outputs, cardano.UTxO{Ref: cardano.OutRef{TxHash: body.Hash, Index: uint32(index)}, Output: output})
	}
	if decoded.IsValid {
		t.readWitnesses()
		t.inputs, t.fee = pick(named, body.Inputs), body.Fee
		for _, pledged := range body.Collateral {
			t.collateral = append(t.collateral, koios.Reference(pledged))
		}
		for i, output := range body.Outputs {
			create(i, output)
		}
		return t
	}
	t.failed, t.inputs = true, pick(named, body.Collateral)
	for _, pledged := range t.inputs {
		t.fee += pledged.Value.Coin
	}
	if returned := body.CollateralReturn; returned != nil {
		create(len(body.Outputs), *returned)
		t.fee -= returned.Value.Coin
	}
	return t
}

// parsed gives the parts that pkg/tx leaves as bytes. It is empty for the faucet's.
func (t *transaction) parsed() *conway.ConwayTransaction {
	parsed, err := conway.NewConwayTransactionFromCbor(t.raw)
	if err != nil {
		return new(conway.ConwayTransaction)
	}
	return parsed
}

func (t *transaction) readWitnesses() {
	witnesses := t.parsed().WitnessSet
	for _, datum := range witnesses.PlutusData() {
		t.datums = append(t.datums, datum.Cbor())
	}
	for _, script := range witnesses.NativeScripts() {
		t.scripts = append(t.scripts, cardano.Script{Language: cardano.Native, Bytes: script.Cbor()})
	}
	t.scripts = appendScripts(t.scripts, cardano.PlutusV1, witnesses.PlutusV1Scripts())
	t.scripts = appendScripts(t.scripts, cardano.PlutusV2, witnesses.PlutusV2Scripts())
	t.scripts = appendScripts(t.scripts, cardano.PlutusV3, witnesses.PlutusV3Scripts())
}

func appendScripts[Program ~[]byte](scripts []cardano.Script, language cardano.Language, programs []Program) []cardano.Script {
	for _, program := range programs {
		scripts = append(scripts, cardano.Script{Language: language, Bytes: program})
	}
	return scripts
}
