package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/report"
)

// These types are the part of SARIF 2.1.0 that customs writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind  string            `json:"columnKind"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifInvocation struct {
		Successful bool `json:"executionSuccessful"`
	}
	sarifRule struct {
		ID          string    `json:"id"`
		Description sarifText `json:"shortDescription"`
		Full        sarifText `json:"fullDescription"`
		Help        sarifText `json:"help"`
		Properties  struct {
			Tags     []string `json:"tags,omitempty"`
			Severity string   `json:"security-severity,omitempty"`
		} `json:"properties"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		Rule         string             `json:"ruleId"`
		Level        string             `json:"level"`
		Message      sarifText          `json:"message"`
		Locations    []sarifLocation    `json:"locations"`
		Fingerprints map[string]string  `json:"partialFingerprints"`
		Flows        []sarifFlow        `json:"codeFlows,omitempty"`
		Suppressions []sarifSuppression `json:"suppressions,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
		Message sarifText `json:"message,omitzero"`
	}
	sarifRegion struct {
		Line    int       `json:"startLine"`
		Column  int       `json:"startColumn,omitempty"`
		Snippet sarifText `json:"snippet,omitzero"`
	}
	sarifFlow struct {
		Threads []sarifThread `json:"threadFlows"`
	}
	sarifThread struct {
		Steps []sarifStep `json:"locations"`
	}
	sarifStep struct {
		Location sarifLocation `json:"location"`
	}
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Justification string `json:"justification"`
	}
)

const excusedRule = "exception/excused"

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// securitySeverities are in the bands that GitHub gives the same names.
var securitySeverities = map[report.Severity]string{report.Critical: "9.5", report.High: "8.0", report.Medium: "5.5", report.Low: "2.0"}

type sarifWriter struct {
	out io.Writer
	run sarifRun
}

func newSARIFWriter(out io.Writer, _ Style) Writer {
	w := &sarifWriter{out: out, run: sarifRun{ColumnKind: "unicodeCodePoints", Invocations: []sarifInvocation{{true}}, Results: []sarifResult{}}}
	w.run.Tool.Driver = sarifDriver{Name: "customs", Rules: []sarifRule{}}
	return w
}

// Write makes a result of each finding behind a bad verdict, and of each gap that matters.
func (w *sarifWriter) Write(r *report.Report) error {
	w.run.Tool.Driver.Version = cmp.Or(r.Engine.Version, w.run.Tool.Driver.Version)
	if !r.Complete && !isExcused(r) {
		w.run.Invocations[0].Successful = false
	}
	p := &page{Defanger: escape.NewDefanger(addresses(r))}
	for i, f := range r.Findings {
		verdict := report.VerdictFor(f.Scores.Malware, true)
		// A model can raise or lower the verdict that the worst finding alone would give.
		if i == 0 || verdict.AtLeast(r.Verdict) {
			verdict = r.Verdict
		}
		if !verdict.AtLeast(report.Suspicious) {
			continue
		}
		result := sarifResult{Rule: f.Rule, Level: "warning", Flows: p.sarifFlows(r, f)}
		if verdict == report.Malicious {
			result.Level = "error"
		}
		w.addRule(f.Rule, "Malware: "+f.Rule, f.Severity, "The package's code shows the behaviour "+f.Rule+", which is a sign of malware.",
			"Do not install the package until you have read the code flow. If it has run, take that machine off the network, and rotate its secrets. "+
				"customs rules "+f.Rule+" explains the rule. "+exceptionHelp)
		message := fmt.Sprintf("%s is %s. %s", r.Target, r.Verdict, f.Message)
		if f.File != "" {
			message += fmt.Sprintf(" See %s (%s).", place(f.Location), phaseClause(f.Phase))
		}
		w.add(r, result, f.Location, f.Fingerprint, message)
	}
	for _, gap := range r.Gaps {
		result := sarifResult{Rule: "gap/" + string(gap.Cause), Level: "warning"}
		if isNote(r) {
			result.Level = "note"
		} else if !gap.Blocking {
			continue
		}
		w.addRule(result.Rule, "Not judged: "+string(gap.Cause), "", "A part of the package or project was not judged, so it could hold anything.",
			"The message gives the cause and the next step. "+exceptionHelp)
		w.add(r, result, report.Location{File: gap.File}, gap.File, r.Target+" was not judged in full: "+gapSentence(gap))
	}
	w.addDecisions(r)
	return nil
}

const exceptionHelp = "If you have checked it and accept it, add the exception that customs audit prints to customs.toml."

// addDecisions makes results of a denial and of a change.
func (w *sarifWriter) addDecisions(r *report.Report) {
	if isDenied(r) {
		const rule = "policy/denied"
		w.addRule(rule, "Denied package", report.High, "A policy, a customs.toml or an analyst keeps this package out, whatever its verdict.",
			"Remove the package, or ask whoever denied it. No exception lifts a denial.")
		w.add(r, sarifResult{Rule: rule, Level: "error"}, report.Location{}, "", r.Target+" is denied "+r.Project.Denied)
	}
	c := r.Change
	if c == nil || c.Weight == "" {
		return
	}
	result, message := sarifResult{Rule: report.ChangeRule, Level: "note"}, r.Target+": "+ChangeSummary(c)
	if c.Fails {
		result.Level = "error"
	}
	for _, f := range behaviourFacts("New", c.Added) {
		message += " " + f.Label + " " + f.Text + "."
	}
	for _, signal := range r.Signals {
		message += " " + signal.Detail
	}
	w.addRule(result.Rule, "New behaviour in a dependency", "", "This version does things that the one it replaces did not.",
		"Read the change with customs diff OLD NEW. "+exceptionHelp)
	w.add(r, result, report.Location{}, c.Package.Version, message)
}

