package main

import (
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
)

// loadKey finds the wallet's one key.
func loadKey(config.Config) (*keys.Key, error) { return keys.FromEnvironment() }
