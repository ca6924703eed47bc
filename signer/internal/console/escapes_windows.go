package console

import (
	"os"

	"golang.org/x/sys/windows"
)

// UseEscapes makes a terminal obey escape sequences. Until asked, the Windows console prints them.
func UseEscapes(terminal *os.File) error {
	handle := windows.Handle(terminal.Fd())
	var mode uint32
	if err := windows.GetConsoleMode(handle, &mode); err != nil {
		return err
	}
	return windows.SetConsoleMode(handle, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
}
