package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/registry"
)

// cacheDir is empty if the user has no cache folder. On a machine with a policy, no variable
// moves it, so that db update fills the folder that guard will read.
func (a *app) cacheDir() string {
	if _, err := os.Stat(a.PolicyFile); err == nil {
		return cmp.Or(a.settings.cacheDir, a.accountCacheDir(), a.usualCacheDir())
	}
	return cmp.Or(a.settings.cacheDir, a.usualCacheDir())
}

func (a *app) usualCacheDir() string {
	// A run that was given an environment with no home must not reach the process's.
	if runtime.GOOS != "windows" && a.Getenv("HOME")+a.Getenv("XDG_CACHE_HOME") == "" {
		return ""
	}
	home, _ := os.UserCacheDir() // empty on failure
	return registry.Under(home, "customs")
}

// stateDir holds what guard must remember, which the cache folder could lose. It is empty if the user has no home.
func (a *app) stateDir() string {
	return registry.Under(cmp.Or(a.Getenv("XDG_STATE_HOME"), a.Getenv("LOCALAPPDATA"), registry.Under(a.Getenv("HOME"), ".local", "state")), "customs")
}

// inAccount returns a folder that no flag or variable moves, or "" if the system knows no home for the user.
func (a *app) inAccount(folder string) string {
	if a.AccountHome == nil {
		return ""
	}
	if runtime.GOOS == "windows" {
		folder = "AppData/Local"
	}
	return registry.Under(a.AccountHome(), filepath.FromSlash(folder), "customs")
}

func (a *app) accountCacheDir() string {
	if runtime.GOOS == "darwin" {
		return a.inAccount("Library/Caches")
	}
	return a.inAccount(".cache")
}

// serverStateDir keeps a project from supplying the last policy of a server that a policy names.
func (a *app) serverStateDir(policy *config.Policy) string {
	if policy.InForce() {
		return cmp.Or(a.inAccount(".local/state"), a.stateDir())
	}
	return a.stateDir()
}

// advisoryDir returns, under a policy, the folder with data that is the hardest to move.
func (a *app) advisoryDir(policy *config.Policy) string {
	if policy.InForce() && policy.KnownMalware == "" {
		for _, folder := range []string{a.accountCacheDir(), a.usualCacheDir()} {
			if _, err := os.Stat(registry.Under(folder, advisory.FileName)); err == nil {
				return folder
			}
		}
	}
	return cmp.Or(policy.KnownMalware, a.cacheDir())
}
