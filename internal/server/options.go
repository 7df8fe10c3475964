package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/company"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/server/signin"
	"github.com/customs/customs/report"
)

// A Role is the part of the work that a process takes.
type Role string

// The roles.
const (
	All Role = "all"
	// Web serves the API, the pages and the gate.
	Web     Role = "web"
	Worker  Role = "worker"
	Watcher Role = "watcher"
)

func (r Role) includes(other Role) bool { return r == All || r == other }

// The defaults of Options.
const (
	DefaultListen       = "127.0.0.1:8373"
	DefaultMaxUpload    = 100 << 20
	DefaultRate         = 50
	DefaultPollInterval = 15 * time.Second
	DefaultRetention    = 30 * 24 * time.Hour
)

// Options configure a Server. Only Database and Analyser are required.
type Options struct {
	// Database is a postgres:// address, or the path of a SQLite file.
	Database string
	Role     Role
	// Listen is HOST:PORT. Unless it is set, a worker or watcher does not listen.
	Listen string
	// PublicURL is where people reach the server, if that is by a name.
	PublicURL string
	// Scanner is as in Analyser's processes, but for the model, which they must not use.
	Scanner customs.Options
	// Analyser returns a command that runs isolate.Serve, with a Scanner that gives WholeLayers.
	Analyser func() *exec.Cmd
	// FailOn is the mildest verdict that the gate blocks.
	FailOn report.Verdict
	// PolicyFile, if set, is handed out to the guards that ask.
	PolicyFile string
	// MinAge is how long the gate hides a new release.
	MinAge time.Duration
	// NPMFeed and PyPIFeed are addresses to watch, or empty.
	NPMFeed, PyPIFeed         string
	PollInterval              time.Duration
	WebhookURL, WebhookSecret string
	// SignIn names an OpenID provider for the pages, unless it is zero.
	SignIn    signin.Options
	MaxUpload int64
	// Rate is the requests a second allowed to each sender, outside the gate.
	Rate      int
	Retention time.Duration
	Log       *slog.Logger
}

func (o *Options) complete() error {
	o.Role, o.FailOn = cmp.Or(o.Role, All), cmp.Or(o.FailOn, report.Malicious)
	o.MaxUpload, o.Rate = cmp.Or(o.MaxUpload, DefaultMaxUpload), cmp.Or(o.Rate, DefaultRate)
	o.PollInterval, o.Retention = cmp.Or(o.PollInterval, DefaultPollInterval), cmp.Or(o.Retention, DefaultRetention)
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	// Each process waits for its own downloads, so it takes more than one to keep a core busy.
	o.Scanner.Jobs = cmp.Or(o.Scanner.Jobs, DefaultJobs())
	o.Scanner.Timeout = cmp.Or(o.Scanner.Timeout, customs.DefaultTimeout)
	o.Scanner.WholeLayers = true
	if o.Role.includes(Web) {
		o.Listen = cmp.Or(o.Listen, DefaultListen)
	}
	if _, err := company.ReadBriefing(o.PolicyFile); err != nil {
		return err
	}
	if o.Role == Watcher && o.NPMFeed+o.PyPIFeed == "" {
		return errors.New("a watcher needs a feed: give --npm-feed or --pypi-feed")
	}
	for _, given := range [][2]string{{"--npm-feed", o.NPMFeed}, {"--pypi-feed", o.PyPIFeed}, {"--public-url", o.PublicURL}} {
		if err := registry.CheckAddress(given[1]); given[1] != "" && err != nil {
			return fmt.Errorf("%s: %w", given[0], err)
		}
	}
	if o.PublicURL = strings.TrimRight(o.PublicURL, "/"); o.public().Path != "" {
		return errors.New("--public-url cannot have a path: give the server a host name or port of its own")
	}
	return o.SignIn.Check()
}

// public is empty if there is no public address.
func (o *Options) public() *url.URL {
	address, _ := url.Parse(o.PublicURL) // it has been checked
	return address
}

// feeds returns those that are to be watched.
func (o *Options) feeds() map[report.Ecosystem]string {
	feeds := map[report.Ecosystem]string{}
	for ecosystem, address := range ecosystems.ByFlag(o.NPMFeed, o.PyPIFeed) {
		if address != "" && o.Role.includes(Watcher) {
			feeds[ecosystem] = address
		}
	}
	return feeds
}

// DefaultJobs is how many packages are scanned at once if Options do not say. Half of them wait for the network.
func DefaultJobs() int { return 2 * runtime.GOMAXPROCS(0) }
