// Package network knows Vector's chains and the contracts deployed on each. All of
// them use addr1 addresses, so only its start time tells a chain from the others.
package network

import (
	"slices"
	"strings"
	"time"
)

// The names that VECTOR_NETWORK takes.
const (
	TestnetName = "testnet"
	MainnetName = "mainnet"
	DevnetName  = "devnet"
)

// Network is one chain.
type Network struct {
	Name        string
	SystemStart time.Time
	// Endpoints are empty for a devnet, which serves its own.
	Endpoints  Endpoints
	Deployment Deployment
}

// HasReplacedFirstContracts reports whether nothing new should go into the first
// registry and module. A devnet keeps both generations open.
func (n Network) HasReplacedFirstContracts() bool { return n.Name == MainnetName }

// Endpoints are the URLs of a network's public services.
type Endpoints struct {
	Ogmios   string
	Koios    string
	Submit   string
	Explorer string
}

// The public networks.
var (
	Testnet = Network{
		Name:        TestnetName,
		SystemStart: time.Date(2025, time.July, 9, 10, 38, 4, 0, time.UTC),
		Endpoints: Endpoints{
			Ogmios:   "https://ogmios.vector.testnet.apexfusion.org",
			Koios:    "https://v2.koios.vector.testnet.apexfusion.org/",
			Submit:   "https://submit.vector.testnet.apexfusion.org/api/submit/tx",
			Explorer: "https://vector.testnet.apexscan.org",
		},
		Deployment: testnetDeployment,
	}
	Mainnet = Network{
		Name:        MainnetName,
		SystemStart: time.Date(2025, time.August, 29, 16, 40, 0, 0, time.UTC),
		Endpoints: Endpoints{
			Ogmios:   "https://ogmios.vector.mainnet.apexfusion.org",
			Koios:    "https://v2.koios.vector.mainnet.apexfusion.org/",
			Submit:   "https://submit.vector.mainnet.apexfusion.org/api/submit/tx",
			Explorer: "https://vector.apexscan.org",
		},
		Deployment: mainnetDeployment,
	}
)

// The local chains. Each starts at its own second, which says what validators it runs.
var (
	// Devnet runs this project's stand-in validators.
	Devnet = devnet(0, standInDeployment)
	// DevnetOfTestnet runs the validators deployed on testnet.
	DevnetOfTestnet = devnet(1, testnetDeployment)
	// DevnetOfMainnet runs the validators deployed on mainnet.
	DevnetOfMainnet = devnet(2, mainnetDeployment)
)

var all = []Network{Testnet, Mainnet, Devnet, DevnetOfTestnet, DevnetOfMainnet}

func devnet(second int, deployment Deployment) Network {
	start := time.Date(2025, time.January, 1, 0, 0, second, 0, time.UTC)
	return Network{Name: DevnetName, SystemStart: start, Deployment: deployment}
}

// ByName finds a network by its name, in any case. "devnet" gives the one with the stand-ins.
func ByName(name string) (Network, bool) {
	return find(func(n Network) bool { return strings.EqualFold(n.Name, strings.TrimSpace(name)) })
}

// ByStart finds the network whose chain started at the given time.
func ByStart(start time.Time) (Network, bool) {
	return find(func(n Network) bool { return n.SystemStart.Equal(start) })
}

func find(matches func(Network) bool) (Network, bool) {
	i := slices.IndexFunc(all, matches)
	if i < 0 {
		return Network{}, false
	}
	return all[i], true
}
