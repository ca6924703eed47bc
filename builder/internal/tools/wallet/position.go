package wallet

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// rollbackMargin is how many blocks below a position a rollback could put a newer transaction.
const rollbackMargin = 30

// position is a place in the chain's order, after which payments are new. The time
// comes first: blocks that replace others take their heights, but not their times.
type position struct {
	seconds int64
	height  uint64
	// index is that of the first new transaction in the block.
	index int
	// reported begins the hash of the payment just before, which a rollback could move ahead.
	reported string
}

const (
	positionFormat = "pos-%d-%d-%d-%s"
	noneReported   = "0"
	reportedDigits = 16
	// pastBlock is an index beyond any in a block.
	pastBlock = 999_999
)

// afterBlock is the position past all of a block.
func afterBlock(moment time.Time, height uint64) position {
	return position{moment.Unix(), height, pastBlock, noneReported}
}

// afterPayment is the position from which the next payment is awaited.
func afterPayment(t transfer) position {
	return position{t.Time.Unix(), t.Height, t.blockIndex + 1, t.Hash.String()[:reportedDigits]}
}

// MarshalText writes what UnmarshalText reads.
func (p position) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

func (p position) String() string {
	return fmt.Sprintf(positionFormat, p.seconds, p.height, p.index, p.reported)
}

// UnmarshalText also reads a time, as the position before the blocks of that second.
func (p *position) UnmarshalText(text []byte) error {
	var moment tool.Time
	if moment.UnmarshalText(text) == nil && time.Time(moment).Unix() >= 0 {
		*p = position{seconds: time.Time(moment).Unix(), reported: noneReported}
		return nil
	}
	written := strings.TrimSpace(string(text))
	_, err := fmt.Sscanf(written, positionFormat, &p.seconds, &p.height, &p.index, &p.reported)
	if err != nil || p.String() != written || p.reported != noneReported && len(p.reported) != reportedDigits {
		return errors.New("must be a time with a zone, such as 2027-01-31T09:00:00Z, or the since of an earlier result, unchanged")
	}
	return nil
}

// compareBlock is above zero for a transaction in a later block than the position's.
func (p position) compareBlock(tx chain.TxSummary) int {
	return cmp.Or(cmp.Compare(tx.Time.Unix(), p.seconds), cmp.Compare(tx.Height, p.height))
}

// mayPrecede is precedes as far as a transaction's block and hash can tell.
func (p position) mayPrecede(tx chain.TxSummary) bool {
	order := p.compareBlock(tx)
	return (order > 0 || order == 0 && p.index != pastBlock) && tx.Hash.String()[:reportedDigits] != p.reported
}

// precedes reports whether a transaction is new.
func (p position) precedes(t transfer) bool {
	return p.mayPrecede(t.TxSummary) && (p.compareBlock(t.TxSummary) > 0 || t.blockIndex >= p.index)
}

// query lists, oldest first, what may be new.
func (p position) query() chain.HistoryQuery {
	return chain.HistoryQuery{From: time.Unix(p.seconds, 0), FromHeight: p.height - min(p.height, rollbackMargin), OldestFirst: true}
}
