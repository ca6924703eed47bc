package e2e

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

const (
	oneAP3X = amount.PerAP3X

	instantBlocks = "0"
	blocksOnCall  = "1h"
)

// stage is a devnet, a builder and one signer.
type stage struct {
	harness.Builder
	t      *testing.T
	chain  harness.Devnet
	signer harness.Signer
	wallet cardano.Address
}

func newStage(t *testing.T, blockInterval string) stage {
	t.Parallel()
	chain := harness.StartChain(t, blockInterval)
	return stage{Builder: chain.Builder("VECTOR_RATE_LIMIT_PER_MINUTE=100000"), t: t, chain: chain}.withNewSigner()
}

func (s stage) withNewSigner() stage {
	s.signer = harness.StartSigner(s.t)
	s.wallet = cardano.Must[cardano.Address](s.signer.Address)
	return s
}

func (s stage) give(coin amount.Lovelace, tokens ...cardano.Token) cardano.UTxO {
	return s.chain.Give(s.signer.Address, coin, tokens...)
}

// own adds the wallet to a build's arguments.
func (s stage) own(parts ...harness.Args) harness.Args {
	args := harness.Args{"changeAddress": s.signer.Address}
	for _, part := range parts {
		maps.Copy(args, part)
	}
	return args
}

func (s stage) run(tool string, parts ...harness.Args) harness.Result {
	s.t.Helper()
	return s.Run(s.signer, tool, s.own(parts...))
}

// runApproved is run for what the signer must hold for its owner.
func (s stage) runApproved(tool string, parts ...harness.Args) harness.Result {
	s.t.Helper()
	built := s.OK(tool, s.own(parts...))
	s.signer.Approve(built)
	s.Await(s.Submit(s.signer, built))
	return built
}

func (s stage) refuses(tool string, args harness.Args, code string, phrases ...string) {
	s.t.Helper()
	refusal := s.Refused(tool, args)
	assert.Equal(s.t, code, refusal.Code(), refusal.Text)
	for _, phrase := range phrases {
		assert.Contains(s.t, refusal.Text, phrase)
	}
}

func (s stage) balance() int64 { return s.Balance(s.signer.Address) }

func payTo(recipient, ap3x string) harness.Args {
	return harness.Args{"recipientAddress": recipient, "amount": ap3x}
}

func decoded(t require.TestingT, built harness.Result) *tx.Tx {
	transaction, err := tx.Decode(cardano.Must[cardano.Hex](built.Get("txCbor").String()))
	require.NoError(t, err)
	return transaction
}

func feesOf(builds ...harness.Result) (sum int64) {
	for _, built := range builds {
		sum += built.Get("fee").Int()
	}
	return sum
}

var testPolicy = cardano.Sum28([]byte("a test policy"))

func tokenNamed(name string, quantity amount.Quantity) cardano.Token {
	return cardano.Token{Asset: cardano.Asset{Policy: testPolicy, Name: name}, Quantity: quantity}
}

// manyTokens have names of 32 bytes.
func manyTokens(first, count int) []cardano.Token {
	tokens := make([]cardano.Token, count)
	for i := range tokens {
		tokens[i] = tokenNamed(fmt.Sprintf("%032d", first+i), 1)
	}
	return tokens
}
