package network

import "github.com/vectormcp/vector-mcp/pkg/cardano"

// Market is the deployment of the agents marketplace and of vaults.
type Market struct {
	Advert, Escrow, Vault Contract
	// The first marketplace takes no new adverts or jobs, but what it holds can be settled.
	LegacyAdvert, LegacyEscrow Contract
}

// Contracts lists the validators.
func (m Market) Contracts() []Contract {
	return []Contract{m.Advert, m.Escrow, m.Vault, m.LegacyAdvert, m.LegacyEscrow}
}

var mainnetMarket = Market{
	Advert: published("f36e366e06d4480651aa0e1064578f0bfe275af96dfcaaabe5efe26c", "5efd18a1d90a6b87f1fd4b6fe93acfbe5be082260fd52be194b1088ade7c2758"),
	Escrow: published("bdd86d9ac1e6f2ef6bcf81c14522f86ada1b438ca7ae0c90c8459deb", "4c2d09858dab0cc22cc77dcb99efed570d909a66e0beb512041dea91005b5e82"),
	Vault:  published("bd45078144effb5011f161d8bb433f2ee360da458644fca9b818097a", "d0bf8f73c915fcbf57ddba714256e520a9a0820bc9e643218db8cf54762d215b"),
	LegacyAdvert: Contract{
		Hash:      hash("9929fa4eed8b66b30b8608e601ed2a4b7b413a2413dd13ab275594da"),
		Reference: cardano.Must[cardano.OutRef]("c8d84c6d67ec67a1efe5e9c6c06d53020e05d1bb96d1c55ecb1eb7d5010c4d54#1"),
	},
	LegacyEscrow: published("810ee059cd7819ce8f995ae438bbb06fef10017b4a17929cf971a912", "c8d84c6d67ec67a1efe5e9c6c06d53020e05d1bb96d1c55ecb1eb7d5010c4d54"),
}

var standInMarket = Market{
	Advert:       standIn("0064e84e56d8ad4ef4b7edfe41fc3942d311654d6305d4961c7ebb3f"),
	Escrow:       standIn("bbd09c60c8b9b1a471c3537e92574cb1f334e533cea78a3b77c9e5c1"),
	Vault:        standIn("9b0e7578f391a43aac8315ae86d7b834f0f2175d8ffa6ec818264136"),
	LegacyAdvert: standIn("97e471b601b7e8c79db34efbef17d7ae964ad3bc10d37c6d0100cb2a"),
	LegacyEscrow: standIn("2282cbb05dc2e5da61ba08ce7868dccac2dd66f7c9a7de5e222ea833"),
}
