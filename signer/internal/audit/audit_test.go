package audit_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/jsonlog"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

func scratch(t *testing.T) config.Config {
	dir := t.TempDir()
	return config.Config{AuditLog: filepath.Join(dir, "state", "audit.db")}
}

func spend(log *audit.Log, coin amount.Lovelace) error {
	return log.Update(func(t *audit.Tx) error {
		debit, err := t.Debit(nil, effects.Cost{Outflow: coin})
		if err != nil {
			return err
		}
		if err := debit.Charge(); err != nil {
			return err
		}
		return t.Append(audit.Record{Event: audit.Signed, Outflow: coin})
	})
}

// used gives a log in which 111, 222 and 333 have been spent.
func used(t *testing.T, c config.Config) *audit.Log {
	log := audit.New(c, jsonlog.Records)
	require.NoError(t, log.Prepare())
	start := time.Now()
	for _, coin := range []amount.Lovelace{111, 222, 333} {
		log.Now = func() time.Time { return start.Add(time.Duration(coin) * time.Millisecond) }
		require.NoError(t, spend(log, coin))
	}
	return log
}

// spentOnRestart is what a signer that starts now would take the spending to be.
func spentOnRestart(c config.Config) (spent amount.Lovelace, err error) {
	log := audit.New(c, jsonlog.Records)
	_ = log.Prepare() // a server carries on, and must fail in the next step
	err = log.View(func(t *audit.Tx) error {
		past, err := t.Past(policy.Budgets{})
		spent = past.Coin.Day
		return err
	})
	return spent, err
}

func edit(t *testing.T, path string, change func([]byte) []byte) {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, change(content), 0o600))
}

func TestTheLogIsPrivateAndItsExportCanBeCheckedAlone(t *testing.T) {
	c := scratch(t)
	log := used(t, c)
	for path, mode := range map[string]os.FileMode{c.AuditLog: 0o600, c.AuditLog + ".lock": 0o600, filepath.Dir(c.AuditLog): 0o700} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm())
	}
	var export bytes.Buffer
	require.NoError(t, log.Export(&export, 0))
	var previous cardano.Hash32
	for line := range bytes.Lines(export.Bytes()) {
		var record audit.Record
		require.NoError(t, json.Unmarshal(line, &record))
		assert.Equal(t, previous, record.Prev)
		previous = sha256.Sum256(bytes.TrimSpace(line))
	}
	head, err := log.Verify(nil)
	require.NoError(t, err)
	assert.Equal(t, audit.Head{Seq: 4, Hash: previous}, head)
}

func TestALostOrDamagedLogStopsSigningUntilItIsReset(t *testing.T) {
	page := os.Getpagesize()
	rewrite := func(change func([]byte) []byte) func(*testing.T, *audit.Log) {
		return func(t *testing.T, log *audit.Log) { edit(t, log.Path(), change) }
	}
	for name, harm := range map[string]func(*testing.T, *audit.Log){
		"deleted":           func(t *testing.T, log *audit.Log) { require.NoError(t, os.Remove(log.Path())) },
		"directory deleted": func(t *testing.T, log *audit.Log) { require.NoError(t, os.RemoveAll(filepath.Dir(log.Path()))) },
		"emptied":           rewrite(func([]byte) []byte { return nil }),
		"cut short":         rewrite(func(b []byte) []byte { return b[:3*page] }),
		"overwritten":       rewrite(func(b []byte) []byte { return bytes.Repeat([]byte("x"), len(b)) }),
		"pages zeroed":      rewrite(func(b []byte) []byte { clear(b[2*page:]); return b }),
		"an empty JSON log": rewrite(func([]byte) []byte { return []byte("[]") }),
		"state edited":      rewrite(func(b []byte) []byte { return bytes.ReplaceAll(b, []byte(`"seq":4,"hash`), []byte(`"seq":5,"hash`)) }),
		"an older copy": func(t *testing.T, log *audit.Log) {
			edit(t, log.Path(), func(older []byte) []byte { require.NoError(t, spend(log, 1)); return older })
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := scratch(t)
			running := used(t, c)
			harm(t, running)
			c.AuditBound = true
			require.ErrorContains(t, spend(running, 1), "vector-signer log reset")
			_, err := spentOnRestart(c)
			require.ErrorContains(t, err, "vector-signer log reset")
			assert.Equal(t, audit.Unavailable, fault.CodeOf(err))

			_, err = audit.New(c, jsonlog.Records).Reset(nil)
			require.NoError(t, err)
			require.NoError(t, running.View(func(tx *audit.Tx) error { assert.True(t, tx.Paused); return nil }))
			_, err = audit.New(c, jsonlog.Records).Reset(nil)
			require.ErrorContains(t, err, "is sound")
		})
	}
}

func TestNoLostBitLowersTheSpending(t *testing.T) {
	c := scratch(t)
	used(t, c)
	sound, err := os.ReadFile(c.AuditLog)
	require.NoError(t, err)
	caught := 0
	for i := range sound {
		if sound[i] == 0 {
			continue
		}
		damaged := slices.Clone(sound)
		damaged[i] &= damaged[i] - 1 // the lowest bit that is set, so that counts shrink
		require.NoError(t, os.WriteFile(c.AuditLog, damaged, 0o600))
		if spent, err := spentOnRestart(c); err != nil {
			caught++
		} else {
			require.GreaterOrEqual(t, spent, amount.Lovelace(666), "byte %d", i)
		}
	}
	assert.Positive(t, caught)
}

