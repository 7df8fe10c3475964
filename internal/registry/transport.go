package registry

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/net/http/httpproxy"
)

const (
	maxRetries = 3
	firstWait  = 100 * time.Millisecond
	// longestWait caps what Retry-After may ask for.
	longestWait = 20 * time.Second
)

func (c *Client) newHTTPClient(u *upstream) (*http.Client, error) {
	s, err := u.settings()
	if err != nil {
		return nil, err
	}
	variable := func(name string) string {
		return cmp.Or(c.options.Getenv(name), c.options.Getenv(strings.ToLower(name)))
	}
	proxy := (&httpproxy.Config{
		HTTPProxy:  cmp.Or(s.HTTPProxy, variable("HTTP_PROXY"), variable("ALL_PROXY")),
		HTTPSProxy: cmp.Or(s.HTTPSProxy, s.HTTPProxy, variable("HTTPS_PROXY"), variable("ALL_PROXY")),
		NoProxy:    cmp.Or(s.NoProxy, variable("NO_PROXY")),
	}).ProxyFunc()
	base := &http.Transport{
		Proxy:             func(request *http.Request) (*url.URL, error) { return proxy(request.URL) },
		ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute,
	}
	if base.TLSClientConfig, err = trusting(s.Authorities); err != nil {
		return nil, err
	}
	return &http.Client{Transport: &transport{base: base, settings: s, patience: c.options.Patience}}, nil
}

// trusting adds the certificates in files to the system's.
func trusting(files []string) (*tls.Config, error) {
	var pool *x509.CertPool
	for _, file := range files {
		if file == "" {
			continue
		}
		if pool == nil {
			if pool, _ = x509.SystemCertPool(); pool == nil {
				pool = x509.NewCertPool()
			}
		}
		certificates, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("cannot read the certificates that your installer's settings name: %w", err)
		}
		pool.AppendCertsFromPEM(certificates)
	}
	return &tls.Config{RootCAs: pool}, nil
}

// A transport picks credentials anew for each hop, so that a redirect cannot
// carry them to another host, and gives up on a silent server.
type transport struct {
	base     http.RoundTripper
	settings *Settings
	patience time.Duration
}

var errSilent = errors.New("it sent nothing")

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	watch := &watchedBody{ctx: ctx, cancel: cancel, patience: t.patience}
	watch.timer = time.AfterFunc(t.patience, func() { cancel(fmt.Errorf("%w for %s", errSilent, t.patience)) })
	request = request.Clone(ctx)
	if request.Header.Get("Authorization") == "" {
		if credentials := t.settings.authorization(request.URL); credentials != "" {
			request.Header.Set("Authorization", credentials)
		}
	}
	request.Header.Set("User-Agent", cmp.Or(request.Header.Get("User-Agent"), "customs"))
	response, err := t.base.RoundTrip(request)
	watch.timer.Stop()
	if err != nil {
		defer cancel(nil)
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	watch.ReadCloser, response.Body = response.Body, watch
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timer    *time.Timer
	patience time.Duration
}

func (b *watchedBody) Read(data []byte) (int, error) {
	b.timer.Reset(b.patience)
	n, err := b.ReadCloser.Read(data)
	b.timer.Stop()
	if err != nil && !errors.Is(err, io.EOF) {
		err = cmp.Or(context.Cause(b.ctx), err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}

func sendWithRetries(client *http.Client, request *http.Request) (*http.Response, error) {
	retryable, err := retryablehttp.FromRequest(request)
	if err != nil {
		return nil, err
	}
	retrier := retryablehttp.Client{
		HTTPClient: client, RetryMax: maxRetries, RetryWaitMin: firstWait, RetryWaitMax: longestWait,
		CheckRetry: worthRetrying, ErrorHandler: retryablehttp.PassthroughErrorHandler,
		Backoff: func(least, most time.Duration, attempt int, response *http.Response) time.Duration {
			return min(most, retryablehttp.DefaultBackoff(least, most, attempt, response))
		},
	}
	return retrier.Do(retryable)
}

func worthRetrying(ctx context.Context, response *http.Response, err error) (bool, error) {
	if errors.Is(err, errSilent) {
		return false, nil
	}
	if err == nil && response.StatusCode == http.StatusRequestTimeout {
		return true, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// rootCause drops the wrapping that holds a local port, which would make two runs' reports differ.
func rootCause(err error) error {
	if failure, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New(failure.Err)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return rootCause(failure.Err)
	}
	return err
}

// After failuresForOutage requests in a row have failed, a host is left alone
// for outageTime, so that a thousand packages do not each wait for it.
const (
	failuresForOutage = 12
	outageTime        = 30 * time.Second
)

type outages struct {
	mu    sync.Mutex
	hosts map[string]outage
}

type outage struct {
	failures int
	last     time.Time
	cause    string
}

func (o *outages) check(host string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if known := o.hosts[host]; known.failures >= failuresForOutage && time.Since(known.last) < outageTime {
		return fmt.Errorf("%s keeps failing (%s), so it was not asked again: try later", host, known.cause)
	}
	return nil
}

func (o *outages) note(host string, response *http.Response, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil && response.StatusCode < http.StatusInternalServerError {
		delete(o.hosts, host)
		return
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	} else if err == nil {
		err = errors.New(response.Status)
	}
	if o.hosts == nil {
		o.hosts = map[string]outage{}
	}
	o.hosts[host] = outage{o.hosts[host].failures + 1, time.Now(), rootCause(err).Error()}
}
