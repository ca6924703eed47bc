package network

import "github.com/vectormcp/vector-mcp/pkg/cardano"

// Module is one deployment of the Self-Improvement Module.
type Module struct {
	ProposalSpend, ProposalMint, CritiqueSpend, CritiqueMint, EndorsementSpend Contract

	// The holders keep the module's parameters, oracle and cross-references, and treasury.
	ParamsHolder, OracleHolder, TreasuryHolder cardano.Hash28
	// CrossRefsPolicy mints the token that marks the true cross-references.
	CrossRefsPolicy cardano.Hash28
	// RecordPolicy mints the tokens that mark the parameters, the oracle and the head
	// of the activity list. The first module has none.
	RecordPolicy cardano.Hash28
}

// Contracts lists the validators.
func (m Module) Contracts() []Contract {
	return []Contract{m.ProposalSpend, m.ProposalMint, m.CritiqueSpend, m.CritiqueMint, m.EndorsementSpend}
}

// FirstModule gives the module on the first registry in the same form.
func (d Deployment) FirstModule() Module {
	return Module{
		ProposalSpend: Contract{Hash: d.ProposalSpend}, ProposalMint: Contract{Hash: d.ProposalMint},
		CritiqueSpend: Contract{Hash: d.CritiqueSpend}, CritiqueMint: Contract{Hash: d.CritiqueMint},
		EndorsementSpend: Contract{Hash: d.EndorsementSpend}, CrossRefsPolicy: d.CrossRefsPolicy,
		ParamsHolder: d.ParamsHolder, OracleHolder: d.OracleHolder, TreasuryHolder: d.TreasuryHolder,
	}
}

var mainnetModule = Module{
	ProposalSpend:    published("0dc0e8b60c6a3f4d16b43bf7b6dc9df4977337fafa561d08b5ce8768", "f2d48082040a8de740d885da7540f4704bfd0f1ad1e47ae83fb1259fc190519c"),
	ProposalMint:     published("cb248e9d6e636db1c78242813a500febcc93a6c92475e7bd5e51e4a4", "4f6a67ecd315ebe25d8ad74a00320d969ba3a384ff5dce4d8aa864d07548874d"),
	CritiqueSpend:    published("92f65ad8a23396d864c1fc571ff48c0b25008fc3d5f5d7ab3fd568c5", "84cb24a1092950320ca2236fdd7a25dfb43379502bd65a467e6bb1dff95a823d"),
	CritiqueMint:     published("e29a533518133173935174ba396a6b17c99b4bcdd2effd3720db4747", "eef62e767c70fb01538d29435dd0f9dd71b0c1df0369fdcd6fd32f7bd215473f"),
	EndorsementSpend: published("2e7e2a48850adb3cf78d088fdbcfcc7a91f5c50f960d966dde083550", "cc4e486e50983487fa48e7a3539c74d96aded9c3b88919b7205a6d131bc4d0d5"),
	ParamsHolder:     hash("14643b9683a03039965f878cb2e81c64b61083596d143b5d8bc42a37"),
	OracleHolder:     hash("234c3805ab45d0fb1f3e742f0fab37033ff79b692b5e5995c94d4603"),
	TreasuryHolder:   hash("e2e95b9a9b4bc715f3dec5d18d689bf6d1196a31bd6eeeada641eeaa"),
	CrossRefsPolicy:  hash("78d0c5547001110c61bcafb143d1c332b7427d91b9ce3f9dbb8d364a"),
	RecordPolicy:     hash("45d4a5544f44045f339034ee1603c8cbc28126f78b68da0b05055724"),
}

var standInModule = Module{
	ProposalSpend:    standIn("0f6b145c20e0c738d726c0bb2c1605aabf6faafe6ee9ca8c2c6e8522"),
	ProposalMint:     standIn("45707a3ef793ed07b9af37a07885d336dd72402ccb00dd980e4d860c"),
	CritiqueSpend:    standIn("356e85cbf5bf8814d67a8fa0737cb06a26d76d20e3f2029b6f64ef13"),
	CritiqueMint:     standIn("56ac10c36ddd832aea49e3467353bb4c596a5e9612703984e2e37bb8"),
	EndorsementSpend: standIn("c3887bcb6de3a9192c1b747bdf5e1d5a81768a1272fcff9b0b6a3237"),
	ParamsHolder:     mainnetModule.ParamsHolder,
	OracleHolder:     mainnetModule.OracleHolder,
	TreasuryHolder:   mainnetModule.TreasuryHolder,
	CrossRefsPolicy:  mainnetModule.CrossRefsPolicy,
	RecordPolicy:     mainnetModule.RecordPolicy,
}
