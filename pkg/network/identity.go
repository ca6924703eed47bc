package network

import "github.com/vectormcp/vector-mcp/pkg/cardano"

// Identity is the deployment of did:vector identities, attestations and delegations.
type Identity struct {
	Registry, Attestation, Delegation Contract
	// Allowlist says which of the first registry's identifiers can be adopted.
	Allowlist Allowlist
	// Arbiter is the dispute module's script (Module-1), the only script that can be a party.
	Arbiter cardano.Hash28
	// Config is the unspendable output that names the Arbiter. ConfigToken marks it,
	// and ConfigHolder guards it.
	Config       cardano.OutRef
	ConfigToken  cardano.Asset
	ConfigHolder cardano.Hash28
}

// Allowlist commits to the identifiers that the first registry minted before it was
// replaced. The zero Allowlist admits every identifier, with an empty proof.
type Allowlist struct {
	Root cardano.Hash32
	Size int
}

// Contracts lists the validators.
func (i Identity) Contracts() []Contract { return []Contract{i.Registry, i.Attestation, i.Delegation} }

const configTokenName = "identity-config"

var mainnetIdentity = Identity{
	Registry:     published("d958b823faaa76977d0a07bd9622e87d8e2c85f6692f7f8e8db77762", "3d4471222e524584180a4358e05517a243effc46d15ef62443a82aaed822de46"),
	Attestation:  published("f07c644e042ead094cc501f443e03a8955dc1f4d0dcd5b387863e042", "55dfa9e05ff96844fd4313f1c7cb7f0c7f900f1cdf50099b0e2abb242da4128d"),
	Delegation:   published("bdc16990b844a8860f28c51bb0e6a469c84bebcd57db699ce204785a", "f6d47a62146b2bc4dabc12454c8a3dbbedf673d45a6edccd1c462d55c8ba8be7"),
	Allowlist:    Allowlist{Root: cardano.Must[cardano.Hash32]("e4b6b17ce4a8f83aa17d3181ea140d2bd76c0cfa8a7c44ad69543800b4a0df01"), Size: 794},
	Arbiter:      hash("f6b094a89b58d5e196a53d6e5ebedcbb837db4a1b16a1477cf98305d"),
	Config:       cardano.Must[cardano.OutRef]("dea7fd5baef73c0216e1098fe9db7a86561666ff4f6f3a44738df8f666cd379b#0"),
	ConfigToken:  cardano.Asset{Policy: hash("c6a8cd37643ec0fffab66807bb53be5903d7ecda887d8af4a085f55a"), Name: configTokenName},
	ConfigHolder: hash("288fea77a0f674c6080aadd8ed3ca42cd5a920bf1f00c0d3e63306e4"),
}

var standInIdentity = Identity{
	Registry:     standIn("68c16e06b3dad88210d2f4edf0f06b2143f93ef6b1cf11e87d7f764b"),
	Attestation:  standIn("fea6ac7588a2380c3d47d395462e2d4b024e55f782c84277483be03f"),
	Delegation:   standIn("33adbd216b28bf00f7da4b8c6ceab89186fb4f6ead285cfb2ed6f733"),
	Arbiter:      mainnetIdentity.Arbiter,
	Config:       mainnetIdentity.Config,
	ConfigToken:  mainnetIdentity.ConfigToken,
	ConfigHolder: mainnetIdentity.ConfigHolder,
}
