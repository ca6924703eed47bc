package audit

import (
	"encoding/json/jsontext"
	"encoding/json/v2"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Accepted is the policy of a sealed wallet, as its owner last accepted it. It takes the
// place of the policy file and of the variables.
type Accepted struct {
	// File and Text are empty if there was no policy file.
	File    string           `json:"file,omitempty"`
	Text    string           `json:"text,omitempty"`
	PerTx   *amount.Lovelace `json:"perTransaction,omitzero"`
	Daily   *amount.Lovelace `json:"daily,omitzero"`
	Network string           `json:"network,omitempty"`
}

// Digest stands for all of it.
func (a Accepted) Digest() cardano.Hash32 {
	encoded, _ := json.Marshal(a, jsontext.AllowInvalidUTF8(true)) // nothing in it can fail
	return cardano.Sum32(encoded)
}

var acceptedKey = []byte("accepted")

// Accepted gives the policy of a sealed wallet.
func (t *Tx) Accepted() (Accepted, error) {
	a, found, err := getJSON[Accepted](t.meta, acceptedKey)
	if !found {
		return a, damage("it is not a sealed wallet's log")
	}
	return a, err
}

// Accept puts a policy in force, and records that.
func (t *Tx) Accept(a Accepted) error {
	if err := putJSON(t.meta, acceptedKey, a); err != nil {
		return err
	}
	t.PolicyFile = a.File
	record := Record{Event: PolicyAccepted, By: ByOwner}
	if a.Text != "" {
		record.Policy = cardano.Sum32([]byte(a.Text))
	}
	return t.Append(record)
}
