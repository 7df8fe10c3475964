package config

import (
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strconv"
	"strings"
)

// AccountHome returns the user's home folder as the system records it, or "". No variable moves it.
func AccountHome() string {
	if runtime.GOOS != "linux" {
		if account, err := user.Current(); err == nil {
			return account.HomeDir
		}
		return ""
	}
	// Without cgo, os/user knows no directory service, and takes HOME for the accounts in one.
	lookup := exec.Command("/usr/bin/getent", "passwd", strconv.Itoa(os.Getuid()))
	lookup.Env = []string{}
	entry, _ := lookup.Output() // empty for an unknown account
	if fields := strings.Split(string(entry), ":"); len(fields) > 5 {
		return fields[5]
	}
	return ""
}
