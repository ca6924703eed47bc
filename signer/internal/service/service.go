// Package service is the process that alone holds an unlocked wallet's key, and its
// clients. As with ssh-agent, any program of the same user may call it. It gives them the
// agent's tools, and carries out an owner's act only for proof of the key.
//
// The passphrase never reaches the socket. A command unseals the key itself and answers a
// challenge with a MAC, from which a look-alike of the service learns nothing.
package service

import (
	"context"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"slices"
	"sync"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
	"github.com/vectormcp/vector-mcp/signer/internal/tools"
)

// Locked is the code of a request that needs the key of a wallet that is locked.
const Locked fault.Code = "locked"

// Wallet is a sealed wallet once its passphrase has been given.
type Wallet struct {
	Config     config.Config `json:"config"`
	AccountKey []byte        `json:"accountKey"`
	KeySource  string        `json:"keySource"`
}

// secret derives a key for one purpose.
func (w Wallet) secret(purpose string) []byte {
	// It fails only for a length that HKDF cannot give.
	secret, _ := hkdf.Key(sha256.New, w.AccountKey, nil, "vector-signer 1 "+purpose, sha256.Size)
	return secret
}

// LogSecret is that of the log's guard.
func (w Wallet) LogSecret() []byte { return w.secret("log") }

// ownersProof shows that a holder of the key asks for this act, on this connection.
func (w Wallet) ownersProof(challenge cardano.Hash32, act []byte) []byte {
	mac := hmac.New(sha256.New, w.secret("owner"))
	mac.Write(challenge[:])
	mac.Write(act)
	return mac.Sum(nil)
}

// service decides by its own memory: the guarded log, and the policy accepted in it.
type service struct {
	wallet Wallet
	log    *audit.Log

	// mu lets no request that began under one policy end under the next.
	mu     sync.RWMutex
	signer *signing.Signer
	tools  []tool.Tool
}

func open(w Wallet) (*service, error) {
	if len(w.AccountKey) != len(keys.Account{}) {
		return nil, errors.New("the service was given no key")
	}
	s := &service{wallet: w, log: audit.New(w.Config, nil)}
	if err := s.log.Open(); err != nil {
		return nil, err
	}
	if err := s.log.Guard(w.LogSecret()); err != nil {
		return nil, err
	}
	s.signer = signing.NewSigner(signing.WalletState{Config: w.Config, Log: s.log}, keys.Account(w.AccountKey).Key(w.KeySource))
	s.tools = tools.All(s.signer)
	_, err := s.signer.UseAccepted()
	return s, err
}

func (s *service) do(act signing.Act) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := (signing.Owner{Log: s.log}).Do(act); err != nil || act.Accept == nil {
		return err
	}
	_, err := s.signer.UseAccepted()
	return err
}

func (s *service) answer(ctx context.Context, challenge cardano.Hash32, r request) (answer reply, err error) {
	if r.Act != nil {
		var act signing.Act
		if !hmac.Equal(r.Proof, s.wallet.ownersProof(challenge, r.Act)) || json.Unmarshal(r.Act, &act) != nil {
			return answer, fault.New(fault.InvalidArgument, "that needs the passphrase of the wallet that is unlocked.")
		}
		return answer, s.do(act)
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	switch {
	case r.Restrict != nil:
		return answer, s.log.Restrict(*r.Restrict)
	case r.Sign != nil:
		r.Sign.By = audit.ByOwner
		decision, err := s.signer.Sign(*r.Sign)
		return reply{Decision: &decision}, err
	}
	called, found := named(s.tools, r.Tool)
	if !found {
		return answer, fault.New(fault.NotFound, "the unlocked wallet runs another version of vector-signer. The owner runs `%s` and `%s`.",
			s.wallet.Config.Command("lock"), s.wallet.Config.Command("unlock"))
	}
	result, err := called.Call(ctx, r.Arguments)
	if err != nil {
		return answer, err
	}
	structured, err := json.Marshal(result, json.Deterministic(true), anyText)
	return reply{Result: &toolResult{structured, result.Text()}}, err
}

func named(all []tool.Tool, name string) (tool.Tool, bool) {
	if i := slices.IndexFunc(all, func(t tool.Tool) bool { return t.Name == name }); i >= 0 {
		return all[i], true
	}
	return tool.Tool{}, false
}
