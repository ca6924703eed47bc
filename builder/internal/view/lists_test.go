package view

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

func TestOnlyEqualEditsShareACopy(t *testing.T) {
	numbered := func(n int) cardano.UTxO { return cardano.UTxO{Ref: cardano.OutRef{Index: uint32(n)}} }
	list := make([]cardano.UTxO, 2*largeList)
	for i := range list {
		list[i] = numbered(2 * i)
	}
	original := slices.Clone(list)
	for range 2 {
		assert.True(t, slices.EqualFunc(original[1:], edited(list, []stretch{{1, len(list)}}, nil), sameRef))
		assert.True(t, slices.EqualFunc(slices.Concat(original[:1], original[2:]), edited(list, []stretch{{0, 1}, {2, len(list)}}, nil), sameRef))
		for _, n := range []int{1, 3} {
			merged := merge(list, []cardano.UTxO{numbered(n), numbered(4)})
			assert.True(t, slices.EqualFunc(slices.Insert(slices.Clone(original), (n+1)/2, numbered(n)), merged, sameRef))
		}
	}
	assert.Same(t, &list[0], &merge(list, list[:3])[0])
	assert.True(t, slices.EqualFunc(original, list, sameRef))
}

func sameRef(a, b cardano.UTxO) bool { return a.Ref == b.Ref }
