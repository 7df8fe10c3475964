package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/render"
)

// maxDocumentBytes is several times the largest listing in use.
const maxDocumentBytes = 256 << 20

// An object is a JSON object whose members pass through as they came.
type object map[string]json.RawMessage

// encode takes only what always has a JSON form.
func encode[T any](value T) []byte {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(data.Bytes())
}

func readDocument(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxDocumentBytes))
	if err != nil {
		return nil, fmt.Errorf("the answer from %s broke off (%w): try again", response.Request.URL.Host, err)
	}
	return body, nil
}

func reply(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone needs no answer
}

// refuse puts the reason where each client will show it: npm prints "error", uv
// the problem's "detail", and pip nothing but the status line.
func refuse(w http.ResponseWriter, r *http.Request, status int, reason string) {
	reason = "customs: " + render.Escape(reason)
	if strings.HasPrefix(r.UserAgent(), "pip/") && status != http.StatusNotFound {
		if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer io.Closer(connection).Close()
			phrase := strconv.QuoteToASCII(reason)
			_, _ = fmt.Fprintf(connection, "HTTP/1.1 %d %.500s\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", status, phrase[1:len(phrase)-1])
			return
		}
	}
	contentType := "application/json"
	if strings.HasPrefix(r.UserAgent(), "uv/") {
		contentType = "application/problem+json"
	}
	reply(w, status, contentType, encode(object{"error": encode(reason), "detail": encode(reason), "status": encode(status)}))
}
