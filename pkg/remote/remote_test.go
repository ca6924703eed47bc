package remote

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestURL(t *testing.T) {
	for text, want := range map[string]string{
		"HTTPS://builder.example/":      "https://builder.example/mcp",
		"https://builder.example/v/mcp": "https://builder.example/v/mcp",
		"http://localhost:3000":         "http://localhost:3000/mcp",
	} {
		u, err := URL(" "+text+"\n", "token")
		require.NoError(t, err)
		assert.Equal(t, want, u.String())
	}
	for text, cause := range map[string]string{"builder.example": "must be a URL", "http://builder.example": "unencrypted"} {
		_, err := URL(text, "token")
		assert.ErrorContains(t, err, cause)
	}
}
