package toolsets

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/tool"
)

func TestSelect(t *testing.T) {
	sets := []Set{
		{Name: "wallet", About: "payments", Tools: []tool.Tool{{Spec: tool.Spec{Name: "pay"}}}},
		{Name: "identity", About: "keys", Tools: []tool.Tool{{Spec: tool.Spec{Name: "register"}}, {Spec: tool.Spec{Name: "rotate", Optional: true}}}},
	}
	for names, want := range map[string]struct{ tools, others string }{
		"":                 {"pay register", "identity (keys). To get one, the user restarts this server with VECTOR_TOOLSETS=default,NAME."},
		"identity":         {"register rotate", "wallet (payments)"},
		"default identity": {"pay register rotate", ""},
		"all":              {"pay register rotate", ""},
	} {
		selection, err := Select(sets, strings.Fields(names))
		require.NoError(t, err)
		var chosen []string
		for _, offered := range selection.Tools {
			chosen = append(chosen, offered.Name)
		}
		assert.Equal(t, want.tools, strings.Join(chosen, " "), names)
		assert.Contains(t, selection.Others, want.others, names)
		assert.Equal(t, want.others == "", selection.Others == "", names)
	}
	_, err := Select(sets, []string{"wallet", "identities"})
	assert.EqualError(t, err, "VECTOR_TOOLSETS: entry 2 must be one of default, all, wallet, identity")
}
