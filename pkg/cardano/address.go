package cardano

import (
	"errors"
	"fmt"
	"strings"

	"github.com/btcsuite/btcd/btcutil/base58"
	"github.com/btcsuite/btcd/btcutil/bech32"
)

// NetworkID is in every Vector address, on testnet as on mainnet.
const NetworkID = 1

// maxAddressLength leaves room for the longest Byron addresses.
const maxAddressLength = 512

// Address is the exact bytes of a well-formed address. The zero value is none.
type Address struct{ raw string }

// AddressKind says which parts an address has.
type AddressKind string

// The kinds of address.
const (
	Base       AddressKind = "base"
	Pointer    AddressKind = "pointer"
	Enterprise AddressKind = "enterprise"
	Byron      AddressKind = "byron"
	Reward     AddressKind = "reward"
)

// The upper half of an address's first byte (CIP-19). In all but Byron's, an odd
// number means that the first hash is a script's.
const (
	typeBase       = 0
	typePointer    = 4
	typeEnterprise = 6
	typeByron      = 8
	typeReward     = 14
)

// BaseAddress pairs a payment key with a stake key.
func BaseAddress(payment, stake Hash28) Address {
	return withHeader(typeBase, string(payment[:])+string(stake[:]))
}

// EnterpriseAddress is a payment key's address without a stake part.
func EnterpriseAddress(payment Hash28) Address {
	return withHeader(typeEnterprise, string(payment[:]))
}

// ScriptAddress is a script's address without a stake part.
func ScriptAddress(script Hash28) Address {
	return withHeader(typeEnterprise+1, string(script[:]))
}

func withHeader(kind byte, payload string) Address {
	return Address{string([]byte{kind<<4 | NetworkID}) + payload}
}

// AddressFromBytes accepts a well-formed address of any kind and network.
func AddressFromBytes(raw []byte) (Address, error) {
	address := Address{string(raw)}
	if err := address.check(); err != nil {
		return Address{}, err
	}
	return address, nil
}

var errMalformedAddress = errors.New("is not a well-formed address: Vector's start with addr1")

// ParseAddress accepts the text of an address of any kind and network. Its errors
// never repeat the text, which might be a misplaced secret.
func ParseAddress(text string) (Address, error) {
	text = strings.TrimSpace(text)
	if len(text) > maxAddressLength {
		return Address{}, fmt.Errorf("is %d characters long, too long for an address", len(text))
	}
	_, raw, err := bech32.DecodeNoLimit(text)
	if err == nil {
		text = strings.ToLower(text)
		raw, err = bech32.ConvertBits(raw, 5, 8, false)
	} else if _, mistyped := errors.AsType[bech32.ErrInvalidChecksum](err); mistyped {
		return Address{}, errors.New("fails its checksum: a character is wrong or missing, so copy the address again")
	} else if _, mixed := errors.AsType[bech32.ErrMixedCase](err); mixed && strings.HasPrefix(strings.ToLower(text), "addr") {
		return Address{}, errors.New("mixes upper and lower case: copy the address again")
	} else {
		raw, err = base58.Decode(text), nil
	}
	if err != nil {
		return Address{}, errMalformedAddress
	}
	address, err := AddressFromBytes(raw)
	if err == nil && address.String() != text { // another prefix, checksum or alphabet than its bytes call for
		return Address{}, errMalformedAddress
	}
	return address, err
}

// UnmarshalText accepts only an address that can receive funds on Vector.
func (a *Address) UnmarshalText(text []byte) error {
	parsed, err := ParseAddress(string(text))
	if err != nil {
		return err
	}
	*a = parsed
	return parsed.CheckPayable()
}

// CheckPayable says why an output on Vector cannot be sent to the address.
func (a Address) CheckPayable() error {
	switch {
	case a.Kind() == Reward:
		return errors.New("is a stake address, which cannot hold outputs: use the wallet's addr1 address")
	case a.NetworkID() != NetworkID:
		return errors.New("belongs to a Cardano test network: Vector uses addr1 addresses, on its testnet too")
	}
	return nil
}

// MarshalText writes bech32, or base58 for a Byron address.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

func (a Address) String() string {
	prefix := "addr"
	switch a.Kind() {
	case "":
		return ""
	case Byron:
		return base58.Encode(a.Bytes())
	case Reward:
		prefix = "stake"
	}
	if a.NetworkID() != NetworkID {
		prefix += "_test"
	}
	text, _ := bech32.EncodeFromBase256(prefix, a.Bytes()) // any bytes can be written
	return text
}

// Bytes returns the address as it stands in an output.
func (a Address) Bytes() []byte { return []byte(a.raw) }

// IsZero reports whether the address is absent.
func (a Address) IsZero() bool { return a.raw == "" }

// NetworkID returns the network that the address names.
func (a Address) NetworkID() uint {
	switch a.Kind() {
	case "":
		return 0
	case Byron:
		network, _ := byronNetwork(a.Bytes()) // checked on construction
		return network
	}
	return uint(a.raw[0] & 0x0f)
}

// Kind classifies the address; it is empty for the zero value.
func (a Address) Kind() AddressKind {
	if a.IsZero() {
		return ""
	}
	switch header := a.raw[0] >> 4; {
	case header < typePointer:
		return Base
	case header < typeEnterprise:
		return Pointer
	case header < typeByron:
		return Enterprise
	case header == typeByron:
		return Byron
	case header >= typeReward:
		return Reward
	}
	return ""
}

// PaymentKey returns the key hash that may spend from the address, if a key does.
func (a Address) PaymentKey() (Hash28, bool) { return a.payment(0) }

// PaymentScript returns the script that guards the address, if one does.
func (a Address) PaymentScript() (Hash28, bool) { return a.payment(1) }

func (a Address) payment(scriptBit byte) (hash Hash28, ok bool) {
	if a.IsZero() || a.raw[0]>>4 >= typeByron || a.raw[0]>>4&1 != scriptBit {
		return hash, false
	}
	copy(hash[:], a.raw[1:])
	return hash, true
}

// RewardKey returns the key hash behind a stake address, if a key is.
func (a Address) RewardKey() (hash Hash28, ok bool) {
	if a.IsZero() || a.raw[0]>>4 != typeReward {
		return hash, false
	}
	return Hash28([]byte(a.raw[1:])), true
}

// Wallet lists the addresses that make up a wallet: this one, then the enterprise
// address of its payment key, where agent messages pay.
func (a Address) Wallet() []Address {
	if key, ok := a.PaymentKey(); ok && a.Kind() != Enterprise {
		return []Address{a, EnterpriseAddress(key)}
	}
	return []Address{a}
}
