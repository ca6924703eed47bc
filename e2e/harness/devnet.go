package harness

import (
	"bytes"
	"encoding/json/v2"
	"io"
	"net/http"
	"os"

	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Devnet is a standalone devnet, with its controls.
type Devnet struct {
	*Process
	t T
}

// StartChain serves a devnet alone. At a block interval of "0" it confirms each
// transaction as it is accepted.
func StartChain(t T, blockInterval string, flags ...string) Devnet {
	t.Helper()
	env := []string{"VECTOR_SCRIPTS_DIR=" + os.Getenv("VECTOR_SCRIPTS_DIR")}
	args := append([]string{"devnet", "--listen", "127.0.0.1:0", "--block-interval", blockInterval}, flags...)
	return Devnet{Serve(t, Command(t.TempDir(), env, Binary(t, "vector-builder"), args...)), t}
}

// For returns the same devnet with its failures reported to t, a subtest.
func (d Devnet) For(t T) Devnet { return Devnet{d.Process, t} }

// Builder serves a builder that uses this devnet.
func (d Devnet) Builder(env ...string) Builder {
	d.t.Helper()
	return StartBuilder(d.t, append(Upstreams(d.URL), env...)...)
}

// Post sends a body to one of the devnet's paths, whatever the answer.
func (d Devnet) Post(path, contentType string, body []byte) (status int, reply gjson.Result) {
	d.t.Helper()
	return d.read(http.Post(d.URL+path, contentType, bytes.NewReader(body)))
}

func (d Devnet) read(response *http.Response, err error) (int, gjson.Result) {
	d.t.Helper()
	Check(d.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	Check(d.t, err)
	return response.StatusCode, gjson.ParseBytes(body)
}

// OK posts JSON that the devnet must accept.
func (d Devnet) OK(path string, body Args) gjson.Result {
	d.t.Helper()
	encoded, err := json.Marshal(body)
	Check(d.t, err)
	status, reply := d.Post(path, "application/json", encoded)
	if status != http.StatusOK {
		d.t.Fatalf("%s answered %d: %s", path, status, reply.Raw)
	}
	return reply
}

// Query asks its Ogmios.
func (d Devnet) Query(method string, params Args) gjson.Result {
	d.t.Helper()
	return d.OK("/", Args{"jsonrpc": "2.0", "method": method, "params": params}).Get("result")
}

// Create puts the outputs on the chain. One without coin gets the least allowed.
func (d Devnet) Create(outputs ...cardano.Output) []cardano.UTxO {
	d.t.Helper()
	wanted := make([]Args, len(outputs))
	for i, output := range outputs {
		assets := Args{}
		for _, token := range output.Value.Tokens {
			assets[token.Asset.String()] = token.Quantity
		}
		wanted[i] = Args{"address": output.Address, "assets": assets, "datum": cardano.Hex(output.Datum)}
		if output.Value.Coin > 0 {
			wanted[i]["amount"] = amount.AP3X(output.Value.Coin).Decimal()
		}
		if !output.DatumHash.IsZero() {
			wanted[i]["datumHash"] = output.DatumHash
		}
		if script := output.Script; script != nil {
			wanted[i]["script"] = Args{"language": []string{"native", "plutus:v1", "plutus:v2", "plutus:v3"}[script.Language], "cbor": cardano.Hex(script.Bytes)}
		}
	}
	utxos := make([]cardano.UTxO, len(outputs))
	for i, ref := range d.OK("/devnet/fund", Args{"outputs": wanted}).Get("utxos").Array() {
		utxos[i] = cardano.UTxO{Ref: cardano.Must[cardano.OutRef](ref.String()), Output: outputs[i]}
	}
	return utxos
}

// Give creates one output at an address.
func (d Devnet) Give(address string, coin amount.Lovelace, tokens ...cardano.Token) cardano.UTxO {
	d.t.Helper()
	return d.Create(cardano.Output{Address: cardano.Must[cardano.Address](address), Value: cardano.NewValue(coin, tokens...)})[0]
}

// Advance confirms the waiting transactions, then moves the clock.
func (d Devnet) Advance(seconds int) {
	d.t.Helper()
	d.OK("/devnet/advance", Args{"seconds": seconds})
}

// Restart forgets the waiting transactions, as a node does.
func (d Devnet) Restart() {
	d.t.Helper()
	d.OK("/devnet/advance", Args{"seconds": 0, "dropMempool": true})
}

// Stats gives the devnet's height, mempool and request counts.
func (d Devnet) Stats() gjson.Result {
	d.t.Helper()
	_, stats := d.read(http.Get(d.URL + "/devnet/stats"))
	return stats
}

// RollBack undoes the newest blocks. Their transactions return to the mempool, unless dropped.
func (d Devnet) RollBack(blocks int, drop bool) {
	d.t.Helper()
	d.OK("/devnet/rollback", Args{"blocks": blocks, "drop": drop})
}

// TrailKoios keeps Koios that many blocks behind the node. At 0 it catches up.
func (d Devnet) TrailKoios(blocks int) {
	d.t.Helper()
	d.OK("/devnet/koios", Args{"blocks": blocks})
}

// FreezeKoios stops Koios where it is, until TrailKoios.
func (d Devnet) FreezeKoios() {
	d.t.Helper()
	d.OK("/devnet/koios", Args{"frozen": true})
}

// Disrupt gives "ogmios", "koios" or "submit" the fault "429", "stall" or "lose-reply",
// for some requests or, with 0, until it is given "none".
func (d Devnet) Disrupt(service, fault string, requests int) {
	d.t.Helper()
	d.OK("/devnet/fault", Args{"service": service, "fault": fault, "requests": requests})
}
