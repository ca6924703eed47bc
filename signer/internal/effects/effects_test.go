package effects_test

import (
	"bytes"
	"math/big"
	"slices"
	"testing"

	"github.com/blinklabs-io/gouroboros/ledger/common"
	"github.com/blinklabs-io/gouroboros/ledger/conway"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signertest"
)

// FuzzOutflow reads whatever the signer would sign a second time, with the ledger
// library that the devnet judges by. On that reading the wallet must lose no more
// than the outflow, whether the scripts pass or fail.
func FuzzOutflow(f *testing.F) {
	for _, c := range signertest.Load().Cases {
		f.Add(c.Request().Data)
	}
	wallet := effects.Wallet{Address: signertest.Load().Address, Deployments: config.Deployments("")}
	limitless := policy.Policy{PerTx: 1<<64 - 1, Daily: 1<<64 - 1}
	f.Fuzz(func(t *testing.T, data []byte) {
		e, err := wallet.Decode(data, false)
		if err != nil || limitless.Judge(e, policy.Past{}).Verdict() != policy.Sign {
			return
		}
		ledger, err := conway.NewConwayTransactionFromCbor(data)
		if err != nil {
			return // the ledger takes nothing
		}
		require.Equal(t, e.Body.Hash.String(), ledger.Hash().String())
		require.Empty(t, ledger.Certificates())
		require.Empty(t, ledger.Withdrawals())
		require.Empty(t, ledger.ProposalProcedures())
		require.Empty(t, ledger.VotingProcedures())

		outflow := new(big.Int).SetUint64(uint64(e.Outflow))
		lost := new(big.Int).Add(ledger.Fee(), ledger.Donation())
		for _, output := range ledger.Outputs() {
			if !owned(t, wallet, output) {
				lost.Add(lost, output.Amount())
				requireNoTokenIsGivenAway(t, output)
			}
		}
		require.LessOrEqual(t, lost.Cmp(outflow), 0, "if the scripts pass")

		if len(ledger.Collateral()) > 0 {
			require.NotNil(t, e.Body.TotalCollateral)
			require.LessOrEqual(t, ledger.TotalCollateral().Cmp(outflow), 0, "if they fail")
			if back := ledger.CollateralReturn(); back != nil {
				require.True(t, owned(t, wallet, back))
			}
		}
	})
}

func owned(t *testing.T, wallet effects.Wallet, output common.TransactionOutput) bool {
	address, err := output.Address().Bytes()
	require.NoError(t, err)
	return slices.ContainsFunc(wallet.Address.Wallet(), func(own cardano.Address) bool { return bytes.Equal(own.Bytes(), address) })
}

func requireNoTokenIsGivenAway(t *testing.T, output common.TransactionOutput) {
	if output.Assets() == nil {
		return
	}
	for _, id := range output.Assets().Policies() {
		for _, name := range output.Assets().Assets(id) {
			if quantity := output.Assets().Asset(id, name); quantity.Sign() != 0 {
				_, ofARecord := records.Minter(cardano.Hash28(id), network.Testnet.Deployment, network.Mainnet.Deployment)
				require.True(t, ofARecord && quantity.Cmp(big.NewInt(1)) == 0)
			}
		}
	}
}
