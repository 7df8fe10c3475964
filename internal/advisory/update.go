package advisory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// DefaultURL is where OSV publishes an all.zip for each ecosystem.
const DefaultURL = "https://osv-vulnerabilities.storage.googleapis.com"

// maxArchiveBytes keeps a faulty server from filling the disk.
const maxArchiveBytes = 4 << 30

// Update replaces an ecosystem's records with those below base. If it fails, they stay as they were.
func (s *Store) Update(ctx context.Context, client *registry.Client, base string, ecosystem report.Ecosystem) error {
	e, err := ecosystems.Named(ecosystem)
	if err != nil {
		return err
	} else if e.OSVName == "" {
		return fmt.Errorf("OSV has no data on %s", ecosystem)
	}
	source := Source{Name: "osv/" + string(ecosystem), Updated: time.Now()}
	address := strings.TrimRight(base, "/") + "/" + e.OSVName + "/all.zip"
	sources, err := s.Sources()
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(sources, func(known Source) bool { return known.Name == source.Name }); i >= 0 && sources[i].ETag != "" {
		source.ETag = sources[i].ETag
		request.Header.Set("If-None-Match", source.ETag)
	}
	response, err := client.Do(ecosystem, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified {
		return s.addOSV(ctx, source, &Batch{}, false)
	} else if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s: check the address, or try again later", registry.Redact(address), response.Status)
	}
	batch, err := readDownload(ctx, response.Body)
	if err != nil {
		return fmt.Errorf("cannot use %s: %w", registry.Redact(address), err)
	}
	source.ETag = response.Header.Get("ETag")
	return s.addOSV(ctx, source, batch, true)
}

func readDownload(ctx context.Context, body io.Reader) (*Batch, error) {
	file, err := os.CreateTemp("", "customs-*.zip")
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
	batch := &Batch{}
	size, err := io.Copy(file, io.LimitReader(body, maxArchiveBytes))
	if err == nil {
		err = batch.readZip(ctx, file, size)
	}
	if len(batch.entries)+batch.Others == 0 {
		// Taking it at its word would wipe the data.
		return nil, cmp.Or(err, errors.New("it holds no record"))
	}
	return batch, err
}
