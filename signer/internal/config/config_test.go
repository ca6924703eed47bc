package config_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
)

func TestLimitVariables(t *testing.T) {
	for text, want := range map[string]amount.Lovelace{"5000000": 5_000_000, "\t7\r": 7, "": 0} {
		t.Setenv(config.EnvDaily, text)
		c, err := config.Load("")
		require.NoError(t, err)
		assert.Equal(t, want, *c.Daily)
	}
	for _, text := range []string{"-1", "100.0", "1,000", "100 AP3X", "18446744073709551616"} {
		t.Setenv(config.EnvDaily, text)
		_, err := config.Load("")
		require.ErrorContains(t, err, config.EnvDaily+" must be a whole number of lovelace", text)
	}
}

func TestTheOwnersCommandReachesAChosenLog(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv(config.EnvAuditLog, "~/it's here/log")
	c, err := config.Load("")
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(home, "it's here", "log"), c.AuditLog)
	assert.Equal(t, config.EnvAuditLog+"='"+home+`/it'\''s here/log' vector-signer resume`, c.Command("resume"))
}

func TestAnUnexpandedPathIsRefused(t *testing.T) {
	for _, text := range []string{"$HOME/audit.db", "/srv/${USER}/audit.db", `%APPDATA%\audit.db`, "~alice/audit.db"} {
		t.Setenv(config.EnvAuditLog, text)
		_, err := config.Load("")
		require.ErrorContains(t, err, "no shell has expanded", text)
	}
}
