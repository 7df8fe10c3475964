package advisory

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/customs/customs/internal/textfile"
)

// Data is what a file holds: OSV's records, or else a list.
type Data struct {
	OSV  *Batch
	List *List
}

// Read tells OSV's zip, OSV's JSON and a pasted list apart by their content.
func Read(ctx context.Context, source string, in io.Reader) (Data, error) {
	buffered := bufio.NewReader(in)
	if head, _ := buffered.Peek(4); string(head) == "PK\x03\x04" || string(head) == "PK\x05\x06" {
		batch := &Batch{}
		if file, ok := in.(*os.File); ok {
			if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
				return Data{OSV: batch}, batch.readZip(ctx, file, info.Size())
			}
		}
		content, err := io.ReadAll(buffered)
		if err != nil {
			return Data{}, err
		}
		return Data{OSV: batch}, batch.readZip(ctx, bytes.NewReader(content), int64(len(content)))
	}
	text, err := textfile.Read(buffered)
	if err != nil {
		return Data{}, err
	}
	text = regexp.MustCompile("(?m)^```.*").ReplaceAllString(text, "")
	if regexp.MustCompile(`^[\s\[]*\{`).MatchString(text) {
		batch := &Batch{}
		return Data{OSV: batch}, batch.readJSON(text)
	}
	return Data{List: ParseList(source, text)}, nil
}

// ReadFolder reads the OSV records in and below a folder, such as a checkout of a database.
func ReadFolder(ctx context.Context, folder fs.FS) (Data, error) {
	batch := &Batch{}
	return Data{OSV: batch}, batch.readFolder(ctx, folder)
}

func (b *Batch) readZip(ctx context.Context, in io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(in, size)
	if err != nil {
		return fmt.Errorf("it is not a whole zip archive (%w)", err)
	}
	return b.readFolder(ctx, archive)
}

func (b *Batch) readFolder(ctx context.Context, folder fs.FS) error {
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || !entry.Type().IsRegular() || path.Ext(name) != ".json":
			return nil
		}
		if err := cmp.Or(ctx.Err(), b.readFile(folder, name)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
}

func (b *Batch) readFile(folder fs.FS, name string) error {
	const maxRecordBytes = 64 << 20
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	text, err := textfile.Read(io.LimitReader(file, maxRecordBytes))
	if err != nil {
		return err
	}
	return b.readJSON(text)
}
