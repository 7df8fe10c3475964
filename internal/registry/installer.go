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

// A question makes an installer print its default address, as the first group of answer.
type question struct{ command, answer string }

const (
	bareAddress = `(?m)^(https?://\S+)\s*$`
	pipAddress  = `(?s)--index-url.*?\(default\s+(https?://[^\s)]+)`
)

var questions = map[report.Ecosystem][]question{
	report.NPM: {{"npm config get registry", bareAddress}, {"pnpm config get registry", bareAddress}, {"yarn config get registry", bareAddress}},
	report.PyPI: {
		{"pip download --help", pipAddress}, {"pip3 download --help", pipAddress}, {"python3 -I -m pip download --help", pipAddress},
		{"uv help pip install", `(?s)--default-index.*?default:\s+<?(https?://[^\s>)]+)`},
	},
}

// installerDefaults asks the installed package managers, once, where they fetch
// from when the user has set nothing.
type installerDefaults struct {
	mu      sync.Mutex
	answers map[report.Ecosystem]string
}

func (d *installerDefaults) ask(ctx context.Context, ecosystem report.Ecosystem, getenv func(string) string) (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	address, asked := d.answers[ecosystem]
	if !asked {
		for _, q := range questions[ecosystem] {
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
	switch {
	case address != "":
		return folderAddress(address), nil
	case ecosystem == report.NPM:
		return "", errNoRegistry("npm", "--npm-registry")
	}
	return "", errNoRegistry("pip or uv", "--pypi-index")
}

func errNoRegistry(installer, flag string) error {
	return fmt.Errorf("no registry is set, and there is no %s to ask for its default: name one with %s", installer, flag)
}

// put runs in an empty folder, where no project can configure the installer or
// stand in for it, and without the user's settings.
func (q question) put(ctx context.Context, getenv func(string) string) string {
	const timeout = 20 * time.Second
	words := strings.Fields(q.command)
	program := lookPath(words[0], getenv("PATH"))
	if program == "" {
		return ""
	}
	folder, err := os.MkdirTemp("", "customs-")
	if err != nil {
		return ""
	}
	defer func() { _ = os.RemoveAll(folder) }()
	// npm looks upward for a project until it meets a package.json.
	if os.WriteFile(filepath.Join(folder, "package.json"), []byte("{}"), 0o600) != nil {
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
	// Version managers find the real program through these.
	for name := range strings.FieldsSeq("PATH HOME USERPROFILE APPDATA LOCALAPPDATA SYSTEMROOT PATHEXT PYENV_ROOT PYENV_VERSION VOLTA_HOME ASDF_DATA_DIR") {
		if value := getenv(name); value != "" {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	output, _ := command.Output()
	if found := regexp.MustCompile(q.answer).FindSubmatch(output); found != nil {
		return string(found[1])
	}
	return ""
}

// lookPath passes over relative folders and node_modules/.bin, where a package could have put the program.
func lookPath(program, path string) string {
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
