package devnet

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
)

// koiosQuery answers with the page that the URL asks for, and the count of all rows.
type koiosQuery func(d *Devnet, body []byte, p paging) (page any, shown, total int, err *koiosError)

var koiosQueries = map[string]koiosQuery{
	"tip":               queryOf((*Devnet).tipRows, nil),
	"genesis":           queryOf((*Devnet).genesisRows, nil),
	"address_txs":       queryOf((*Devnet).addressTxs, addressTxColumns),
	"address_info":      queryOf((*Devnet).addressInfo, nil),
	"asset_utxos":       queryOf((*Devnet).assetUTxOs, assetUTxOColumns),
	"asset_txs":         queryOf((*Devnet).assetTxs, addressTxColumns),
	"policy_asset_info": queryOf((*Devnet).policyAssets, policyAssetColumns),
	"tx_info":           queryOf((*Devnet).txInfo, nil),
	"tx_status":         queryOf((*Devnet).txStatus, nil),
	"tx_metadata":       queryOf((*Devnet).txMetadata, nil),
	"script_info":       queryOf((*Devnet).scriptInfo, nil),
	"datum_info":        queryOf((*Devnet).datumInfo, nil),
}

// koiosError is a refusal by PostgREST, on which Koios runs.
type koiosError struct {
	status int
	body   koios.Error
}

func refuseQuery(status int, code, format string, args ...any) *koiosError {
	return &koiosError{status, koios.Error{Code: code, Message: fmt.Sprintf(format, args...)}}
}

func queryOf[Body, Row any](rowsOf func(*Devnet, Body) []Row, known columns[Row]) koiosQuery {
	return func(d *Devnet, text []byte, p paging) (any, int, int, *koiosError) {
		var body Body
		if err := json.Unmarshal(text, &body, json.RejectUnknownMembers(true)); errors.Is(err, json.ErrUnknownName) {
			return nil, 0, 0, refuseQuery(http.StatusNotFound, koios.UnknownArgument, "Could not find a function with these parameters: %v", err)
		} else if err != nil {
			return nil, 0, 0, refuseQuery(http.StatusBadRequest, "22023", "%v", err)
		}
		d.mu.RLock()
		rows := rowsOf(d, body)
		d.mu.RUnlock()
		rows, refused := known.arrange(rows, p)
		if refused != nil {
			return nil, 0, 0, refused
		}
		page := rows[min(p.offset, len(rows)):]
		page = page[:min(p.limit, len(page))]
		return page, len(page), len(rows), nil
	}
}

type paging struct {
	order         []string
	filters       url.Values
	limit, offset int
}

func pagingOf(query url.Values) paging {
	p := paging{limit: koios.MaxRows, filters: url.Values{}}
	for name := range query {
		value := query.Get(name)
		number, err := strconv.Atoi(value)
		switch isCount := err == nil && number >= 0; {
		case name == "order":
			p.order = strings.Split(value, ",")
		case name == "limit" && isCount:
			p.limit = min(number, koios.MaxRows)
		case name == "offset" && isCount:
			p.offset = number
		default:
			p.filters[name] = query[name]
		}
	}
	return p
}

// koiosGets are the queries that answer a GET, with their arguments in the URL.
var koiosGets = []string{"tip", "genesis", "asset_txs", "policy_asset_info"}

// takeArguments moves a query's own arguments from a URL's parameters into a JSON body.
func takeArguments(parameters url.Values) []byte {
	arguments := map[string]string{}
	for name := range parameters {
		if strings.HasPrefix(name, "_") {
			arguments[name] = parameters.Get(name)
			parameters.Del(name)
		}
	}
	body, _ := json.Marshal(arguments, tolerant) // any texts can be written
	return body
}

func (d *Devnet) serveKoios(w http.ResponseWriter, r *http.Request, name string) {
	query := koiosQueries[name]
	if query == nil {
		writeJSON(w, http.StatusNotFound, koios.Error{Code: koios.UnknownArgument, Message: fmt.Sprintf("the devnet does not serve %.40q", name)})
		return
	}
	d.requests.count(name)
	parameters := r.URL.Query()
	body := takeArguments(parameters)
	if r.Method != http.MethodGet || !slices.Contains(koiosGets, name) {
		var ok bool
		if body, ok = readPost(w, r, cmp.Or(d.config.KoiosMaxBody, koios.MaxBody)); !ok {
			return
		}
	}
	p := pagingOf(parameters)
	page, shown, total, refused := query(d, body, p)
	if refused != nil {
		writeJSON(w, refused.status, refused.body)
		return
	}
	span, count, counted := "*", "*", strings.Contains(r.Header.Get("Prefer"), "count=")
	if shown > 0 {
		span = fmt.Sprintf("%d-%d", p.offset, p.offset+shown-1)
	}
	if counted {
		count = strconv.Itoa(total)
	}
	w.Header().Set("Content-Range", span+"/"+count)
	switch {
	case counted && p.offset > total:
		writeJSON(w, http.StatusRequestedRangeNotSatisfiable, koios.Error{Code: "PGRST103", Message: "Requested range not satisfiable"})
	case counted && shown < total:
		writeJSON(w, http.StatusPartialContent, page)
	default:
		writeJSON(w, http.StatusOK, page)
	}
}
