package cli

import (
	"errors"
	"io/fs"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
)

// newScanner returns the Scanner that the flags ask for. Run closes it.
func (a *app) newScanner() (*customs.Scanner, error) { return a.newScannerWith(a.cachingOptions()) }

func (a *app) cachingOptions() customs.Options {
	options := a.settings.scanner
	if options.AdvisoryDir = a.cacheDir(); !a.settings.noCache {
		options.CacheDir = a.cacheDir()
	}
	return options
}

// newBareScanner is for measuring the analysis, which a cache or advisories would flatter.
func (a *app) newBareScanner() (*customs.Scanner, error) { return a.newScannerWith(a.settings.scanner) }

func (a *app) newScannerWith(options customs.Options) (*customs.Scanner, error) {
	if err := a.complete(&options); err != nil {
		return nil, err
	}
	options.WholeLayers = a.settings.format == "html"
	scanner, err := customs.New(options)
	if err == nil {
		a.scanners = append(a.scanners, scanner)
	}
	return scanner, err
}

// complete fills in the options that depend on other flags or on the environment.
func (a *app) complete(options *customs.Options) error {
	s, m := &a.settings, &options.Model
	m.Getenv, m.Offline, m.AllFiles = a.Getenv, s.offline, s.reviewScope == reviewAll
	options.Registry.Getenv, options.Registry.Offline, options.Warn = a.Getenv, s.offline, a.warn
	switch wanted := m.Name != "" || m.DryRun; {
	case !wanted && m.AllFiles:
		return errors.New("--review all needs a model: name one with --model")
	case !wanted && m.URL != "":
		a.warn("--model-url is set but --model is not, so no model is used")
	case wanted && !s.noCache:
		if m.CacheDir = a.cacheDir(); m.CacheDir == "" {
			a.warn("the model's answers are not kept, as you have no cache folder: name one with --cache-dir")
		}
	}
	return nil
}

// newRegistryClient returns a client that fetches as the Scanner does. The project may be nil.
func (a *app) newRegistryClient(project fs.FS) (*registry.Client, error) {
	from := a.settings.scanner.Registry
	return ecosystems.NewRegistryClient(registry.Options{Addresses: ecosystems.ByFlag(from.NPM, from.PyPI), Project: project, Getenv: a.Getenv, Offline: a.settings.offline})
}
