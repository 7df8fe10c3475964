package scan

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/panel"
	"github.com/customs/customs/internal/profile"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// twins spares analysing fifty wheels of one release that differ only in their native code.
type twins struct {
	mu sync.Mutex
	// first holds the judgement of the first wheel with each digest of code.
	first map[[sha256.Size]byte]func() *judgement
}

func (t *twins) examine(ctx context.Context, s *Scanner, name string, open opener) *judgement {
	if !release.IsWheel(name) {
		return s.examine(ctx, name, false, open)
	}
	a := open(ctx)
	defer a.Close()
	own := sync.OnceValue(func() *judgement {
		return s.examine(ctx, name, false, func(context.Context) *artifact.Artifact { return a })
	})
	digest, leftOut, ok := codeDigest(a)
	if !ok {
		return own()
	}
	t.mu.Lock()
	if t.first == nil {
		t.first = map[[sha256.Size]byte]func() *judgement{}
	}
	first, found := t.first[digest]
	if !found {
		first, t.first[digest] = own, own
	}
	t.mu.Unlock()
	if found && !first().standsInFor(leftOut) {
		return own()
	}
	// The first judgement is shared, and callers go on to change theirs, so each gets a copy.
	r := copyOf(first().Report)
	if !found {
		mine := *first()
		mine.Report, mine.queue = &r, &panel.Queue{Report: &r}
		return &mine
	}
	r.Target = name
	r.Artifacts = []report.Artifact{{Name: a.Name, SHA256: a.SHA256, Files: len(a.Files), UnpackedBytes: a.UnpackedBytes}}
	isNative := func(gap report.Gap) bool { return gap.Cause == report.NativeCode }
	if at := slices.IndexFunc(r.Gaps, isNative); at >= 0 {
		native := slices.DeleteFunc(layoutOf(a).Gaps, func(gap report.Gap) bool { return !isNative(gap) })
		r.Gaps = slices.Insert(slices.DeleteFunc(r.Gaps, isNative), at, native...)
	}
	return &judgement{Report: &r, name: name, queue: &panel.Queue{Report: &r}}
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
func codeDigest(a *artifact.Artifact) (digest [sha256.Size]byte, leftOut []string, ok bool) {
	all := fmt.Appendf(nil, "%#v %q\n", a.Gaps, a.Links)
	for _, file := range a.Files {
		folder, base := path.Split(file.Path)
		isRecord := strings.HasSuffix(folder, ".dist-info/") && (base == "RECORD" || base == "WHEEL")
		module, _, _ := strings.Cut(base, ".")
		isLibrary := slices.Contains([]string{".so", ".pyd", ".dll", ".dylib", ".exe"}, path.Ext(base)) || strings.Contains(base, ".so.")
		if isRecord && !strings.HasPrefix(file.Head(), "#!") || file.Content == artifact.Native && isLibrary {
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
	wasRead := func(file string) bool { return slices.Contains(j.filesRead, file) }
	return j.Report.Complete && !j.Report.Verdict.AtLeast(report.Suspicious) && !slices.ContainsFunc(leftOut, wasRead)
}

// merge makes one report of those on a release's files. The worst verdict wins,
// and what several files share is listed once.
func merge(judgements []*judgement) *report.Report {
	if len(judgements) == 1 {
		return judgements[0].Report
	}
	worstFirst := slices.Clone(judgements)
	slices.SortStableFunc(worstFirst, func(a, b *judgement) int { return compareHarm(b.Report, a.Report) })
	all := *worstFirst[0].Report
	all.Artifacts, all.Findings, all.Capabilities = []report.Artifact{}, []report.Finding{}, []report.Capability{}
	all.Indicators, all.Layers, all.Gaps, all.Reviews, all.Panel = []report.Indicator{}, []report.Layer{}, []report.Gap{}, nil, nil
	for _, j := range judgements {
		all.Artifacts = append(all.Artifacts, j.Report.Artifacts...)
		all.Profile = profile.Join(all.Profile, j.Report.Profile)
	}
	for _, j := range worstFirst {
		absorb(&all, j.Report, j.name)
	}
	slices.SortStableFunc(all.Findings, func(a, b report.Finding) int { return cmp.Compare(b.Scores.Malware, a.Scores.Malware) })
	all.Gaps = blockingFirst(all.Gaps)
	return &all
}

func compareHarm(a, b *report.Report) int {
	if a.Verdict == b.Verdict {
		return cmp.Compare(a.Scores.Malware, b.Scores.Malware)
	} else if a.Verdict.AtLeast(b.Verdict) {
		return 1
	}
	return -1
}

func absorb(all, r *report.Report, name string) {
	all.Complete = all.Complete && r.Complete
	all.Scores.Obfuscated = max(all.Scores.Obfuscated, r.Scores.Obfuscated)
	all.Scores.SecurityRisk = max(all.Scores.SecurityRisk, r.Scores.SecurityRisk)
	lastLayer := 0
	for _, layer := range all.Layers {
		lastLayer = max(lastLayer, layer.ID)
	}
	place := func(at *report.Location) {
		if at.Artifact = name; at.Layer != 0 {
			at.Layer += lastLayer
		}
	}
	earlier, isFirst := all.Findings, len(all.Findings)+len(all.Layers) == 0
	for _, finding := range r.Findings {
		if slices.ContainsFunc(earlier, func(f report.Finding) bool { return sameFinding(f, finding) }) {
			continue
		}
		place(&finding.Location)
		finding.Trace = slices.Clone(finding.Trace)
		for i := range finding.Trace {
			place(&finding.Trace[i].Location)
		}
		all.Findings = append(all.Findings, finding)
	}
	for _, layer := range r.Layers {
		if isFirst || len(all.Findings) > len(earlier) {
			place(&layer.Location)
			layer.ID += lastLayer
			all.Layers = append(all.Layers, layer)
		}
	}
	for _, capability := range r.Capabilities {
		if !slices.ContainsFunc(all.Capabilities, func(c report.Capability) bool { return c.Name == capability.Name && c.Phase == capability.Phase }) {
			place(&capability.Location)
			all.Capabilities = append(all.Capabilities, capability)
		}
	}
	for _, indicator := range r.Indicators {
		if !slices.Contains(all.Indicators, indicator) {
			all.Indicators = append(all.Indicators, indicator)
		}
	}
	for _, gap := range r.Gaps {
		if gap.Artifact = name; !slices.ContainsFunc(all.Gaps, func(g report.Gap) bool { return repeats(gap, g) }) {
			all.Gaps = append(all.Gaps, gap)
		}
	}
	all.Reviews = append(all.Reviews, r.Reviews...)
	if all.Panel == nil {
		all.Panel = r.Panel
	} else if r.Panel != nil {
		all.Panel.Usage.Add(r.Panel.Usage)
		if all.Panel.Calibration == "" {
			all.Panel.Calibrated, all.Panel.Calibration = r.Panel.Calibrated, r.Panel.Calibration
		}
		if r.Panel.AnalysisVerdict.AtLeast(all.Panel.AnalysisVerdict) {
			all.Panel.AnalysisVerdict = r.Panel.AnalysisVerdict
		}
	}
}

// sameFinding allows for an sdist that keeps its modules in a folder such as src.
func sameFinding(a, b report.Finding) bool {
	return a.Rule == b.Rule && a.Phase == b.Phase && a.Message == b.Message && a.Line == b.Line && samePath(a.File, b.File)
}

func samePath(a, b string) bool {
	return a == b || strings.HasSuffix(a, "/"+b) || strings.HasSuffix(b, "/"+a)
}

// repeats counts one wheel's native code as standing for that of the others.
func repeats(gap, earlier report.Gap) bool {
	sameWords := samePath(gap.File, earlier.File) && gap.Detail == earlier.Detail
	return !gap.Blocking && gap.Cause == earlier.Cause && gap.Artifact != earlier.Artifact && (sameWords || gap.Cause == report.NativeCode)
}

func blockingFirst(gaps []report.Gap) []report.Gap {
	blocking := slices.DeleteFunc(slices.Clone(gaps), func(gap report.Gap) bool { return !gap.Blocking })
	return append(blocking, slices.DeleteFunc(gaps, func(gap report.Gap) bool { return gap.Blocking })...)
}
