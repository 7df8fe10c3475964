package sweep

import (
	"archive/zip"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/image"
	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

const (
	// patience is the time allowed for one archive.
	patience = 5 * time.Minute
	// maxHeldBytes bounds an archive that must be held in memory, as it is no file by itself.
	maxHeldBytes = 1 << 30
	// within parts the path of an archive from that of a member.
	within = "!/"
)

// An opening is a look into one archive.
type opening struct {
	*search
	visit *visit
	// archive is the outermost.
	archive *ondisk.Copy
	found   []ondisk.Copy
}

// openArchives names the archives of a folder, adds the packages within them, and drops those that hold none.
func (s *search) openArchives(v *visit) {
	var within []ondisk.Copy
	for i := range v.Copies {
		if c := &v.Copies[i]; c.Form == ondisk.Archive && (c.Name == "" || s.Indicators.concernFiles()) {
			o := &opening{search: s, visit: v, archive: c}
			if o.open(); c.Name == "" && o.found == nil {
				c.Path = ""
			}
			within = append(within, o.found...)
		}
	}
	v.Copies = append(slices.DeleteFunc(v.Copies, func(c ondisk.Copy) bool { return c.Path == "" }), within...)
}

func (o *opening) fail(err error) {
	o.visit.Problems = append(o.visit.Problems, ondisk.Unread(o.archive.Path, err))
}

func (o *opening) open() {
	c := o.archive
	head, err := ondisk.ReadPart(c.Path, c.Offset, artifact.HeadSize, artifact.HeadSize)
	if err != nil {
		o.fail(err)
		return
	}
	// A cache also holds pages and metadata.
	isCached := o.visit.Owned
	if isCached && artifact.Sniff(string(head)) != artifact.Packed || c.Offset == 0 && !o.Indicators.concernFiles() && o.readDirectory() {
		return
	}
	ctx, cancel := context.WithTimeout(o.ctx, patience)
	defer cancel()
	var a *artifact.Artifact
	if c.Offset == 0 {
		a = o.archives.Open(ctx, c.Path)
	} else if data, err := ondisk.ReadPart(c.Path, c.Offset, c.Size, maxHeldBytes); err == nil {
		a = o.archives.OpenBytes(ctx, c.Path, data)
	} else {
		o.fail(err)
		return
	}
	defer a.Close()
	if a.Kind == artifact.Archive || !isCached {
		o.read(ctx, a, c.Path)
	}
}

// readDirectory reports whether the archive is a zip of which the directory tells enough, so that nothing else need be unpacked.
func (o *opening) readDirectory() bool {
	const maxManifestBytes = 16 << 20
	packed, err := zip.OpenReader(o.archive.Path)
	if err != nil {
		return false
	}
	defer io.Closer(packed).Close()
	if slices.ContainsFunc(packed.File, func(f *zip.File) bool { return artifact.NamedLikeArchive(f.Name) || strings.Contains(f.Name, `\`) }) {
		return false
	}
	for _, f := range packed.File {
		o.identify(o.archive.Path, f.Name, func() string {
			in, err := f.Open()
			var text []byte
			if err == nil {
				text, err = io.ReadAll(io.LimitReader(in, maxManifestBytes))
			}
			if err != nil {
				o.fail(err)
			}
			return string(text)
		})
	}
	return true
}

func (o *opening) read(ctx context.Context, a *artifact.Artifact, place string) {
	for _, gap := range a.Gaps {
		o.noteGap(place, gap)
	}
	for _, f := range a.Files {
		read := func() string {
			text, err := f.Text()
			if err != nil {
				o.fail(err)
			}
			return text
		}
		folder, member := place, f.Path
		if at := strings.LastIndex(f.Path, within); f.Nested && at >= 0 {
			folder, member = place+within+f.Path[:at], f.Path[at+len(within):]
		}
		o.identify(folder, member, read)
		o.Indicators.lookInMember(o, place+within+f.Path, f.Size, read)
	}
	for _, f := range a.Packages {
		inner := o.archives.OpenPackage(ctx, f)
		o.read(ctx, inner, place+within+f.Path)
		inner.Close()
	}
	if !a.IsImage {
		return
	}
	// Even an image without packages is there to be judged.
	o.found = append(o.found, ondisk.Copy{Path: place + within})
	for part := range image.Parts(ctx, a) {
		folder := place + within + strings.TrimPrefix(part.Place, "/")
		if o.noteGap(place, part.Gap); part.Package.Name != "" {
			o.found = append(o.found, ondisk.Copy{Package: part.Package, Path: folder, Kind: "image"})
		}
		for name, text := range part.Files {
			if part.Package.Name == "" {
				o.identify(folder, name, func() string { return text })
			}
			o.Indicators.lookInMember(o, folder+"/"+name, int64(len(text)), func() string { return text })
		}
	}
}

func (o *opening) noteGap(place string, gap report.Gap) {
	if gap.Blocking && gap.Cause != report.Empty {
		gap.File = strings.TrimSuffix(place+within+gap.File, within)
		o.visit.Problems = append(o.visit.Problems, project.Problem{Gap: gap})
	}
}

// identify gives a package the archive's place if it is the archive's own, and otherwise its folder in it.
func (o *opening) identify(place, member string, read func() string) {
	for _, c := range o.conventions {
		if c.InArchive == nil {
			continue
		}
		p := c.InArchive(member, read)
		if p.Name == "" {
			continue
		}
		if isOwn := strings.Count(strings.TrimPrefix(member, "node_modules/"), "/") <= 1+strings.Count(p.Name, "/"); !isOwn {
			place += within + artifact.FolderOf(member)
		} else if place == o.archive.Path && (o.archive.Name == "" || o.archive.Package == p) {
			o.archive.Package = p
			return
		}
		o.found = append(o.found, ondisk.Copy{Package: p, Path: strings.TrimSuffix(place, "/"), Kind: o.archive.Kind})
		return
	}
}
