package tracker

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

func TestDecide(t *testing.T) {
	down := errors.New("429")
	passed := func(depth uint64) Placement { return Placement{depth, ScriptsPassed} }
	rival := func(depth uint64) Rival { return Rival{Hash: cardano.Hash32{1}, Depth: depth} }
	for name, c := range map[string]struct {
		evidence Evidence
		status   Status
		depth    uint64
	}{
		"a stranger's, seen nowhere":         {Evidence{}, Unknown, 0},
		"built, seen nowhere":                {Evidence{Built: true}, Unsubmitted, 0},
		"submitted, seen nowhere":            {Evidence{Built: true, Submitted: true}, Pending, 0},
		"submitted, and the index is down":   {Evidence{Submitted: true, IndexErr: down}, Pending, 0},
		"too shallow":                        {Evidence{Node: passed(2), Index: passed(1)}, Pending, 2},
		"deep on the node alone":             {Evidence{Node: passed(3), IndexErr: down}, Confirmed, 3},
		"deep in the index alone":            {Evidence{Index: passed(9), NodeErr: down}, Confirmed, 9},
		"a lone output may be collateral":    {Evidence{Node: Placement{Depth: 5}, IndexErr: down}, Unknown, 5},
		"the index has not said how it went": {Evidence{Index: Placement{Depth: 5}}, Unknown, 5},
		"depth from one, scripts from other": {Evidence{Node: Placement{Depth: 5}, Index: passed(1)}, Confirmed, 5},
		"failed":                             {Evidence{Node: Placement{Depth: 3}, Index: Placement{1, ScriptsFailed}}, Failed, 3},
		"failed outweighs passed":            {Evidence{Node: Placement{3, ScriptsFailed}, Index: passed(3)}, Failed, 3},
		"failed, but too shallow":            {Evidence{Index: Placement{2, ScriptsFailed}}, Pending, 2},
		"a shallow rival":                    {Evidence{Submitted: true, Rival: rival(2)}, Pending, 0},
		"a deep rival":                       {Evidence{Submitted: true, Rival: rival(3)}, Conflicted, 0},
		"a deep rival, and a stale fork":     {Evidence{Node: passed(1), Rival: rival(3)}, Conflicted, 0},
		"deep, and a rival on a stale fork":  {Evidence{Node: passed(3), Rival: rival(2)}, Confirmed, 3},
		"both deep":                          {Evidence{Node: passed(3), Rival: rival(3)}, Pending, 3},
		"just past expiry":                   {Evidence{Submitted: true, PastExpiry: 2}, Pending, 0},
		"well past expiry":                   {Evidence{Submitted: true, PastExpiry: 3}, Expired, 0},
		"past expiry, but deep on the node":  {Evidence{Node: passed(3), PastExpiry: 50}, Pending, 3},
		"past expiry, with a shallow rival":  {Evidence{Submitted: true, Rival: rival(1), PastExpiry: 50}, Pending, 0},
		"a rival says more than expiry":      {Evidence{Rival: rival(3), PastExpiry: 50}, Conflicted, 0},
	} {
		verdict, err := Decide(c.evidence, 3)
		require.NoError(t, err, name)
		assert.Equal(t, c.status, verdict.Status, name)
		assert.Equal(t, c.depth, verdict.Depth, name)
		assert.Equal(t, c.status == Conflicted, verdict.Rival != Rival{}, name)
		assert.Equal(t, !c.status.IsFinal() && c.evidence.IndexErr != nil, verdict.Unheard != nil, name)
	}
	_, err := Decide(Evidence{Submitted: true, NodeErr: down, IndexErr: down}, 1)
	assert.ErrorIs(t, err, down)
}
