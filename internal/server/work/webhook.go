package work

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// A Webhook is told of flagged packages, in calls signed as Standard Webhooks specifies.
type Webhook struct {
	address string
	key     []byte
	// pages is where people reach the triage pages, or empty.
	pages string
}

// NewWebhook takes the secret as text, or as whsec_ and base64.
func NewWebhook(address, secret, pages string) (*Webhook, error) {
	const shortest = 16
	if err := registry.CheckAddress(address); err != nil {
		return nil, fmt.Errorf("the webhook: %w", err)
	}
	key := []byte(secret)
	if encoded, found := strings.CutPrefix(secret, "whsec_"); found {
		var err error
		if key, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			return nil, errors.New("the webhook's secret starts with whsec_, but the rest is not base64")
		}
	}
	if len(key) < shortest {
		return nil, fmt.Errorf("the webhook needs a secret of %d bytes or more to sign with: set CUSTOMS_WEBHOOK_SECRET", shortest)
	}
	return &Webhook{address: address, key: key, pages: pages}, nil
}

// An Event is the body of a call.
type Event struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      EventData `json:"data"`
}

// EventData says what was flagged, and who has it.
type EventData struct {
	Verdict    report.Verdict   `json:"verdict"`
	Former     report.Verdict   `json:"former_verdict,omitempty"`
	Scan       store.Scan       `json:"scan"`
	Deliveries []store.Delivery `json:"deliveries"`
	URL        string           `json:"url,omitempty"`
}

func (w *Worker) announce(ctx context.Context, job *river.Job[store.AnnounceJob]) error {
	scan, err := w.Store.Scan(ctx, job.Args.Scan)
	if err != nil {
		return unlessGone(err)
	}
	deliveries, err := w.Store.DeliveriesOfRelease(ctx, scan.ID)
	if err != nil {
		return err
	}
	data := EventData{Verdict: job.Args.Verdict, Former: job.Args.Former, Scan: scan, Deliveries: deliveries}
	if w.Webhook.pages != "" {
		data.URL = fmt.Sprintf("%s/scans/%d", w.Webhook.pages, scan.ID)
	}
	id := fmt.Sprintf("msg_%d_%d", job.CreatedAt.Unix(), job.ID)
	event := Event{Type: "package.flagged", Timestamp: job.CreatedAt.UTC(), Data: data}
	if job.Args.Confirmed {
		event.Type = "package.confirmed"
	}
	if err := w.Webhook.send(ctx, id, event); err != nil {
		w.Metrics.Webhooks.Add("failed", 1)
		return err
	}
	w.Metrics.Webhooks.Add("delivered", 1)
	return nil
}

func (h *Webhook) sign(id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, h.key)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func (h *Webhook) send(ctx context.Context, id string, event Event) error {
	var encoded bytes.Buffer
	if err := render.WriteJSON(&encoded, event, false); err != nil {
		return err
	}
	body := bytes.TrimSpace(encoded.Bytes())
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Webhook-Id": {id}, "Webhook-Timestamp": {timestamp}, "Webhook-Signature": {h.sign(id, timestamp, body)},
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	// A webhook's path is often its secret, so errors name only the host.
	if failure, failed := errors.AsType[*url.Error](err); failed {
		return fmt.Errorf("cannot call the webhook at %s: %w", request.URL.Host, failure.Err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook at %s answered %s", request.URL.Host, response.Status)
	}
	return nil
}
