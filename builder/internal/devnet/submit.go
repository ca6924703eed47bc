package devnet

import (
	"mime"
	"net/http"
)

// constructor is how the submit API writes a Haskell value.
type constructor struct {
	Tag      string `json:"tag"`
	Contents any    `json:"contents"`
}

type validationError struct {
	Kind   string   `json:"kind"`
	Era    string   `json:"era"`
	Errors []string `json:"error"`
}

func (d *Devnet) serveSubmit(w http.ResponseWriter, r *http.Request) {
	signed, ok := readPost(w, r, maxBody)
	if !ok {
		return
	}
	d.requests.count("submit")
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/cbor" {
		w.WriteHeader(http.StatusUnsupportedMediaType)
		return
	}
	hash, rejection := d.submit(signed)
	if rejection == nil {
		writeJSON(w, http.StatusAccepted, hash)
		return
	}
	failure := constructor{"TxCmdTxReadError", []string{rejection.Error()}}
	if !rejection.malformed() {
		refusal := validationError{Kind: "ShelleyTxValidationError", Era: "ShelleyBasedEraConway", Errors: rejection.nodeErrors()}
		failure = constructor{"TxCmdTxSubmitValidationError", constructor{"TxValidationErrorInCardanoMode", refusal}}
	}
	writeJSON(w, http.StatusBadRequest, constructor{"TxSubmitFail", failure})
}
