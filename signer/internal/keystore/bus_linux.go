package keystore

import (
	"errors"
	"os"

	"github.com/godbus/dbus/v5"
)

// inDesktopSession keeps a key out of a keychain that the environment does not
// name, as under sudo or in a service. Reading does look further, because MCP
// clients start their servers with few variables.
func inDesktopSession() error {
	if os.Getenv("DBUS_SESSION_BUS_ADDRESS") == "" {
		return errors.New("there is no desktop session")
	}
	return nil
}

// connected runs ask on the session bus and then hangs up. The keyring library
// would leave its connection open, and through it a confined signer could still
// have programs started.
func connected(ask func() (string, error)) (string, error) {
	// The shared connection would launch a new, empty bus if it found none.
	existing, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return "", err
	}
	existing.Close()
	shared, err := dbus.SessionBus()
	if err != nil {
		return "", err
	}
	defer shared.Close()
	return ask()
}
