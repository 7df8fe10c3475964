package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/coverage"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/engine"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/eval"
	"github.com/customs/customs/internal/lang/languages"
)

// A store keeps each sample's effects in a folder, since finding them takes
// minutes and weighing them seconds. It holds text from malware: never commit it.
type store struct {
	folder string
	// since is when the engine last changed. What was stored before is found again.
	since  time.Time
	reader *artifact.Reader
	engine *engine.Engine
}

func openStore(folder string, since time.Time) (*store, error) {
	s := &store{
		folder: folder, since: since, reader: artifact.NewReader(artifact.DefaultLimits(), artifact.DefaultMemory),
		engine: engine.New(languages.All, engine.Options{MaxNodes: customs.DefaultMaxNodes}),
	}
	return s, os.MkdirAll(folder, 0o755)
}

func (s *store) pathOf(sample eval.Sample) string {
	sum := sha256.Sum256([]byte(sample.Target))
	return filepath.Join(s.folder, hex.EncodeToString(sum[:12]))
}

// refresh analyses a sample, unless its effects are stored already.
func (s *store) refresh(ctx context.Context, sample eval.Sample) error {
	const timeAllowed = time.Minute
	path := s.pathOf(sample)
	if info, err := os.Stat(path); err == nil && info.ModTime().After(s.since) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeAllowed)
	defer cancel()
	var stored []storedEffect
	for _, e := range s.analyse(ctx, s.reader.Open(ctx, sample.Target)) {
		stored = append(stored, storeEffect(e))
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(stored); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(path+".new", encoded.Bytes(), 0o600), os.Rename(path+".new", path))
}

// analyse returns the effects of an artifact and of the packages in it, and closes it.
func (s *store) analyse(ctx context.Context, a *artifact.Artifact) []*effect.Effect {
	defer a.Close()
	layout := ecosystems.LayoutOf(a)
	strays, _ := coverage.Strays(a, layout.Entries, layout.Resolver)
	layout.Entries = append(layout.Entries, strays...)
	found := s.engine.Analyse(ctx, a, layout.Entries, layout.Declarations, layout.Resolver)
	effects := layout.Complete(found.Result, found.Lowered).Effects
	for _, file := range a.Packages {
		effects = append(effects, s.analyse(ctx, s.reader.OpenPackage(ctx, file))...)
	}
	return effects
}

// effectsOf returns what refresh stored.
func (s *store) effectsOf(sample eval.Sample) ([]*effect.Effect, error) {
	encoded, err := os.ReadFile(s.pathOf(sample))
	if err != nil {
		return nil, err
	}
	var stored []storedEffect
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&stored); err != nil {
		return nil, err
	}
	return restoreEffects(stored), nil
}
