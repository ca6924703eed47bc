package config

import (
	"cmp"
	"errors"

	"github.com/vectormcp/vector-mcp/pkg/network"
)

// Chain says which chain the builder works on, and where it is served.
type Chain struct {
	// Network is the name that the chain must turn out to have, or "" for any.
	Network string
	// Each list is in order of preference. All are empty for the embedded devnet.
	Ogmios, Koios, Submit []string
	// Explorer is "" for the network's own.
	Explorer string
}

// IsDevnet reports whether the operator asked for a devnet, embedded or not.
func (c Chain) IsDevnet() bool { return c.Network == network.DevnetName }

// Embedded reports whether the builder is to run its own devnet.
func (c Chain) Embedded() bool { return len(c.Ogmios) == 0 }

const (
	ogmiosVariable = "VECTOR_OGMIOS_URL"
	koiosVariable  = "VECTOR_KOIOS_URL"
	submitVariable = "VECTOR_SUBMIT_URL"
)

func (r *reader) chain() Chain {
	chain := Chain{
		Network:  one(r, "VECTOR_NETWORK", "", oneOf(network.TestnetName, network.MainnetName, network.DevnetName)),
		Ogmios:   many(r, ogmiosVariable, HTTPURL),
		Koios:    many(r, koiosVariable, HTTPURL),
		Submit:   many(r, submitVariable, HTTPURL),
		Explorer: one(r, "VECTOR_EXPLORER_URL", "", HTTPURL),
	}
	if !chain.IsDevnet() || len(chain.Ogmios)+len(chain.Koios)+len(chain.Submit) > 0 {
		r.completeEndpoints(&chain)
	}
	return chain
}

// completeEndpoints fills in the public endpoints. Taking one binds the builder
// to its network, so that an Ogmios of another chain gets nothing built that
// would then be submitted or looked up in the wrong place.
func (r *reader) completeEndpoints(chain *Chain) {
	if chain.Network == "" && len(chain.Submit) > 0 && len(chain.Ogmios) == 0 {
		r.fail(submitVariable, errors.New("a submit API cannot be asked which chain it serves: set VECTOR_NETWORK or "+ogmiosVariable+" as well"))
	}
	public, _ := network.ByName(cmp.Or(chain.Network, network.TestnetName))
	complete := func(name string, urls *[]string, fallback string) {
		switch {
		case len(*urls) > 0:
		case chain.IsDevnet():
			r.fail(name, errors.New("is missing: set all three URLs for a standalone devnet, or none for the embedded one"))
		default:
			*urls, chain.Network = []string{fallback}, public.Name
		}
	}
	complete(ogmiosVariable, &chain.Ogmios, public.Endpoints.Ogmios)
	complete(koiosVariable, &chain.Koios, public.Endpoints.Koios)
	complete(submitVariable, &chain.Submit, public.Endpoints.Submit)
}
