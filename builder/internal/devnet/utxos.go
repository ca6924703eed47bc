package devnet

import (
	"maps"
	"slices"
	"sync/atomic"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/ogmios"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

type utxoMap map[cardano.OutRef]*cardano.UTxO

func (m utxoMap) add(utxo *cardano.UTxO)    { m[utxo.Ref] = utxo }
func (m utxoMap) remove(utxo *cardano.UTxO) { delete(m, utxo.Ref) }

func (m utxoMap) sorted() []cardano.UTxO {
	utxos := make([]cardano.UTxO, len(m))
	for i, ref := range slices.SortedFunc(maps.Keys(m), cardano.OutRef.Compare) {
		utxos[i] = *m[ref]
	}
	return utxos
}

// utxoSet is the confirmed, unspent outputs.
type utxoSet struct {
	byRef     utxoMap
	byAddress map[cardano.Address]*holdings
}

// holdings keeps an address's Ogmios JSON until they change, so that a benchmark
// measures the client and not the devnet.
type holdings struct {
	utxos   utxoMap
	encoded atomic.Pointer[[]byte]
}

func newUTxOSet() utxoSet {
	return utxoSet{byRef: utxoMap{}, byAddress: map[cardano.Address]*holdings{}}
}

func (s utxoSet) add(utxo *cardano.UTxO) {
	s.byRef[utxo.Ref] = utxo
	held := s.byAddress[utxo.Address]
	if held == nil {
		held = &holdings{utxos: utxoMap{}}
		s.byAddress[utxo.Address] = held
	}
	held.utxos[utxo.Ref] = utxo
	held.encoded.Store(nil)
}

func (s utxoSet) remove(utxo *cardano.UTxO) {
	delete(s.byRef, utxo.Ref)
	held := s.byAddress[utxo.Address]
	delete(held.utxos, utxo.Ref)
	held.encoded.Store(nil)
}

func (s utxoSet) at(address cardano.Address) []cardano.UTxO {
	if held := s.byAddress[address]; held != nil {
		return held.utxos.sorted()
	}
	return nil
}

// entriesAt gives what stands between the brackets of the address's JSON list.
func (s utxoSet) entriesAt(address cardano.Address) []byte {
	held := s.byAddress[address]
	if held == nil {
		return nil
	}
	if entries := held.encoded.Load(); entries != nil {
		return *entries
	}
	entries := entriesOf(held.utxos)
	held.encoded.Store(&entries)
	return entries
}

func entriesOf(utxos utxoMap) []byte {
	list, _ := ogmios.UTxOs(utxos.sorted()).MarshalJSON() // never fails
	return list[1 : len(list)-1]
}

// UTxOsAt lists an address's confirmed outputs, sorted.
func (d *Devnet) UTxOsAt(address cardano.Address) []cardano.UTxO {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.utxos.at(address)
}
