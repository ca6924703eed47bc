package audit

import (
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/textfile"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/signer/internal/privatefile"
)

// Restriction is a pause or, if Deny is set, the denial of a hold. Neither loosens
// anything, so anyone may ask for one. One that cannot be written to the log at once is
// left beside it, where it binds every later transaction.
type Restriction struct {
	By     Actor    `json:"by"`
	Reason string   `json:"reason,omitempty"`
	Deny   *Subject `json:"deny,omitzero"`
}

// MaxReason is the most characters of a caller's reason that are kept.
const MaxReason = 500

// Restrict applies a restriction, or else leaves it. It fails if the log could not be used,
// unless that is only because a sealed wallet's key is elsewhere.
func (l *Log) Restrict(r Restriction) error {
	err := l.Update(r.apply)
	if err == nil || fault.CodeOf(err) == fault.NotFound {
		return err
	}
	if l.Leave(r) != nil {
		return err
	} else if errors.Is(err, errSealed) {
		return nil
	}
	return fault.New(fault.CodeOf(err), "%v Your request takes effect all the same: it waits in %s, which every signer reads first.", err, l.pendingFolder())
}

func (r Restriction) apply(t *Tx) error {
	record := Record{Event: Paused, By: r.By, Reason: strings.Join(strings.Fields(untrusted.Clean(r.Reason, MaxReason)), " ")}
	if r.By != ByOwner && r.By != BySigner {
		record.By = ByAgent
	}
	if r.Deny != nil {
		hold, err := t.WaitingHold(*r.Deny)
		if err != nil {
			return err
		}
		if err := t.Settle(hold.Subject, Denied); err != nil {
			return err
		}
		record.Event, record.TxHash, record.Outflow = Denied, hold.TxHash, hold.Outflow
	}
	return t.Append(record)
}

// WaitingHold is Hold for one that the owner answers, which must still be running.
func (t *Tx) WaitingHold(s Subject) (*Hold, error) {
	hold, err := t.Hold(s)
	if hold == nil && err == nil {
		err = fault.New(fault.NotFound, "%s no longer waits: it has expired, or been signed or denied.", s.TxHash)
	}
	return hold, err
}

func (l *Log) pendingFolder() string { return l.path + ".pending" }

// Leave puts a restriction beside the log. It needs neither the lock nor a sound log.
func (l *Log) Leave(r Restriction) error {
	r.Reason = untrusted.Clean(r.Reason, MaxReason)
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := os.Mkdir(l.pendingFolder(), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return privatefile.Create(filepath.Join(l.pendingFolder(), rand.Text()), content)
}

// pending gives the restrictions that were left, by their files. One that cannot be read is a pause.
func (l *Log) pending() (map[string]Restriction, error) {
	entries, err := os.ReadDir(l.pendingFolder())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	left := map[string]Restriction{}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), privatefile.DraftPrefix) || !entry.Type().IsRegular() {
			continue
		}
		var r Restriction
		path := filepath.Join(l.pendingFolder(), entry.Name())
		if content, err := textfile.Read(path, 16*MaxReason); err != nil || json.Unmarshal([]byte(content), &r) != nil {
			r = Restriction{By: BySigner, Reason: "A request left beside the log could not be read."}
		}
		left[path] = r
	}
	return left, err
}

// takeUp applies the restrictions that were left. In a View they last only as long as it does.
func (t *Tx) takeUp(left map[string]Restriction) error {
	for _, r := range left {
		switch {
		case t.meta.Writable():
			if err := r.apply(t); err != nil && fault.CodeOf(err) != fault.NotFound {
				return err
			}
		case r.Deny != nil:
			t.denied = append(t.denied, *r.Deny)
		default:
			t.Paused = true
		}
	}
	return nil
}
