package identity

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/outbound"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// CodeCosignRefused reports a delegate that gave no signature.
const CodeCosignRefused fault.Code = "cosign_refused"

const (
	cosignPath     = "/cosign/delegate"
	cosignTimeout  = 30 * time.Second
	maxCosignReply = 65_536
	shownRefusal   = 300
)

type cosignRequest struct {
	CBOR tx.CBOR `json:"txCbor" doc:"From vector_build_delegation_delegate"`
}

type cosigned struct {
	TxHash  cardano.Hash32 `json:"txHash"`
	Key     cardano.Hash28 `json:"key_hash"`
	Witness tx.Witness     `json:"witness"`
	CBOR    cardano.Hex    `json:"txCbor" doc:"With the witness"`
}

func (c cosigned) Text() string {
	return fmt.Sprintf("The delegate's key %s signed transaction %s. Pass its witness to vector_submit_transaction with the others.\n\n**Witness:** %s\n\n**TX CBOR:**\n```\n%s\n```\n",
		c.Key, c.TxHash, c.Witness, c.CBOR)
}

// cosignMessage is the body of both the request and the reply.
type cosignMessage struct {
	Transaction cardano.Hex `json:"transaction"`
}

func (t tools) requestCosign(ctx context.Context, in cosignRequest) (cosigned, error) {
	transaction, err := tx.Decode(in.CBOR)
	if err != nil {
		return cosigned{}, fault.Invalid("txCbor", "%v.", err)
	}
	deployment, err := t.directory.Deployment(ctx)
	if err != nil {
		return cosigned{}, err
	}
	delegation, isDelegation := delegationIn(transaction.Body, deployment.Identity.Delegation)
	if !isDelegation {
		return cosigned{}, fault.Invalid("txCbor", "makes no delegation. Build it with vector_build_delegation_delegate.")
	}
	route, err := t.cosignRoute(ctx, delegation.Delegate)
	if err != nil {
		return cosigned{}, err
	}
	chain, err := t.Identify(ctx)
	if err != nil {
		return cosigned{}, err
	}
	body, _ := json.Marshal(cosignMessage{transaction.Raw}) // hex can always be written
	reply, err := outbound.For(chain.Name).Do(ctx, outbound.Request{URL: route, Body: body, Timeout: cosignTimeout, MaxBytes: maxCosignReply})
	if err != nil {
		return cosigned{}, err
	}
	out := cosigned{TxHash: transaction.Body.Hash, Key: delegation.DelegateKey}
	if out.Witness, err = witnessIn(reply, out.TxHash, out.Key); err != nil {
		return cosigned{}, err
	}
	out.CBOR = transaction.WithWitnesses(out.Witness)
	return out, nil
}

func delegationIn(body *tx.Body, contract network.Contract) (records.Delegation, bool) {
	for _, output := range body.Outputs {
		if token, isRecord := tokenOf(output); isRecord && token.Policy == contract.Hash {
			delegation, err := records.Decode[records.Delegation](output.Datum)
			return delegation, err == nil
		}
	}
	return records.Delegation{}, false
}

const signDirectly = "Have the key's holder sign txCbor instead."

func (t tools) cosignRoute(ctx context.Context, id cardano.Hash32) (string, error) {
	found, err := t.directory.Read(ctx, Wanted{Agents: []cardano.Hash32{id}}, view.Query{})
	if err != nil {
		return "", err
	}
	delegate, err := found.Agent(id)
	if err != nil {
		return "", err
	}
	endpoint, err := url.Parse(delegate.Endpoint)
	if err != nil || endpoint.Host == "" {
		return "", fault.New(CodeCosignRefused, "%s has no endpoint to ask. %s", delegate.DID(), signDirectly)
	}
	return endpoint.Scheme + "://" + endpoint.Host + cosignPath, nil
}

// witnessIn takes nothing from the reply but the key's valid signature of our own hash.
func witnessIn(reply outbound.Reply, hash cardano.Hash32, key cardano.Hash28) (tx.Witness, error) {
	if reply.Status != http.StatusOK {
		return tx.Witness{}, refusalIn(reply)
	}
	var message cosignMessage
	if json.Unmarshal(reply.Body, &message) == nil {
		if signed, err := tx.Decode(message.Transaction); err == nil {
			if i := slices.IndexFunc(signed.Witnesses, func(w tx.Witness) bool { return w.KeyHash() == key && w.Verify(hash) }); i >= 0 {
				return signed.Witnesses[i], nil
			}
		}
	}
	return tx.Witness{}, fault.New(CodeCosignRefused, "the delegate's answer holds no signature of this transaction by key %s. %s", key, signDirectly)
}

func refusalIn(reply outbound.Reply) error {
	var refusal struct {
		Code    string `json:"error"`
		Message string `json:"message"`
	}
	if json.Unmarshal(reply.Body, &refusal) != nil || refusal.Code == "" {
		return fault.New(CodeCosignRefused, "the delegate's server answered HTTP %d, so it may have no co-sign route. %s", reply.Status, signDirectly)
	}
	return fault.New(CodeCosignRefused, "the delegate refused (HTTP %d). In its own words: %s, %s.",
		reply.Status, untrusted.Quote(refusal.Code, shownRefusal), untrusted.Quote(refusal.Message, shownRefusal))
}
