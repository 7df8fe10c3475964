package scan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/coverage"
	"github.com/customs/customs/internal/profile"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// merge makes one report of those on a release's files. The worst verdict wins,
// and what several files share is listed once.
func merge(judgements []*judgement) *report.Report {
	if len(judgements) == 1 {
		return judgements[0].Report
	}
	return mergeAll(judgements, sameFinding)
}

// mergeAll lists a finding unless one in an earlier file is the same.
func mergeAll(judgements []*judgement, same func(a, b report.Finding) bool) *report.Report {
	worstFirst := slices.Clone(judgements)
	slices.SortStableFunc(worstFirst, func(a, b *judgement) int { return verdict.CompareHarm(b.Report, a.Report) })
	all := *worstFirst[0].Report
	all.Artifacts, all.Findings, all.Capabilities = []report.Artifact{}, []report.Finding{}, []report.Capability{}
	all.Indicators, all.Layers, all.Gaps, all.Reviews, all.Panel = []report.Indicator{}, []report.Layer{}, []report.Gap{}, nil, nil
	all.Coverage = nil
	for _, j := range judgements {
		all.Coverage = coverage.Sum(all.Coverage, j.Report.Coverage)
		all.Artifacts = append(all.Artifacts, j.Report.Artifacts...)
		all.Profile = profile.Join(all.Profile, j.Report.Profile)
	}
	for _, j := range worstFirst {
		mergeInto(&all, j.Report, j.name, same)
	}
	slices.SortStableFunc(all.Findings, func(a, b report.Finding) int { return cmp.Compare(b.Scores.Malware, a.Scores.Malware) })
	all.Gaps = blockingFirst(all.Gaps)
	return &all
}

func mergeInto(all, r *report.Report, name string, same func(a, b report.Finding) bool) {
	verdict.Merge(all, r)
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
		if slices.ContainsFunc(earlier, func(f report.Finding) bool { return same(f, finding) }) {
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
