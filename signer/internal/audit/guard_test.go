package audit_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
)

var secret = []byte("of the wallet")

func sealed(t *testing.T) (config.Config, *audit.Log) {
	c := scratch(t)
	log := used(t, c)
	require.NoError(t, log.Seal(secret))
	t.Cleanup(log.Close)
	require.NoError(t, spend(log, 4))
	return c, log
}

func guardAgain(c config.Config, secret []byte) error {
	log := audit.New(c, nil)
	defer log.Close()
	return log.Guard(secret)
}

// editEntries changes the file as any program of the same user could.
func editEntries(t *testing.T, c config.Config, change func(*bbolt.Tx) error) {
	db, err := bbolt.Open(c.AuditLog, 0o600, nil)
	require.NoError(t, err)
	require.NoError(t, errors.Join(db.Update(change), db.Close()))
}

func TestOnlyAHolderOfTheSecretChangesASealedLog(t *testing.T) {
	c, _ := sealed(t)
	require.NoError(t, guardAgain(c, secret))
	require.ErrorContains(t, guardAgain(c, []byte("another")), "did not have the wallet's key")
	keyless := audit.New(c, nil)
	require.ErrorContains(t, spend(keyless, 1), "is a sealed wallet's")

	require.NoError(t, keyless.Unseal())
	require.NoError(t, spend(keyless, 1))
	require.ErrorContains(t, guardAgain(c, secret), "did not have the wallet's key")
}

func TestNoEditOfASealedLogBearsOnADecision(t *testing.T) {
	denied := audit.Subject{TxHash: cardano.Hash32{1}}
	empty := func(name string) func(*bbolt.Tx) error {
		return func(tx *bbolt.Tx) error {
			if err := tx.DeleteBucket([]byte(name)); err != nil {
				return err
			}
			_, err := tx.CreateBucket([]byte(name))
			return err
		}
	}
	for name, change := range map[string]func(*bbolt.Tx) error{
		"spending forgotten": empty("spending"),
		"denial forgotten":   empty("outcomes"),
		"hold added":         func(tx *bbolt.Tx) error { return tx.Bucket([]byte("holds")).Put([]byte("key"), []byte("approved")) },
	} {
		t.Run(name, func(t *testing.T) {
			c, running := sealed(t)
			require.NoError(t, running.Update(func(tx *audit.Tx) error { return tx.Settle(denied, audit.Denied) }))
			editEntries(t, c, change)
			require.NoError(t, running.Update(func(tx *audit.Tx) error {
				past, spentErr := tx.Past(policy.Budgets{})
				outcome, outcomeErr := tx.Outcome(denied)
				holds, holdsErr := tx.Holds()
				assert.EqualValues(t, 670, past.Coin.Day)
				assert.Equal(t, audit.Denied, outcome)
				assert.Empty(t, holds)
				return errors.Join(spentErr, outcomeErr, holdsErr)
			}))
			require.ErrorContains(t, guardAgain(c, secret), "did not have the wallet's key")
		})
	}
}

func TestAFailedTransactionLeavesTheProofTrue(t *testing.T) {
	c, running := sealed(t)
	require.Error(t, running.Update(func(tx *audit.Tx) error {
		require.NoError(t, tx.Settle(audit.Subject{}, audit.Signed))
		return errors.New("no")
	}))
	require.NoError(t, spend(running, 1))
	require.NoError(t, guardAgain(c, secret))
}

func TestAPauseLeftBesideASealedLogIsTakenUp(t *testing.T) {
	c, running := sealed(t)
	require.NoError(t, audit.New(c, nil).Restrict(audit.Restriction{By: audit.ByOwner, Reason: "holiday"}))
	assert.True(t, isPaused(t, running))
	require.NoError(t, running.Update(func(*audit.Tx) error { return nil }))
	var last strings.Builder
	require.NoError(t, running.Export(&last, 1))
	assert.Contains(t, last.String(), `"event":"paused","by":"owner","reason":"holiday"`)
	left, err := os.ReadDir(c.AuditLog + ".pending")
	require.NoError(t, err)
	assert.Empty(t, left)
}
