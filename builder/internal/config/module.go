package config

import (
	"cmp"
	"errors"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/documents"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/improvement"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// module reads the Self-Improvement Module's overrides and its document store.
func (r *reader) module() improvement.Settings {
	// Only the oracle's own transactions read its output, but a mistake is still worth a word.
	optional[cardano.OutRef](r, "GOV_ORACLE_UTXO")
	return improvement.Settings{
		Registry:         optional[cardano.Hash28](r, "AGENT_REGISTRY_POLICY"),
		ProposalSpend:    optional[cardano.Hash28](r, "GOV_PROPOSAL_SPEND_HASH"),
		ProposalMint:     optional[cardano.Hash28](r, "GOV_PROPOSAL_MINT_HASH"),
		CritiqueSpend:    optional[cardano.Hash28](r, "GOV_CRITIQUE_SPEND_HASH"),
		CritiqueMint:     optional[cardano.Hash28](r, "GOV_CRITIQUE_MINT_HASH"),
		EndorsementSpend: optional[cardano.Hash28](r, "GOV_ENDORSEMENT_SPEND_HASH"),
		Treasury:         optional[cardano.Address](r, "GOV_TREASURY_ADDRESS"),
		ProposalSpendRef: optional[cardano.OutRef](r, "GOV_PROPOSAL_SPEND_REF"),
		ProposalMintRef:  optional[cardano.OutRef](r, "GOV_PROPOSAL_MINT_REF"),
		ParamsRef:        optional[cardano.OutRef](r, "GOV_PARAMS_UTXO"),
		CrossRefsRef:     optional[cardano.OutRef](r, "GOV_CROSSREFS_UTXO"),
		Bucket:           r.bucket(),
	}
}

func (r *reader) bucket() *documents.Bucket {
	names := []string{"FILEBASE_ACCESS_KEY", "FILEBASE_SECRET_KEY", "FILEBASE_BUCKET"}
	bucket := &documents.Bucket{
		AccessKey: r.text(names[0]), SecretKey: r.text(names[1]), Name: r.text(names[2]),
		Endpoint: strings.TrimRight(one(r, "FILEBASE_ENDPOINT", documents.DefaultEndpoint, HTTPURL), "/"),
		Region:   cmp.Or(r.text("FILEBASE_REGION"), documents.DefaultRegion),
	}
	if bucket.AccessKey == "" && bucket.SecretKey == "" {
		return nil
	}
	for _, name := range names {
		if r.text(name) == "" {
			r.fail(name, errors.New("is missing: uploads need "+strings.Join(names, ", ")))
		}
	}
	return bucket
}

// optional reads a value from its usual text, and gives the zero value if it is unset.
func optional[T any, P interface {
	*T
	UnmarshalText([]byte) error
}](r *reader, name string) T {
	return one(r, name, *new(T), func(text string) (value T, err error) {
		err = P(&value).UnmarshalText([]byte(text))
		return value, err
	})
}
