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

	"github.com/dustin/go-humanize"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// DefaultURL is where OSV publishes an all.zip for each ecosystem.
const DefaultURL = "https://osv-vulnerabilities.storage.googleapis.com"

// maxArchiveBytes keeps a faulty server from filling the disk.
const maxArchiveBytes = 4 << 30

// Update brings an ecosystem's records up to those below base. If it fails, they stay as they were.
// It tells progress, which may be nil, what it is doing now and then.
func (s *Store) Update(ctx context.Context, client *registry.Client, base string, name report.Ecosystem, progress func(string)) error {
	all := ecosystems.WithListed()
	i := slices.IndexFunc(all, func(e *ecosystem.Ecosystem) bool { return e.Name() == name && e.OSVName != "" })
	if i < 0 {
		return fmt.Errorf("OSV has no data on %s", name)
	}
	e := all[i]
	source := Source{Name: "osv/" + string(name), Updated: time.Now()}
	folder := strings.TrimRight(base, "/") + "/" + e.OSVName + "/"
	address := folder + "all.zip"
	if progress == nil {
		progress = func(string) {}
	}
	sources, err := s.Sources()
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(sources, func(known Source) bool { return known.Name == source.Name }); i >= 0 {
		source.ETag = sources[i].ETag
		// A withdrawn record can just vanish, so each week starts with the whole archive.
		if last := sources[i].Updated; last.Truncate(week).Equal(source.Updated.Truncate(week)) {
			if batch, err := s.fetchChanges(ctx, client, name, folder, last); err == nil {
				progress(fmt.Sprintf("%s: %d records of malware have changed", name, len(batch.entries)))
				return s.addOSV(ctx, source, batch, false)
			}
		}
	}
	if source.ETag != "" {
		request.Header.Set("If-None-Match", source.ETag)
	}
	response, err := client.Do(name, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified {
		return s.addOSV(ctx, source, &Batch{}, false)
	} else if response.StatusCode == http.StatusNotFound {
		return fmt.Errorf("%s was %w: check the address", registry.Redact(address), registry.ErrNotFound)
	} else if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s: check the address, or try again later", registry.Redact(address), response.Status)
	}
	batch, err := readDownload(ctx, &meter{Reader: response.Body, total: response.ContentLength, tell: func(text string) { progress(string(name) + ": " + text) }})
	if err != nil {
		return fmt.Errorf("cannot use %s: %w", registry.Redact(address), err)
	}
	source.ETag = response.Header.Get("ETag")
	progress(fmt.Sprintf("%s: storing %d records", name, batch.Len()))
	return s.addOSV(ctx, source, batch, true)
}

// A meter tells how far a download has come, every few seconds and at its end.
type meter struct {
	io.Reader
	tell        func(string)
	read, total int64
	told        time.Time
}

func (m *meter) Read(data []byte) (int, error) {
	n, err := m.Reader.Read(data)
	if m.read += int64(n); errors.Is(err, io.EOF) {
		m.tell("reading the " + humanize.Bytes(uint64(m.read)) + " downloaded")
	} else if time.Since(m.told) > 3*time.Second {
		text := "downloaded " + humanize.Bytes(uint64(m.read))
		if m.total > 0 {
			text += " of " + humanize.Bytes(uint64(m.total))
		}
		m.tell(text)
		m.told = time.Now()
	}
	return n, err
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
