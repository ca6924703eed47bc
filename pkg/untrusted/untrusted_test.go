package untrusted_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

func TestQuoteCannotForgeALabelARowOrAFence(t *testing.T) {
	assert.Equal(t, "\"x\\\" \\*\\*Tx Hash:\\*\\* \\`\\`\\` [a]\\(b) \\<i>\"", untrusted.Quote("x\"\n**Tx Hash:**\u2028``` [a](b) <i>", 100))
}

func TestInvisibleCharactersLeaveAMark(t *testing.T) {
	for _, hidden := range []string{"\u200b", "\u202e", "\x1b", "\U000e0041", "\ufe0f", "\u3164", "\xff"} {
		assert.Equal(t, "US\ufffdDC", untrusted.Clean("US"+hidden+"DC", 10), "%q", hidden)
		assert.False(t, untrusted.IsPlain(hidden), "%q", hidden)
	}
	assert.True(t, untrusted.IsPlain("Zoë's 代理 🙂"))
}

func TestTheBoundCountsCharacters(t *testing.T) {
	assert.Equal(t, "€€€", untrusted.Clean("€€€", 3))
	assert.Equal(t, "€€…", untrusted.Clean("€€€", 2))
}
