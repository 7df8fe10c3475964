//go:build !windows

package cli

import "os"

// enableColour reports whether the terminal obeys ANSI codes, as all do here.
func enableColour(*os.File) bool { return true }
