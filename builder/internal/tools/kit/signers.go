package kit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Signers is embedded in a result that says who has yet to sign.
type Signers struct {
	RequiredSigners []ledger.Signer `json:"required_signers"`
	Needed          int             `json:"signaturesNeeded,omitzero" doc:"Set if fewer than all will do, as a native script allows"`
}

// SignersOf presents the ledger's account.
func SignersOf(signers ledger.Signers) Signers {
	shown := Signers{RequiredSigners: slices.Clone(signers.List)}
	if signers.Needed < len(signers.List) {
		shown.Needed = signers.Needed
	}
	return shown
}

// Sentence says who has yet to sign.
func (s Signers) Sentence() string {
	if len(s.RequiredSigners) == 0 {
		return "It needs no more signatures."
	}
	keys := make([]string, len(s.RequiredSigners))
	for i, signer := range s.RequiredSigners {
		keys[i] = fmt.Sprintf("%s %v", signer.Key, signer.Roles)
	}
	return fmt.Sprintf("It still needs %d signature(s), from: %s.", cmp.Or(s.Needed, len(keys)), strings.Join(keys, ", "))
}

// AddRole names the part that a signer plays in a contract, such as "controller".
func (s Signers) AddRole(key cardano.Hash28, role ledger.Role) {
	for i, signer := range s.RequiredSigners {
		if signer.Key == key && !slices.Contains(signer.Roles, role) {
			s.RequiredSigners[i].Roles = append(slices.Clip(signer.Roles), role)
		}
	}
}

// howToSign is a build's next step.
func howToSign(signers ledger.Signers) string {
	isNative := func(signer ledger.Signer) bool { return slices.Contains(signer.Roles, ledger.RoleNative) }
	switch {
	case len(signers.List) > 1:
		return fmt.Sprintf(`Nothing is sent yet. It needs %d of the %d keys in required_signers. Each holder passes txCbor to vector_signer_sign, naming the key if it is not the wallet's, as in key "shared-0". Pass txHash and the witnesses to vector_submit_transaction, together or one at a time.`,
			signers.Needed, len(signers.List))
	case slices.ContainsFunc(signers.List, isNative): // the signer reads the script, which the body lacks
		return "Nothing is sent yet. Pass txCbor to vector_signer_sign, then txHash and its witness to vector_submit_transaction."
	default:
		return "Nothing is sent yet. Pass txBody and txHash to vector_signer_sign, then txHash and its witness to vector_submit_transaction."
	}
}
