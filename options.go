package customs

import (
	"cmp"
	"errors"
	"io/fs"
	"runtime"
	"time"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/cache"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/engine/rules"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/scan"
)

// DefaultTimeout is the time allowed for one target when Options sets none.
const DefaultTimeout = 5 * time.Minute

// DefaultMaxNodes is about 200 MB of ordinary source.
const DefaultMaxNodes = 20_000_000

// Options configure a Scanner. The zero value asks for the defaults.
type Options struct {
	// Jobs is how many packages are analysed at once; 0 means one for each core.
	Jobs int
	// RuleDirs are folders of rules to add to the built-in ones.
	RuleDirs []string
	// Limits bound what is read of one target.
	Limits Limits
	// Timeout is the time allowed to analyse each archive, and again to fetch it;
	// 0 means DefaultTimeout.
	Timeout time.Duration
	// Exhaustive takes no shortcut: it keeps running functions that lead to nothing new, and also tries
	// unknown arguments on those that have run with no effect and no source. The verdict is seldom another.
	Exhaustive bool
	// WholeLayers lists every decoded layer in full, up to 32 MiB for each archive.
	// Otherwise a report has about twenty, of up to 64 KiB each.
	WholeLayers bool
	// Model adds a language model's review of what the analysis flags.
	Model ModelOptions
	// Registry says where releases are fetched from.
	Registry RegistryOptions
	// CacheDir is the folder that keeps analyses between runs; if empty, none are kept.
	CacheDir string
	// AdvisoryDir is the folder that "customs db" has filled with known-malware
	// data; if empty, none is consulted.
	AdvisoryDir string
	// BlockNamesakes lets that data decide on every package of a listed name, even
	// one that seems to come from a private registry, an address or a path.
	BlockNamesakes bool
	// Warn, if set, is told of trouble that changes no report, such as a damaged cache.
	Warn func(message string)
}

// Limits bound what is read of one target. Going past one leaves a gap in the
// report. A field that is 0 gets a default well above real packages.
type Limits struct {
	// MaxBytes bounds the unpacked total, and MaxFileBytes one file.
	MaxBytes, MaxFileBytes int64
	// MaxFiles bounds the entries, and MaxDepth archives within archives.
	MaxFiles, MaxDepth int
	// MaxNodes bounds the parsed code, at about 64 bytes of memory for each node.
	MaxNodes int
}

// RegistryOptions say where releases are fetched from. No address is built in:
// the zero value follows the user's npm, pip and uv settings and netrc.
type RegistryOptions struct {
	// NPM replaces the default npm registry, and PyPI all Python indexes.
	NPM, PyPI string
	// Project, if set, is the folder whose .npmrc, uv.toml and pyproject.toml apply.
	Project fs.FS
	// Platform, such as linux-x86_64 or "current", narrows the wheels that are
	// judged. By default all are.
	Platform string
	// Offline allows no request, so only releases in the cache are judged.
	Offline bool
	// Getenv defaults to the process's environment.
	Getenv func(string) string
}

func (o Options) check() error {
	limits := o.Limits
	if o.Jobs < 0 || o.Timeout < 0 ||
		min(limits.MaxBytes, limits.MaxFileBytes) < 0 || min(limits.MaxFiles, limits.MaxDepth, limits.MaxNodes) < 0 {
		return errors.New("jobs, timeout and limits cannot be negative: use 0 for the default")
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Jobs = cmp.Or(o.Jobs, runtime.GOMAXPROCS(0))
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.Limits.MaxNodes = cmp.Or(o.Limits.MaxNodes, DefaultMaxNodes)
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	return o
}

func (o Options) forScan() scan.Options {
	limits := o.Limits
	return scan.Options{
		Version: Version(), Jobs: o.Jobs, Timeout: o.Timeout, Exhaustive: o.Exhaustive, MaxNodes: limits.MaxNodes,
		Limits:         artifact.Limits{MaxBytes: limits.MaxBytes, MaxFileBytes: limits.MaxFileBytes, MaxFiles: limits.MaxFiles, MaxDepth: limits.MaxDepth},
		BlockNamesakes: o.BlockNamesakes, Offline: o.Registry.Offline, WholeLayers: o.WholeLayers, ReviewAllFiles: o.Model.AllFiles, HasTokenBudget: o.Model.MaxTokens > 0,
	}
}

// parts opens nothing yet, so that a scan of a small file starts quickly.
func (o Options) parts() (parts scan.Parts, err error) {
	if parts.Rules, err = rules.Load(o.RuleDirs); err != nil {
		return parts, err
	}
	if parts.Panel, err = newPanel(o); err != nil {
		return parts, err
	}
	if o.CacheDir != "" {
		parts.Cache = cache.New(o.CacheDir, o.Warn)
	}
	if o.AdvisoryDir != "" {
		parts.Advisories = advisory.NewStore(o.AdvisoryDir)
	}
	from := o.Registry
	if parts.Platform, err = ecosystems.ParsePlatform(from.Platform); err != nil {
		return parts, err
	}
	parts.Registry, err = ecosystems.NewRegistryClient(registry.Options{
		Addresses: ecosystems.ByFlag(from.NPM, from.PyPI), Project: from.Project, Getenv: from.Getenv, Offline: from.Offline,
		Patience: min(registry.DefaultPatience, o.Timeout),
	})
	return parts, err
}
