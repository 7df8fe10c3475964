package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/customs/customs/internal/escape"
)

// maxDocumentBytes is several times the largest listing in use.
const maxDocumentBytes = 256 << 20

// An Object is a JSON object whose members pass through as they came.
type Object map[string]json.RawMessage

// Encode takes only what always has a JSON form.
func Encode[T any](value T) []byte {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(data.Bytes())
}

// ReadDocument reads and closes an upstream's answer.
func ReadDocument(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxDocumentBytes))
	if err != nil {
		return nil, fmt.Errorf("the answer from %s broke off (%w): try again", response.Request.URL.Host, err)
	}
	return body, nil
}

// Reply sends a whole answer.
func Reply(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone needs no answer
}

// Refuse answers with the reason where the client will show it.
func (g *Gate) Refuse(w http.ResponseWriter, r *http.Request, status int, reason string) {
	reason = "customs: " + escape.Text(reason)
	for _, protocol := range g.protocols {
		if protocol.Refuse != nil && protocol.Refuse(w, r, status, reason) {
			return
		}
	}
	Reply(w, status, "application/json", Problem(status, reason))
}

// Problem returns the body of a refusal. npm prints its "error", and uv its "detail".
func Problem(status int, reason string) []byte {
	return Encode(Object{"error": Encode(reason), "detail": Encode(reason), "status": Encode(status)})
}
