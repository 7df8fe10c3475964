package company

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/registry"
)

// TokenVariable holds the machine's token for the server.
const TokenVariable = "CUSTOMS_TOKEN"

const (
	apiPrefix = "/api/v1"
	// patience is short, as every install waits for it while the server is out of reach.
	patience         = 5 * time.Second
	maxBriefingBytes = 64 << 20
)

// A Client is one machine's side of a server.
type Client struct {
	// Server is the address, which may hold the token as its user or password.
	Server, Token string
	// StateDir keeps the last policy, and the blocks that are yet to be reported.
	StateDir string
	Offline  bool
	// Warn is told when the last policy stands in for the server's.
	Warn func(string)

	// down is why the server was last asked in vain.
	down error
}

// Name returns the server's address without credentials.
func (c *Client) Name() string { return strings.TrimRight(registry.Redact(c.Server), "/") }

// Down returns why the last call of Policy did not reach the server, or nil.
func (c *Client) Down() error { return c.down }

func (c *Client) folder() string {
	return filepath.Join(c.StateDir, "servers", fmt.Sprintf("%.8x", sha256.Sum256([]byte(c.Name()))))
}

// Policy returns the server's, or else the last that it gave. Without either it fails, as an outage must not lift a policy.
func (c *Client) Policy(ctx context.Context) (*config.Policy, error) {
	if c.StateDir == "" {
		return nil, errors.New("you have no home folder to keep the server's policy in: set XDG_STATE_HOME")
	}
	kept := filepath.Join(c.folder(), "policy.json")
	var briefing Briefing
	data, err := c.call(ctx, http.MethodGet, PolicyRoute, nil)
	if err == nil && (json.Unmarshal(data, &briefing) != nil || briefing.Rulings == nil) {
		err = errors.New("it did not answer as a customs server does")
	}
	if c.down = err; err == nil {
		if err := replaceFile(kept, data); err != nil {
			c.Warn("cannot keep the server's policy for when it is down: " + err.Error())
		}
		return briefing.policy(c.Name(), c.folder())
	}
	briefing = Briefing{}
	info, missing := os.Stat(kept)
	if data, _ = os.ReadFile(kept); missing != nil || json.Unmarshal(data, &briefing) != nil {
		return nil, fmt.Errorf("cannot get the policy from %s (%w), and this machine has not seen it before: check the address, the network and %s", c.Name(), err, TokenVariable)
	}
	c.Warn(fmt.Sprintf("cannot get the policy from %s (%v), so the one seen on %s UTC applies", c.Name(), err, info.ModTime().UTC().Format("2006-01-02 15:04")))
	return briefing.policy(c.Name(), c.folder())
}

// Report sends blocks, and any that could not be sent before. What fails is kept for the next time.
func (c *Client) Report(ctx context.Context, blocks []GuardBlock) error {
	outbox := filepath.Join(c.folder(), "unreported")
	for batch := range slices.Chunk(blocks, MaxBlocks) {
		data, _ := json.Marshal(GuardBlocks{batch}) // strings and times cannot fail
		if err := replaceFile(filepath.Join(outbox, rand.Text()+".json"), data); err != nil {
			return fmt.Errorf("cannot keep the blocks to report to %s: %w", c.Name(), err)
		}
	}
	entries, _ := os.ReadDir(outbox) // there may be none
	for _, entry := range entries {
		file := filepath.Join(outbox, entry.Name())
		data, err := os.ReadFile(file)
		if err != nil || filepath.Ext(file) != ".json" { // another run has sent it, or is writing it
			continue
		}
		if err = c.down; err == nil {
			_, err = c.call(ctx, http.MethodPost, BlocksRoute, data)
		}
		if err != nil && !errors.Is(err, errInvalid) {
			return fmt.Errorf("the blocks were not reported to %s (%w), and will be by a later install", c.Name(), err)
		}
		if _ = os.Remove(file); err != nil {
			return fmt.Errorf("the blocks were not reported to %s: %w", c.Name(), err)
		}
	}
	return nil
}

// errInvalid is a refusal that asking again would not change.
var errInvalid = errors.New("it cannot take them")

func (c *Client) call(ctx context.Context, method, route string, body []byte) ([]byte, error) {
	if c.Offline {
		return nil, errors.New("--offline allows no request")
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.Server, "/")+apiPrefix+route, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("that is no address")
	}
	if request.Header.Set("Content-Type", "application/json"); c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the address, which may hold the token
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		return nil, errors.New("it wants a valid token in " + TokenVariable)
	case status == http.StatusUnprocessableEntity, status == http.StatusBadRequest:
		return nil, errInvalid
	case status >= http.StatusMultipleChoices:
		return nil, errors.New("it answered " + response.Status)
	}
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBriefingBytes))
}
