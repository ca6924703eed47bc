package jobs

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

type mainnetSigner struct{}

func (mainnetSigner) Call(context.Context, string, []byte) (jsontext.Value, error) {
	return fmt.Appendf(nil, `{"address":%q,"network":"mainnet"}`, testbed.NewWallet("buyer").Address), nil
}

func TestAVaultsDatumExcusesNoPaymentElsewhere(t *testing.T) {
	o, c := order{Delegation: cardano.Sum32(nil)}, client{courier.New(courier.Config{Signer: mainnetSigner{}})}
	check := c.paysOnly(t.Context(), func(_ int, output cardano.Output) bool { return o.mayPost(1, output) })
	paying := func(to cardano.Address) *tx.Tx {
		return &tx.Tx{Body: &tx.Body{Outputs: []cardano.Output{{Address: to, Datum: records.Encode(records.Vault{Returned: true})}}}}
	}
	honest := paying(network.Mainnet.Deployment.Market.Vault.Address())
	assert.NoError(t, check(honest))
	assert.Error(t, check(paying(testbed.NewWallet("thief").Address)))
	assert.Error(t, check(paying(network.Devnet.Deployment.Market.Vault.Address())))

	honest.Body.TotalCollateral = new(maxFee + 1)
	assert.Error(t, check(honest), "a script that fails would forfeit it")
}
