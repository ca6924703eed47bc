package signing_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/signer/internal/signertest"
)

// BenchmarkSignSealed is BenchmarkSign as the service signs: on a guarded log. It also
// reports how long unlocking takes to check and copy that log.
func BenchmarkSignSealed(b *testing.B) {
	for _, records := range []int{0, 100_000, 1_000_000} {
		b.Run(strconv.Itoa(records), func(b *testing.B) {
			f := signertest.New(b, b.TempDir())
			f.Fill(records)
			defer f.Log.Close()
			start := time.Now()
			require.NoError(b, f.Log.Seal([]byte("secret")))
			unlocking := time.Since(start)
			for b.Loop() {
				f.Wait(time.Millisecond)
				f.Decide(f.Payment(signertest.Stranger, 1))
			}
			b.ReportMetric(unlocking.Seconds(), "s/unlock")
		})
	}
}
