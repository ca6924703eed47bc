package keys

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha512"
	"encoding/binary"
	"slices"

	"filippo.io/edwards25519"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	hardened = 1 << 31
	// MaxAccount is the highest account index.
	MaxAccount = hardened - 1

	purposeCIP1852 = 1852
	coinTypeAda    = 1815
	rolePayment    = 0
	roleStake      = 2
)

// Account is the BIP32-Ed25519 key at m/1852'/1815'/account': the scalar, the
// nonce key and the chain code, 32 bytes each. It is secret.
type Account [96]byte

// extended is a key at any level of the tree.
type extended Account

// DeriveAccount gives one account of a mnemonic, by Icarus (CIP-3) with no passphrase.
func DeriveAccount(mnemonic string, index uint32) (Account, error) {
	entropy, err := entropyOf(mnemonic)
	if err != nil {
		return Account{}, err
	}
	root, err := pbkdf2.Key(sha512.New, "", entropy, 4096, len(extended{}))
	if err != nil {
		return Account{}, err
	}
	root[0] &= 0b1111_1000
	root[31] = root[31]&0b0001_1111 | 0b0100_0000
	return Account(extended(root).child(hardened | purposeCIP1852).child(hardened | coinTypeAda).child(hardened | index)), nil
}

// Key gives the account's first payment key at its base address. The source says
// where the account came from, for the owner to read.
func (a Account) Key(source string) *Key {
	named := func(name Name) *Key {
		secret := extended(a).child(roles[name.Use]).child(name.Index)
		key := newKey(secret[:64], source)
		key.public.Name, key.public.Address = name, cardano.EnterpriseAddress(key.public.Hash())
		return key
	}
	key, stake := named(Name{}), extended(a).child(roleStake).child(0)
	key.public.Address, key.coSigner = cardano.BaseAddress(key.public.Hash(), cardano.Sum28(publicOf(stake[:32]))), named
	return key
}

func (k extended) child(index uint32) (child extended) {
	domain, parent := byte(0), k[:64]
	if index < hardened {
		domain, parent = 2, publicOf(k[:32])
	}
	mac := func(domain byte) []byte {
		h := hmac.New(sha512.New, k[64:])
		h.Write(binary.LittleEndian.AppendUint32(slices.Concat([]byte{domain}, parent), index))
		return h.Sum(nil)
	}
	z := mac(domain)
	addScaled(child[:32], k[:32], z[:28], 8)
	addScaled(child[32:64], k[32:64], z[32:], 1)
	copy(child[64:], mac(domain + 1)[32:])
	return child
}

// addScaled sets sum to x + factor*y, little-endian, modulo the size of sum.
func addScaled(sum, x, y []byte, factor uint) {
	var carry uint
	for i := range sum {
		carry += uint(x[i])
		if i < len(y) {
			carry += factor * uint(y[i])
		}
		sum[i], carry = byte(carry), carry>>8
	}
}

// scalarOf reduces up to 64 little-endian bytes, without clamping them.
func scalarOf(littleEndian []byte) *edwards25519.Scalar {
	var wide [64]byte
	copy(wide[:], littleEndian)
	scalar, _ := edwards25519.NewScalar().SetUniformBytes(wide[:]) // fails only for another length
	return scalar
}

func publicOf(scalar []byte) []byte {
	return new(edwards25519.Point).ScalarBaseMult(scalarOf(scalar)).Bytes()
}
