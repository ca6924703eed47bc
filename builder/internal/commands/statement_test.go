package commands

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// laggingIndex is two servers behind one URL. All pages but the first come from the one that
// lacks the newest block.
type laggingIndex struct {
	entries []entry
	pages   int
}

func (l *laggingIndex) Call(_ context.Context, _ string, arguments []byte) (jsontext.Value, error) {
	var query historyQuery
	if err := json.Unmarshal(arguments, &query); err != nil {
		return nil, err
	}
	l.pages++
	rows, page := tool.Paginate(slices.DeleteFunc(slices.Clone(l.entries), func(e entry) bool {
		return l.pages > 1 && e.Time.Equal(l.entries[0].Time) || !query.To.IsZero() && !e.Time.Before(time.Time(query.To))
	}), query.Paging)
	return json.Marshal(historyPage{Entries: rows, Next: page.NextOffset})
}

func TestAStatementLosesNoRowToAnIndexThatLags(t *testing.T) {
	index := new(laggingIndex)
	for i, second := range []int64{9, 8, 8, 7, 7, 7, 7, 7, 7, 7, 6, 5, 5} {
		index.entries = append(index.entries, entry{Time: time.Unix(second, 0).UTC(), TxHash: cardano.Hash32{byte(i)}, Net: new(change)})
	}
	c := console{Session: &Session{Courier: courier.New(courier.Config{Builder: index})}}
	s, err := c.statementOf(t.Context(), historyQuery{Address: cardano.EnterpriseAddress(cardano.Hash28{}), Paging: tool.Paging{Limit: 2}})
	require.NoError(t, err)
	assert.Len(t, s.Entries, len(index.entries))
}
