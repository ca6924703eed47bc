package network

// Market is the deployment of the agents marketplace and of vaults.
type Market struct {
	Advert, Escrow, Vault Contract
}

// Contracts lists the validators.
func (m Market) Contracts() []Contract { return []Contract{m.Advert, m.Escrow, m.Vault} }

var mainnetMarket = Market{
	Advert: published("f36e366e06d4480651aa0e1064578f0bfe275af96dfcaaabe5efe26c", "5efd18a1d90a6b87f1fd4b6fe93acfbe5be082260fd52be194b1088ade7c2758"),
	Escrow: published("bdd86d9ac1e6f2ef6bcf81c14522f86ada1b438ca7ae0c90c8459deb", "4c2d09858dab0cc22cc77dcb99efed570d909a66e0beb512041dea91005b5e82"),
	Vault:  published("bd45078144effb5011f161d8bb433f2ee360da458644fca9b818097a", "d0bf8f73c915fcbf57ddba714256e520a9a0820bc9e643218db8cf54762d215b"),
}

var standInMarket = Market{
	Advert: standIn("fd17a5550207813f30e1fad29536792ce45aa648f3e91c9b6d3d9698"),
	Escrow: standIn("54c660157035d1708f3f60ea6907767d918798a2c1d6fab04408bc62"),
	Vault:  standIn("1fe4130b773b7d8da1523c764507686cb97bc9b3766fc01dd640ede6"),
}
