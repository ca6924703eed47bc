//go:build linux

package e2e

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheOwnerUnlocksAndApprovesWithinThePayCommand(t *testing.T) {
	s := newCourierStage(t, instantBlocks, false)
	d, sealed := sealedDesk(t, "version = 1\n")
	s.signer.Address, s.signer.Home, s.signer.Env = sealed.Address, sealed.Home, sealed.Env
	s.give(1000 * oneAP3X)
	d.run("lock").succeeded()
	s.exits(6, "", "pay", numberedPayee(0), "150", "--yes")

	cmd := s.command("pay", numberedPayee(0), "150")
	terminal, err := pty.Start(cmd)
	require.NoError(t, err)
	defer terminal.Close()
	defer time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	var screen strings.Builder
	display := bufio.NewReader(terminal)
	typePassphrase := [2]string{"Passphrase: ", passphrase + "\r"}
	for _, exchange := range [][2]string{{"[y/N] ", "y\n"}, typePassphrase, {"[skip]: ", "approve\n"}, typePassphrase} {
		for !strings.HasSuffix(screen.String(), exchange[0]) {
			_, err := io.CopyN(&screen, display, 1)
			require.NoError(t, err, screen.String())
		}
		_, err = io.WriteString(terminal, exchange[1])
		require.NoError(t, err)
	}
	_, _ = io.Copy(&screen, display) // a closed terminal is an error on Linux
	require.NoError(t, cmd.Wait(), screen.String())
	assert.EqualValues(t, 150*oneAP3X, s.Balance(numberedPayee(0)))
}
