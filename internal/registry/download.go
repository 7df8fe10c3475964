package registry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// maxHeldBytes is the size from which a download goes to a temporary file.
const maxHeldBytes = 8 << 20

// An Archive is a download whose hash has been checked. The caller must Close it.
type Archive struct {
	Name, SHA256 string
	// Data holds a small archive. A large one is in the file at Path instead.
	Data []byte
	Path string
}

// Close removes the archive's file, if it has one.
func (a *Archive) Close() {
	if a.Path != "" {
		_ = os.RemoveAll(filepath.Dir(a.Path))
	}
}

// errBrokeOff is a download that is worth starting again.
var errBrokeOff = errors.New("broke off")

// Download fetches at most maxBytes of a file. It fails with a
// *release.MismatchError unless the bytes match one of the file's hashes.
func (c *Client) Download(ctx context.Context, ecosystem report.Ecosystem, file File, maxBytes int64) (*Archive, error) {
	if s, err := c.Settings(ecosystem); err == nil && s.Relocate != nil {
		file.URL = s.Relocate(file.URL)
	}
	for attempt := 0; ; attempt++ {
		archive := &Archive{Name: SafeName(file.Name)}
		err := c.download(ctx, ecosystem, file, maxBytes, archive)
		if err == nil {
			return archive, nil
		}
		archive.Close()
		if attempt == maxRetries || !errors.Is(err, errBrokeOff) || errors.Is(err, errSilent) || ctx.Err() != nil {
			return nil, err
		}
	}
}

func (c *Client) download(ctx context.Context, ecosystem report.Ecosystem, file File, maxBytes int64, archive *Archive) error {
	response, err := c.Get(ctx, ecosystem, file.URL, "")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	verifier := release.NewVerifier(file.Hashes)
	limited := &io.LimitedReader{R: response.Body, N: maxBytes + 1}
	body := io.TeeReader(limited, verifier)
	held := bytes.NewBuffer(make([]byte, 0, min(max(response.ContentLength, 0), maxHeldBytes)+bytes.MinRead))
	if _, err = held.ReadFrom(io.LimitReader(body, maxHeldBytes)); err == nil && held.Len() == maxHeldBytes {
		err = archive.spill(io.MultiReader(held, body))
	} else {
		archive.Data = held.Bytes()
	}
	if _, onDisk := errors.AsType[*os.PathError](err); onDisk {
		return fmt.Errorf("cannot keep the download (%w): make room in the folder for temporary files", err)
	} else if err != nil {
		return fmt.Errorf("the download of %s %w (%w): try again", Redact(file.URL), errBrokeOff, rootCause(err))
	} else if limited.N == 0 {
		return fmt.Errorf("%s has more than %d bytes: raise --max-bytes to fetch it", Redact(file.URL), maxBytes)
	}
	archive.SHA256, err = verifier.Check()
	return err
}

// spill keeps the archive's name, as that bears on how it is read.
func (a *Archive) spill(content io.Reader) error {
	folder, err := os.MkdirTemp("", "customs-")
	if err != nil {
		return err
	}
	a.Path = filepath.Join(folder, a.Name)
	file, err := os.Create(a.Path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}
