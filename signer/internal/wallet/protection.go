package wallet

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/signer/internal/config"
)

// Protection says whether a wallet is sealed, and how that stands.
type Protection struct {
	Sealed bool `json:"sealed"`
	// Process is the id of the service, while the wallet is unlocked.
	Process int `json:"serviceProcess,omitzero"`
	// Unaccepted means that the policy file is not the policy in force.
	Unaccepted bool `json:"policyUnaccepted,omitzero"`

	config config.Config
}

// Protection looks for the service, so it must come before confinement.
func (w *Wallet) Protection() (p Protection, err error) {
	if p = (Protection{Sealed: w.Sealed(), config: w.Config}); !p.Sealed {
		return p, nil
	}
	proposal, unreadable := w.Propose()
	p.Unaccepted = unreadable != nil || proposal.Next.Text != proposal.Current.Text
	p.Process, err = w.Service().Process()
	return p, err
}

func (p Protection) String() string {
	text := fmt.Sprintf("The wallet is sealed and unlocked, in process %d.", p.Process)
	switch {
	case !p.Sealed:
		return "The wallet has no passphrase, so the limits bind only an agent without a shell. One with a shell as this OS user can read the key, " +
			"edit the policy and approve. `" + p.config.Command("seal") + "` stops that for a stored wallet."
	case p.Process == 0:
		text = "The wallet is sealed and LOCKED. Run `" + p.config.Command("unlock") + "`."
	}
	if p.Unaccepted {
		text += " The policy file has changes that are NOT in force until you run `" + p.config.Command("policy accept") + "`."
	}
	return text
}
