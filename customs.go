// Package customs tells whether a PyPI or npm package is malware, by working
// out what its code does and when. It never runs that code, and uses the network
// only to fetch a release that is asked for by name.
package customs

import (
	"io"

	"github.com/customs/customs/internal/scan"
	"github.com/customs/customs/report"
)

type (
	Options         = scan.Options
	Limits          = scan.Limits
	Scanner         = scan.Scanner
	Rule            = scan.Rule
	Example         = scan.Example
	RegistryOptions = scan.RegistryOptions
	Release         = scan.Release
	ReleaseFile     = scan.ReleaseFile
	ModelOptions    = scan.ModelOptions
)

const (
	DefaultTimeout      = scan.DefaultTimeout
	DefaultMaxNodes     = scan.DefaultMaxNodes
	DefaultPanel        = scan.DefaultPanel
	DefaultContext      = scan.DefaultContext
	DefaultModelJobs    = scan.DefaultModelJobs
	DefaultModelTimeout = scan.DefaultModelTimeout
)

var ErrNotOneFile = scan.ErrNotOneFile

func New(options Options) (*Scanner, error)                 { options.Version = Version(); return scan.New(options) }
func ParseRelease(text string) (Release, error)             { return scan.ParseRelease(text) }
func Compare(former, current *report.Report) *report.Change { return scan.Compare(former, current) }
func ReadReports(in io.Reader) ([]report.Assessment, error) { return scan.ReadReports(in) }
