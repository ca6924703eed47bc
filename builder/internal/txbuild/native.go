package txbuild

import (
	"bytes"
	"math"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// with adds a native script to those needed, unless it is among them.
func with(natives []source, added source) []source {
	if slices.ContainsFunc(natives, func(other source) bool { return bytes.Equal(other.Bytes, added.Bytes) }) {
		return natives
	}
	return append(slices.Clip(natives), added)
}

// natives lists the native scripts that the draft needs with its present inputs.
func (d *draft) natives() []source {
	if d.scripts.wallet != nil && slices.ContainsFunc(d.inputs, func(utxo cardano.UTxO) bool { return utxo.Address == d.wallet.Address }) {
		return with(d.scripts.natives, *d.scripts.wallet)
	}
	return d.scripts.natives
}

func (d *draft) attachedNatives() (attached []cardano.Script) {
	for _, native := range d.natives() {
		if native.attach {
			attached = append(attached, native.Script)
		}
	}
	return attached
}

// timeLocks gives the widest interval that meets every time lock that can be met now.
func (s *scripts) timeLocks(now uint64) (opened, closes uint64) {
	natives := s.natives
	if s.wallet != nil {
		natives = with(natives, *s.wallet)
	}
	closes = math.MaxUint64
	for _, native := range natives {
		rule, _ := cardano.ParseNative(native.Bytes) // the ledger's check reports one that is malformed
		for _, lock := range rule.Find(cardano.After) {
			if lock.Slot <= now {
				opened = max(opened, lock.Slot, 1) // zero would be no bound
			}
		}
		for _, lock := range rule.Find(cardano.Before) {
			if lock.Slot > now {
				closes = min(closes, lock.Slot)
			}
		}
	}
	return opened, closes
}
