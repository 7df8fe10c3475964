package registry

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/customs/customs/report"
)

// A Question makes an installer print its default address, as the first group of Answer.
type Question struct {
	Command, Answer string
	// Env holds variables that it needs, as NAME=VALUE.
	Env []string
}

// installerDefaults asks the installed package managers, once, where they fetch
// from when the user has set nothing.
type installerDefaults struct {
	mu      sync.Mutex
	answers map[report.Ecosystem]string
}

func (d *installerDefaults) ask(ctx context.Context, protocol *Protocol, getenv func(string) string) (string, error) {
	ecosystem := protocol.Naming.Ecosystem
	d.mu.Lock()
	defer d.mu.Unlock()
	address, asked := d.answers[ecosystem]
	if !asked {
		for _, q := range protocol.Questions {
			if address = q.put(ctx, getenv); address != "" {
				break
			}
		}
		if err := ctx.Err(); err != nil {
			return "", err
		}
		if d.answers == nil {
			d.answers = map[report.Ecosystem]string{}
		}
		d.answers[ecosystem] = address
	}
	if address == "" {
		return "", fmt.Errorf("no registry is set, and there is no %s to ask for its default: name one with %s", protocol.Installers, protocol.Flag)
	}
	return FolderAddress(address), nil
}

// put runs in an empty folder, where no project can configure the installer or
// stand in for it, and without the user's settings.
func (q Question) put(ctx context.Context, getenv func(string) string) string {
	const timeout = 20 * time.Second
	words := strings.Fields(q.Command)
	program := LookPath(words[0], getenv("PATH"))
	if program == "" {
		return ""
	}
	folder, err := os.MkdirTemp("", "customs-")
	if err != nil {
		return ""
	}
	defer func() { _ = os.RemoveAll(folder) }()
	// npm looks upward for a project until it meets a package.json.
	if os.WriteFile(filepath.Join(folder, "package.json"), []byte(`{"name": "none", "version": "0.0.0"}`), 0o600) != nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, words[1:]...)
	command.Dir, command.WaitDelay = folder, time.Second
	command.Env = []string{
		"COLUMNS=1000", "NO_COLOR=1", "PIP_CONFIG_FILE=" + os.DevNull, "COREPACK_ENABLE_NETWORK=0", "npm_config_update_notifier=false",
		"npm_config_userconfig=" + filepath.Join(folder, "none"), "npm_config_cache=" + folder,
	}
	command.Env = append(command.Env, q.Env...)
	// Version managers find the real program through these.
	for name := range strings.FieldsSeq("PATH HOME USERPROFILE APPDATA LOCALAPPDATA SYSTEMROOT PATHEXT PYENV_ROOT PYENV_VERSION VOLTA_HOME ASDF_DATA_DIR") {
		if value := getenv(name); value != "" {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	output, _ := command.Output()
	if found := regexp.MustCompile(q.Answer).FindSubmatch(output); found != nil {
		return string(found[1])
	}
	return ""
}

// LookPath passes over relative folders and node_modules/.bin, where a package could have put the program.
func LookPath(program, path string) string {
	for _, folder := range filepath.SplitList(path) {
		if !filepath.IsAbs(folder) || filepath.Base(folder) == ".bin" {
			continue
		}
		if found, err := exec.LookPath(filepath.Join(folder, program)); err == nil {
			return found
		}
	}
	return ""
}
