package scan

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/coverage"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/panel"
	"github.com/customs/customs/report"
)

// sharedWheels spares analysing fifty wheels of one release that differ only in their native code.
type sharedWheels struct {
	mu sync.Mutex
	// first holds the judgement of the first wheel with each digest of code.
	first map[[sha256.Size]byte]func() *judgement
}

func (w *sharedWheels) analyse(ctx context.Context, s *Scanner, name string, open opener) *judgement {
	layouts := ecosystems.BuildLayouts(name)
	if layouts == nil {
		return s.runEngine(ctx, name, false, open)
	}
	a := open(ctx)
	defer a.Close()
	own := sync.OnceValue(func() *judgement {
		return s.runEngine(ctx, name, false, func(context.Context) *artifact.Artifact { return a })
	})
	digest, leftOut, ok := codeDigest(a, layouts.IsBuildRecord)
	if !ok {
		return own()
	}
	w.mu.Lock()
	if w.first == nil {
		w.first = map[[sha256.Size]byte]func() *judgement{}
	}
	first, found := w.first[digest]
	if !found {
		first, w.first[digest] = own, own
	}
	w.mu.Unlock()
	if found && !first().standsInFor(leftOut) {
		return own()
	}
	// The first judgement is shared, and callers go on to change theirs, so each gets a copy.
	r := copyOf(first().Report)
	if !found {
		mine := *first()
		mine.Report, mine.worklist = &r, &panel.Worklist{Report: &r}
		return &mine
	}
	r.Target = name
	r.Artifacts = []report.Artifact{describe(a)}
	r.Coverage = coverage.Of(a, first().lowered)
	isNative := func(gap report.Gap) bool { return gap.Cause == report.NativeCode }
	if at := slices.IndexFunc(r.Gaps, isNative); at >= 0 {
		native := slices.DeleteFunc(ecosystems.LayoutOf(a).Gaps, func(gap report.Gap) bool { return !isNative(gap) })
		r.Gaps = slices.Insert(slices.DeleteFunc(r.Gaps, isNative), at, native...)
	}
	return &judgement{Report: &r, name: name, worklist: &panel.Worklist{Report: &r}}
}

// copyOf returns a report that shares no memory with r.
func copyOf(r *report.Report) (duplicate report.Report) {
	data, err := json.Marshal(r)
	if err != nil || json.Unmarshal(data, &duplicate) != nil {
		return *r
	}
	return duplicate
}

// codeDigest covers all of a wheel but the content of its native code and of
// the records that list it, whose paths it returns.
func codeDigest(a *artifact.Artifact, isRecord func(string) bool) (digest [sha256.Size]byte, leftOut []string, ok bool) {
	all := fmt.Appendf(nil, "%#v %q\n", a.Gaps, a.Links)
	for _, file := range a.Files {
		folder, base := path.Split(file.Path)
		module, _, _ := strings.Cut(base, ".")
		isLibrary := slices.Contains([]string{".so", ".pyd", ".dll", ".dylib", ".exe"}, path.Ext(base)) || strings.Contains(base, ".so.")
		if isRecord(file.Path) && !strings.HasPrefix(file.Head(), "#!") || file.Content == artifact.Native && isLibrary {
			leftOut, all = append(leftOut, file.Path), fmt.Appendf(all, "%q\n", folder+module)
			continue
		}
		text, err := file.Text()
		if err != nil {
			return digest, nil, false
		}
		all = fmt.Appendf(all, "%q %x\n", file.Path, sha256.Sum256([]byte(text)))
	}
	return sha256.Sum256(all), leftOut, true
}

// standsInFor reports whether a judgement would be the same whatever some files held.
func (j *judgement) standsInFor(leftOut []string) bool {
	return j.parts == nil && j.Report.Complete && !j.Report.Verdict.AtLeast(report.Suspicious) && !j.readAny(leftOut)
}
