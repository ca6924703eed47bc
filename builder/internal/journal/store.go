// Package journal remembers transactions. A built one waits for its witnesses and
// steers its caller's next selection; a submitted one overlays the UTxO set. Anyone can
// build for any address, so only a signed transaction ever hides a UTxO.
package journal

import (
	"context"
	"errors"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// How much a Store keeps. Past a bound, the oldest entry goes.
const (
	MaxBuilt     = 8192
	MaxSubmitted = 16384
	MaxCallers   = 4096
	// RecentBuilds is how many of one caller's builds steer selection.
	RecentBuilds = 16
)

// Why a build is not saved. Either way, build it again.
var (
	ErrHashTaken = errors.New("an earlier build has this hash")
	ErrOvertaken = errors.New("another build of this caller was saved meanwhile")
)

// Build is what a later selection needs to know of an earlier one.
type Build struct {
	Hash cardano.Hash32 `json:"hash"`
	// Uses is what it spends or pledges.
	Uses []cardano.OutRef `json:"uses"`
}

// NewBuild is a transaction just built.
type NewBuild struct {
	// Caller says whose next selections it steers.
	Caller string
	Record Record
	Uses   []cardano.OutRef
	// After, if set, must be what Latest gives for the caller's builds. It keeps two
	// processes that build at the same moment from picking the same inputs.
	After *cardano.Hash32
}

// Latest is the hash of the newest of some builds, or zero if there is none.
func Latest(builds []Build) cardano.Hash32 {
	if len(builds) == 0 {
		return cardano.Hash32{}
	}
	return builds[0].Hash
}

// join gives the caller's recent builds with this one, or the reason to refuse it.
func (b NewBuild) join(recent []Build, hashTaken bool) ([]Build, error) {
	switch {
	case hashTaken:
		return nil, ErrHashTaken
	case b.After != nil && *b.After != Latest(recent):
		return nil, ErrOvertaken
	}
	return slices.Concat([]Build{{b.Record.Hash, b.Uses}}, recent[:min(len(recent), RecentBuilds-1)]), nil
}

// Store keeps records for one process, for one OS user or for several replicas.
type Store interface {
	// Add keeps a new build, unless it fails with ErrHashTaken or ErrOvertaken.
	Add(ctx context.Context, build NewBuild) error
	// Recent lists the caller's last RecentBuilds builds, newest first.
	Recent(ctx context.Context, caller string) ([]Build, error)
	// Save puts a record in the place of any with its hash, and files it under its keys.
	Save(ctx context.Context, record Record) error
	Get(ctx context.Context, hash cardano.Hash32) (record Record, found bool, err error)
	// Filed lists the records filed under any of the keys, once each.
	Filed(ctx context.Context, keys []Key) ([]Record, error)
	// Settle removes records from under their Keys. Get still finds them.
	Settle(ctx context.Context, records []Record) error
}
