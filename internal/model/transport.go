package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	maxRetries = 3
	firstWait  = 500 * time.Millisecond
	// longestWait is the most that Retry-After may ask for before the call is given up.
	longestWait   = 2 * time.Minute
	maxReplyBytes = 4 << 20
	maxComplaint  = 300
)

// exchange sends a request until the server accepts its parameters.
func (c *Client) exchange(ctx context.Context, request Request, note func(string)) (reply, error) {
	for {
		dropped := parameter(c.dropped.Load())
		payload, err := c.config.API.encode(c.config.Name, request, dropped)
		if err != nil {
			return reply{}, err
		}
		status, body, err := c.post(ctx, payload, note)
		switch {
		case err != nil:
			return reply{}, c.explainTransport(ctx, err)
		case status == http.StatusOK:
			return c.config.API.decode(body)
		}
		complaint := c.secrets.Replace(complaintIn(body))
		if r, isAboutRequest := readComplaint(status, body); isAboutRequest {
			return r, nil
		}
		if r, found := remedyFor(complaint, dropped); found && isRejection(status) {
			c.dropped.Or(uint32(r.parameter))
			note(r.note)
			continue
		}
		return reply{}, c.explainStatus(status, body, complaint)
	}
}

func (c *Client) post(ctx context.Context, payload []byte, note func(string)) (status int, body []byte, err error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), payload)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	c.config.API.authorise(request.Header, c.config.Key)
	retrier := retryablehttp.Client{
		HTTPClient: c.http, RetryMax: maxRetries, CheckRetry: worthRetrying, ErrorHandler: retryablehttp.PassthroughErrorHandler,
		Backoff: func(_, _ time.Duration, attempt int, response *http.Response) time.Duration {
			wait, cause := waitAfter(attempt, response), "A connection failed"
			if response != nil {
				cause = fmt.Sprintf("The server answered %d", response.StatusCode)
			}
			note(fmt.Sprintf("%s; the call was tried again after %s.", cause, wait.Round(time.Millisecond)))
			return wait
		},
	}
	response, err := retrier.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	return response.StatusCode, body, err
}

// waitAfter honours Retry-After on any status; the library reads it only on 429 and 503.
func waitAfter(attempt int, response *http.Response) time.Duration {
	if response != nil {
		response = &http.Response{StatusCode: http.StatusTooManyRequests, Header: response.Header}
	}
	return retryablehttp.DefaultBackoff(firstWait, longestWait, attempt, response)
}

func worthRetrying(ctx context.Context, response *http.Response, err error) (bool, error) {
	if err != nil {
		// A call that timed out may have been paid for, and would take as long again.
		retry, _ := retryablehttp.DefaultRetryPolicy(ctx, nil, err)
		return retry && !isTimeout(err), nil
	}
	switch status := response.StatusCode; {
	case waitAfter(0, response) > longestWait:
		return false, nil
	case status == http.StatusTooManyRequests, status == http.StatusInternalServerError:
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes)) // what arrived is enough to tell
		_ = response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(body))
		_, isAboutRequest := readComplaint(status, body)
		return !isOutOfQuota(body) && !isAboutRequest, nil
	default:
		return status == http.StatusRequestTimeout || status == http.StatusConflict || status >= http.StatusInternalServerError, nil
	}
}

func isTimeout(err error) bool {
	timeout, ok := errors.AsType[net.Error](err)
	return ok && timeout.Timeout()
}

func isOutOfQuota(body []byte) bool {
	return mentions(string(body), "insufficient_quota", "credit balance")
}

func (c *Client) explainTransport(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case isTimeout(err):
		return fmt.Errorf("%w after %s: raise --model-timeout if the model is slow", errTimedOut, c.config.Timeout)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // which lacks the URL, and any secret in it
	}
	return fmt.Errorf("%s could not be reached (%s): check that the server runs, and --model-url", c.endpoint.Host, c.secrets.Replace(err.Error()))
}

func (c *Client) explainStatus(status int, body []byte, complaint string) error {
	advice := "check the server's log, or try again later"
	switch {
	case isOutOfQuota(body):
		advice = "add credit to the account"
	case status == http.StatusTooManyRequests:
		advice = "lower --model-jobs, or try again later"
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		advice = "check " + providers[c.config.API].keyVariable
	case status < http.StatusInternalServerError:
		advice = "check --model, --model-url and --model-api"
	}
	return fmt.Errorf("the server answered %d (%s): %s", status, shortened(complaint), advice)
}

func shortened(complaint string) string {
	if len(complaint) > maxComplaint {
		return strings.ToValidUTF8(complaint[:maxComplaint], "") + "…"
	}
	return complaint
}

// redactor removes the key, and any secret in the address, from what a server
// said, since some echo them. The placeholders that local servers are given,
// such as "none", are ordinary words.
func redactor(key string, endpoint *url.URL) *strings.Replacer {
	const shortestSecret = 8
	password, _ := endpoint.User.Password()
	secrets := []string{key, password}
	for name, values := range endpoint.Query() {
		if name != "api-version" {
			secrets = append(secrets, values...)
		}
	}
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			pairs = append(pairs, secret, "[key]", url.QueryEscape(secret), "[key]")
		}
	}
	return strings.NewReplacer(pairs...)
}
