package main

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/eval"
	"github.com/customs/customs/report"
)

// makeGrafts writes grafts and their labels to a folder. The payloads take
// turns, each plain in one round and disguised in the next.
func makeGrafts(ctx context.Context, labels, out string, seed uint64, count int) error {
	// Grafts are used for tuning, so they leave out the third that is set aside.
	candidates, err := readCandidates(labels, func(sample eval.Sample) bool { return sample.Group == "modern" && !sample.HeldOut() })
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	chance, payloads := rand.New(rand.NewPCG(seed, 0)), loadPayloads()
	reader := artifact.NewReader(artifact.Limits{MaxBytes: 2 * maxHostBytes}, artifact.DefaultMemory)
	var records []record
	for i := range count {
		p, d := payloads[i%len(payloads)], plain
		if round := i / len(payloads); (i%len(payloads)+round)%2 == 1 && !p.isDependency {
			d = disguises[p.ecosystem][chance.IntN(len(disguises[p.ecosystem]))]
		}
		r := record{ecosystem: p.ecosystem, rule: p.rule, place: p.places[chance.IntN(len(p.places))], disguise: d.name}
		var grafted *host
		for _, n := range chance.Perm(len(candidates[p.ecosystem])) {
			sample := candidates[p.ecosystem][n]
			if h := openHost(ctx, reader, sample); h != nil {
				if at, fits := h.graft(p, r.place, d); fits {
					grafted, r.site, r.host = h, at, sample.Path
					break
				}
			}
		}
		if grafted == nil {
			return fmt.Errorf("%s lists no modern, benign %s package of moderate size with the place %q", labels, p.ecosystem, r.place)
		}
		if r.path, err = grafted.write(out, fmt.Sprintf("seed%d-%04d", seed, i)); err != nil {
			return err
		}
		records = append(records, r)
	}
	return writeRecords(filepath.Join(out, "labels.tsv"), records)
}

// readCandidates returns the honest samples that fit.
func readCandidates(labels string, fits func(eval.Sample) bool) (map[report.Ecosystem][]eval.Sample, error) {
	text, err := os.ReadFile(labels)
	if err != nil {
		return nil, err
	}
	samples, err := eval.ReadLabels(bytes.NewReader(text), filepath.Dir(labels))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", labels, err)
	}
	candidates := map[report.Ecosystem][]eval.Sample{}
	for _, sample := range samples {
		if sample.Label == eval.Benign && fits(sample) {
			candidates[sample.Ecosystem] = append(candidates[sample.Ecosystem], sample)
		}
	}
	return candidates, nil
}

// write saves the host as an archive in a folder, and returns its name.
func (h *host) write(folder, stem string) (name string, err error) {
	name, root := stem+".zip", "package/"
	if h.isWheel {
		name, root = stem+".whl", ""
	} else if h.isTool {
		root = "tool/"
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, file := range slices.Sorted(maps.Keys(h.files)) {
		member, err := archive.Create(root + file)
		if err != nil {
			return "", err
		}
		if _, err := io.WriteString(member, h.files[file]); err != nil {
			return "", err
		}
	}
	if err := archive.Close(); err != nil {
		return "", err
	}
	return name, os.WriteFile(filepath.Join(folder, name), packed.Bytes(), 0o644)
}
