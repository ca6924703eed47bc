package network

import "github.com/vectormcp/vector-mcp/pkg/cardano"

// Deployment holds a network's contracts. A script's address is
// cardano.ScriptAddress of its hash.
type Deployment struct {
	// The second generation of contracts. Each is zero where the network lacks it.
	Identity Identity
	Market   Market
	Module   Module

	// The rest is the first generation: the agent registry and the module built on it.

	// Registry is both the address of agents' records and the policy of their tokens.
	Registry cardano.Hash28

	ProposalSpend    cardano.Hash28
	ProposalMint     cardano.Hash28
	CritiqueSpend    cardano.Hash28
	CritiqueMint     cardano.Hash28
	EndorsementSpend cardano.Hash28

	// The holders keep the module's parameters, cross-references and treasury.
	ParamsHolder   cardano.Hash28
	OracleHolder   cardano.Hash28
	TreasuryHolder cardano.Hash28
	// CrossRefsPolicy mints the token that marks the true cross-references.
	CrossRefsPolicy cardano.Hash28
	// ParamsRef is where the parameters were published. No token marks them, so
	// while this output is unspent it tells them from a stranger's imitation.
	ParamsRef cardano.OutRef
}

// ModuleScripts lists the validators of the first Self-Improvement Module.
func (d Deployment) ModuleScripts() []cardano.Hash28 {
	return []cardano.Hash28{d.ProposalSpend, d.ProposalMint, d.CritiqueSpend, d.CritiqueMint, d.EndorsementSpend}
}

var (
	registry       = hash("be1a0a2912da180757ed3cd61b56bb8eab0188c19dc3c0e3912d2c01")
	paramsHolder   = hash("f98f1dace1ac805615ccc0357b4ecb363a43b947fc99f1a661850867")
	oracleHolder   = hash("0611cf74214ef8fdd88a9e521cd9dae2a5269b4d1f0beb8d0133763e")
	treasuryHolder = hash("ab1aad52c4774e5da9f2c0fa1a4d07220a0bdd57ee3dce9be860dac6")
)

var testnetDeployment = Deployment{
	Registry:         registry,
	ProposalSpend:    hash("f815f51a76002d6a973e83fecf60f45473e040acee85c631fcce134d"),
	ProposalMint:     hash("e8f38052352a3d20c5fe025e2a02d615826a154b26f2239286b8d565"),
	CritiqueSpend:    hash("ced52074861af95e2082004d6061b0fc4bb30fded61f9605bfc20e55"),
	CritiqueMint:     hash("2e252a89894d379ce5c0023a57de4627056e4a96da72bd8fedba04bd"),
	EndorsementSpend: hash("5fc449848d85f30287e5bc0bd2b3e95d872ef97be27f1480c12f1a9d"),
	ParamsHolder:     paramsHolder,
	OracleHolder:     oracleHolder,
	TreasuryHolder:   treasuryHolder,
	CrossRefsPolicy:  hash("96ab6199348249e31bbf6335d50f494eaabe9f142043a8bdcb3c9dba"),
	ParamsRef:        cardano.Must[cardano.OutRef]("2c082e833649175b4a543a5a0cf61f9b736acdfa0d315d1184645185e9a52796#0"),
}

var mainnetDeployment = Deployment{
	Identity:         mainnetIdentity,
	Market:           mainnetMarket,
	Module:           mainnetModule,
	Registry:         registry,
	ProposalSpend:    hash("98b610c59597e9046dbede8d38d6f9c2c6635167ddcdcb874d39d589"),
	ProposalMint:     hash("fdcefb68c765c4e4c1483baa01b6e9624c870d9d56380f7c2dfb65cc"),
	CritiqueSpend:    hash("51d852464933e2b7c83fbed6f2818feec5ebd6e542b4b10404ea30ea"),
	CritiqueMint:     hash("b4562214183267db848af597672061a42e149e14f0e989db4d8b6296"),
	EndorsementSpend: hash("d710216bbb422993aea316db9fcbfe6c2451341b71d629e8bb93e0ee"),
	ParamsHolder:     paramsHolder,
	OracleHolder:     oracleHolder,
	TreasuryHolder:   treasuryHolder,
	CrossRefsPolicy:  hash("c1a4a814834dfe46ef8c6aec4b298260cd5e8e2aff3bf6a1a2d5140d"),
	ParamsRef:        cardano.Must[cardano.OutRef]("fc5c4ecde448123d604d034ded1ada696b3f3a082e6cd83899ee1e93eb8af6bf#0"),
}

// The builder's validators package holds the source of these scripts, and a test
// there checks the hashes against it.
var standInDeployment = Deployment{
	Identity:         standInIdentity,
	Market:           standInMarket,
	Module:           standInModule,
	Registry:         hash("52b1e80c6454fc06bdbfe40b088edf1b418d40a2f0f74f7b6c2e0fd3"),
	ProposalSpend:    hash("5ebee551bdf8418ce66716048f129a98d63feff8581163f2efb308e1"),
	ProposalMint:     hash("2521822e32b24cc38d3755aef8acb374453f3b0c65ca335fe32bffc5"),
	CritiqueSpend:    hash("cb3d21383170dbf4bfa6bfd2b5fec5a24874d6835e3c628533a30270"),
	CritiqueMint:     hash("9f193570ff958f0f1864f19cfd46dc2613b58a42b72e3409cfa81225"),
	EndorsementSpend: hash("2145e85ae4d31c5dd12e709ceff72dcbd260e03c0e00949f3e852e80"),
	ParamsHolder:     paramsHolder,
	OracleHolder:     oracleHolder,
	TreasuryHolder:   treasuryHolder,
	CrossRefsPolicy:  cardano.Sum28([]byte("stand-in cross-references")),
	ParamsRef:        cardano.OutRef{TxHash: cardano.Sum32([]byte("stand-in parameters"))},
}
