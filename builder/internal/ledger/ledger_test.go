package ledger

import (
	"testing"
	"time"

	"github.com/blinklabs-io/gouroboros/ledger/conway"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryRuleHasItsName(t *testing.T) {
	require.Len(t, descriptors, len(conway.UtxoValidationRules))
	names := make([]Rule, len(descriptors))
	for i, descriptor := range descriptors {
		names[i] = descriptor.Id
	}
	for substituted := range unsignedRules {
		assert.Contains(t, names, substituted)
	}
}

func TestATimelineFollowsItsEras(t *testing.T) {
	start := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	timeline, err := NewTimeline(start, []Era{
		{SlotLength: 20 * time.Second, EpochLength: 10},
		{StartSlot: 20, StartEpoch: 2, StartOffset: 400 * time.Second, SlotLength: time.Second, EpochLength: 100, SafeZone: 30},
	})
	require.NoError(t, err)
	for slot, seconds := range map[uint64]time.Duration{0: 0, 19: 380, 20: 400, 125: 505} {
		assert.Equal(t, start.Add(seconds*time.Second), timeline.Time(slot))
		assert.Equal(t, slot, timeline.Slot(start.Add(seconds*time.Second+time.Millisecond)))
	}
	assert.Equal(t, []uint64{1, 2, 3}, []uint64{timeline.Epoch(19), timeline.Epoch(119), timeline.Epoch(120)})
	assert.Equal(t, []uint64{120, 220}, []uint64{timeline.Horizon(89), timeline.Horizon(90)})
}