func (w *sarifWriter) addRule(id, description string, severity report.Severity, full, help string) {
	driver := &w.run.Tool.Driver
	if slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == id }) {
		return
	}
	rule := sarifRule{ID: id, Description: sarifText{description}, Full: sarifText{full}, Help: sarifText{help}}
	if severity != "" {
		rule.Properties.Tags, rule.Properties.Severity = []string{"security"}, securitySeverities[severity]
	}
	driver.Rules = append(driver.Rules, rule)
}

// add repeats a result for each place that lists the package, as viewers show only a result's first location.
func (w *sarifWriter) add(r *report.Report, result sarifResult, at report.Location, identity, message string) {
	p := &page{Defanger: escape.NewDefanger(addresses(r))}
	emit := func(location sarifLocation, message string) {
		sum := sha256.Sum256([]byte(r.Target + "\x00" + result.Rule + "\x00" + identity + "\x00" + location.Physical.Artifact.URI))
		result.Fingerprints = map[string]string{"customs/v1": fmt.Sprintf("%x", sum[:16])}
		result.Locations, result.Message = []sarifLocation{location}, p.sarifText(message)
		w.run.Results = append(w.run.Results, result)
	}
	if isExcused(r) {
		// GitHub ignores suppressions, and fails a check by the level and by the rule's security severity.
		result.Rule, result.Level = excusedRule, "note"
		w.addRule(excusedRule, "Excused by an exception", "", "An exception lets through a package that would otherwise fail the audit.",
			"Nothing needs doing. Remove the exception to have the package fail again.")
		for _, e := range r.Project.Exceptions {
			message += " It is excused: " + e.Reason
		}
	}
	if r.Project == nil || len(r.Project.Uses) == 0 {
		if info, err := os.Stat(r.Target); err == nil && info.IsDir() {
			emit(locationIn(r.Target, at), message)
		} else if len(r.Artifacts) == 1 && r.Artifacts[0].Files == 1 && at.File == filepath.Base(r.Target) {
			emit(locationIn(filepath.Dir(r.Target), at), message)
		} else {
			emit(newSARIFLocation(r.Target, 0), message)
		}
		return
	}
	for _, e := range r.Project.Exceptions {
		if r.Project.Excused {
			result.Suppressions = append(result.Suppressions, sarifSuppression{"external", fmt.Sprintf("%s (%s)", e.Reason, fileAndLine(e.File, e.Line))})
		}
	}
	for _, use := range r.Project.Uses {
		message := message
		if len(use.Chain) > 1 {
			message += " It comes in through " + strings.Join(use.Chain, " → ") + "."
		}
		if use.Workspace != "" && use.Workspace != "." {
			message += " The workspace " + use.Workspace + " needs it."
		}
		emit(newSARIFLocation(use.File, use.Line), message)
	}
}

// sarifText also breaks [text](target), which is a link even in plain messages.
func (p *page) sarifText(text string) sarifText {
	return sarifText{strings.ReplaceAll(p.safe(text), "](", "] (")}
}

func (p *page) sarifFlows(r *report.Report, f report.Finding) []sarifFlow {
	var steps []sarifStep
	for _, step := range f.Trace {
		location := locationIn(r.Target, step.Location)
		location.Message, location.Physical.Region.Snippet = p.sarifText(step.Label), sarifText{p.safe(step.Code)}
		steps = append(steps, sarifStep{location})
	}
	if steps == nil {
		return nil
	}
	return []sarifFlow{{[]sarifThread{{steps}}}}
}

// locationIn leaves out a position in decoded text, which is no position in the file.
func locationIn(folder string, at report.Location) sarifLocation {
	location := newSARIFLocation(path.Join(filepath.ToSlash(folder), path.Clean("/"+at.File)), 0)
	if at.Layer == 0 && at.Line > 0 {
		location.Physical.Region = sarifRegion{Line: at.Line, Column: at.Column}
	}
	return location
}

// newSARIFLocation gives a whole file its first line, as GitHub requires one.
func newSARIFLocation(file string, line int) sarifLocation {
	address := url.URL{Path: path.Clean(filepath.ToSlash(file))}
	if filepath.IsAbs(file) {
		address = url.URL{Scheme: "file", Path: path.Clean("/" + address.Path)}
	}
	var location sarifLocation
	location.Physical.Artifact.URI, location.Physical.Region.Line = address.String(), max(line, 1)
	return location
}

func (w *sarifWriter) Close() error {
	return WriteJSON(w.out, sarifLog{sarifSchema, "2.1.0", []sarifRun{w.run}}, true)
}
