package devnet

import (
	"github.com/blinklabs-io/gouroboros/cbor"
	"github.com/blinklabs-io/gouroboros/ledger/common"
	"github.com/blinklabs-io/plutigo/data"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// Fund creates the outputs out of nothing, each in a transaction of its own, and all
// in one new block that leaves the mempool waiting. One with no coin gets the least
// that it may hold. If no ledger could hold one of them, none is created.
func (d *Devnet) Fund(outputs ...cardano.Output) ([]cardano.UTxO, error) {
	utxos := make([]cardano.UTxO, len(outputs))
	for i, output := range outputs {
		if output.Value.Coin == 0 {
			output.Value.Coin = d.params.MinCoin(output)
		}
		if err := d.checkOutput(output); err != nil {
			return nil, err
		}
		utxos[i].Output = output
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	txs := make([]transaction, len(utxos))
	for i := range utxos {
		// The same funding gives the same hashes, so a seeded test repeats itself.
		hash := cardano.Sum32(utxos[i].AppendCBOR(wire.Uint(nil, d.confirmed+uint64(i))))
		utxos[i].Ref.TxHash = hash
		txs[i] = transaction{hash: hash, outputs: []cardano.UTxO{utxos[i]}}
	}
	d.appendBlock(txs...)
	return utxos, nil
}

func (d *Devnet) checkOutput(output cardano.Output) error {
	refuse := func(format string, args ...any) error { return fault.New(fault.InvalidArgument, format, args...) }
	if err := output.Address.CheckPayable(); err != nil {
		return refuse("the address %v.", err)
	}
	if least := d.params.MinCoin(output); output.Value.Coin < least {
		return refuse("an output of %s is below the ledger's minimum for it, %s.", output.Value.Coin, least)
	}
	if size := len(output.Value.AppendCBOR(nil)); uint64(size) > d.params.MaxValueSize {
		return refuse("the assets take %d bytes, and one output holds at most %d: fund them in several.", size, d.params.MaxValueSize)
	}
	if output.Datum != nil {
		if !output.DatumHash.IsZero() {
			return refuse("an output has a datum or a datum's hash, not both.")
		} else if _, err := data.Decode(output.Datum); err != nil {
			return refuse("the datum is not Plutus data.")
		}
	}
	if output.Script != nil {
		if err := d.checkScript(*output.Script); err != nil {
			return refuse("the script cannot run: %v.", err)
		}
	}
	return nil
}

func (d *Devnet) checkScript(script cardano.Script) error {
	if script.Language != cardano.Native {
		return d.params.CheckScript(script)
	}
	_, err := cbor.DecodeExact(script.Bytes, new(common.NativeScript))
	return err
}