func TestVerifyFindsAnEditedRecord(t *testing.T) {
	c := scratch(t)
	running := used(t, c)
	verifyWith := func(from, to string) error {
		edit(t, c.AuditLog, func(b []byte) []byte { return bytes.ReplaceAll(b, []byte(from), []byte(to)) })
		_, err := audit.New(c, jsonlog.Records).Verify(nil)
		return err
	}
	const cause = "record 4 does not follow from record 3"
	require.ErrorContains(t, verifyWith(`"222"`, `"002"`), cause)
	assert.True(t, isPaused(t, running))
	require.NoError(t, running.Export(new(bytes.Buffer), 0))
	owner := signing.Owner{Log: running}
	require.ErrorContains(t, owner.Do(signing.Act{Resume: true}), cause)

	require.NoError(t, verifyWith(`"002"`, `"222"`))
	assert.True(t, isPaused(t, running))
	require.NoError(t, owner.Do(signing.Act{Resume: true}))
	assert.False(t, isPaused(t, running))
}

func isPaused(t *testing.T, log *audit.Log) (paused bool) {
	require.NoError(t, log.View(func(tx *audit.Tx) error { paused = tx.Paused; return nil }))
	return paused
}

func TestVerifyReadsEverySealedEntry(t *testing.T) {
	log := used(t, scratch(t))
	require.NoError(t, log.Update(func(tx *audit.Tx) error {
		for i := range 5000 {
			require.NoError(t, tx.Settle(audit.Subject{TxHash: cardano.Hash32{byte(i >> 8), byte(i)}}, audit.Signed))
		}
		return tx.Settle(audit.Subject{TxHash: cardano.Hash32{0xff}}, audit.Denied)
	}))
	_, err := log.Verify(nil)
	require.NoError(t, err)
	edit(t, log.Path(), func(b []byte) []byte { return bytes.ReplaceAll(b, []byte(audit.Denied), []byte(audit.Signed)) })
	_, err = log.Verify(nil)
	require.ErrorContains(t, err, "fails its checksum")
}

func TestAPathThatCannotBeWrittenStopsSigning(t *testing.T) {
	c := scratch(t)
	require.NoError(t, os.WriteFile(filepath.Dir(c.AuditLog), nil, 0o600))
	_, err := spentOnRestart(c)
	require.ErrorContains(t, err, "until this user can write")
}

func entry(age time.Duration, decision, outflow string) string {
	return fmt.Sprintf(`{"timestamp": %q, "txHash": %q, "decision": %q, "netOutflowLovelace": %q, "reason": "why", "assetMovements": 0}`,
		time.Now().Add(-age).UTC().Format("2006-01-02T15:04:05.000Z"), strings.Repeat("ab", 32), decision, outflow)
}

func withJSON(t *testing.T, content string) config.Config {
	c := config.Config{AuditLog: filepath.Join(t.TempDir(), "log.json")}
	require.NoError(t, os.WriteFile(c.AuditLog, []byte(content), 0o644))
	return c
}

func TestTheReferencesLogIsImportedOnce(t *testing.T) {
	entries := []string{
		entry(25*time.Hour, "signed", "1000000"), entry(time.Hour, "signed", "200000"), entry(time.Hour, "refused", "99999999999999999999999"),
		entry(23*time.Hour, "signed", "30000"), entry(-time.Hour, "signed", "4"),
	}
	entries = append(entries, slices.Repeat([]string{entry(time.Minute, "signed", "1")}, 12_000)...)
	original := "\ufeff[\r\n" + strings.Join(entries, ",\r\n") + "\r\n]\r\n"
	c := withJSON(t, original)
	for range 2 {
		spent, err := spentOnRestart(c)
		require.NoError(t, err)
		assert.EqualValues(t, 242_004, spent)
	}
	kept, err := os.ReadFile(c.AuditLog + ".imported")
	require.NoError(t, err)
	assert.Equal(t, original, string(kept))
	head, err := audit.New(c, jsonlog.Records).Verify(nil)
	require.NoError(t, err)
	assert.EqualValues(t, len(entries)+1, head.Seq)
}

func TestARestoredJSONLogIsNotImportedAgain(t *testing.T) {
	c := withJSON(t, "[]")
	used(t, c)
	c.AuditBound = true
	require.NoError(t, os.Rename(c.AuditLog+".imported", c.AuditLog))
	require.NoError(t, os.Remove(c.AuditLog+".lock"))
	_, err := spentOnRestart(c)
	require.ErrorContains(t, err, "from before its import")
	_, err = audit.New(c, jsonlog.Records).Reset(nil)
	require.NoError(t, err)
}

func TestAJSONLogThatCannotBeReadIsLeftAlone(t *testing.T) {
	good := entry(0, "signed", "5")
	for content, cause := range map[string]string{
		"[" + good: "entry 2 of its JSON list is cut short",
		"[" + good + "," + entry(0, "signed", "-5") + "]": "entry 2 of its JSON list has no whole number",
		"[" + entry(0, "maybe", "5") + "]":                "entry 1 of its JSON list is neither",
		"[{}]":                                            "has no timestamp",
		"[][" + good + "]":                                "something follows",
		"hello":                                           "neither a database nor",
	} {
		c := withJSON(t, content)
		_, err := spentOnRestart(c)
		require.ErrorContains(t, err, cause)
		left, err := os.ReadFile(c.AuditLog)
		require.NoError(t, err)
		assert.Equal(t, content, string(left))
	}
}
