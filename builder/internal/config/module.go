package config

import (
	"cmp"
	"errors"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Module has the operator's settings for the Self-Improvement Module. With the zero value everything follows the network,
// and no document is uploaded.
type Module struct {
	// Each hash and address that is set replaces the network's: in the module on the
	// identity registry if RecordPolicy is set, and otherwise in the first one.
	Registry                                  cardano.Hash28
	ProposalSpend, ProposalMint               cardano.Hash28
	CritiqueSpend, CritiqueMint               cardano.Hash28
	EndorsementSpend                          cardano.Hash28
	RecordPolicy, CrossRefsPolicy             cardano.Hash28
	Treasury, ParamsAddress, CrossRefsAddress cardano.Address

	// These say where to look first. One that is spent or holds something else is passed over.
	ScriptRefs              []cardano.OutRef
	ParamsRef, CrossRefsRef cardano.OutRef

	Bucket *Bucket
}

// Bucket is an S3 bucket that pins what it is given on IPFS.
type Bucket struct {
	Endpoint, Region     string
	AccessKey, SecretKey string
	Name                 string
}

// Filebase's S3 service.
const (
	defaultEndpoint = "https://s3.filebase.com"
	defaultRegion   = "us-east-1"
)

// module reads the Self-Improvement Module's overrides and its document store.
func (r *reader) module() Module {
	// Only the oracle's own transactions read its output, but a mistake is still worth a word.
	optional[cardano.OutRef](r, "GOV_ORACLE_UTXO")
	var scriptRefs []cardano.OutRef
	for _, script := range []string{"PROPOSAL_SPEND", "PROPOSAL_MINT", "CRITIQUE_SPEND", "CRITIQUE_MINT", "ENDORSEMENT_SPEND"} {
		scriptRefs = append(scriptRefs, optional[cardano.OutRef](r, "GOV_"+script+"_REF"))
	}
	return Module{
		Registry:         optional[cardano.Hash28](r, "AGENT_REGISTRY_POLICY"),
		ProposalSpend:    optional[cardano.Hash28](r, "GOV_PROPOSAL_SPEND_HASH"),
		ProposalMint:     optional[cardano.Hash28](r, "GOV_PROPOSAL_MINT_HASH"),
		CritiqueSpend:    optional[cardano.Hash28](r, "GOV_CRITIQUE_SPEND_HASH"),
		CritiqueMint:     optional[cardano.Hash28](r, "GOV_CRITIQUE_MINT_HASH"),
		EndorsementSpend: optional[cardano.Hash28](r, "GOV_ENDORSEMENT_SPEND_HASH"),
		Treasury:         optional[cardano.Address](r, "GOV_TREASURY_ADDRESS"),
		RecordPolicy:     optional[cardano.Hash28](r, "GOV_RECORD_TOKEN_POLICY"),
		CrossRefsPolicy:  optional[cardano.Hash28](r, "GOV_REFS_TOKEN_POLICY"),
		ParamsAddress:    optional[cardano.Address](r, "GOV_PARAMS_ADDRESS"),
		CrossRefsAddress: optional[cardano.Address](r, "GOV_CROSSREFS_ADDRESS"),
		ScriptRefs:       scriptRefs,
		ParamsRef:        optional[cardano.OutRef](r, "GOV_PARAMS_UTXO"),
		CrossRefsRef:     optional[cardano.OutRef](r, "GOV_CROSSREFS_UTXO"),
		Bucket:           r.bucket(),
	}
}

func (r *reader) bucket() *Bucket {
	names := []string{"FILEBASE_ACCESS_KEY", "FILEBASE_SECRET_KEY", "FILEBASE_BUCKET"}
	bucket := &Bucket{
		AccessKey: r.text(names[0]), SecretKey: r.text(names[1]), Name: r.text(names[2]),
		Endpoint: strings.TrimRight(one(r, "FILEBASE_ENDPOINT", defaultEndpoint, HTTPURL), "/"),
		Region:   cmp.Or(r.text("FILEBASE_REGION"), defaultRegion),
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
