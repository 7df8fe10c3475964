package model

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// A cache is a folder of replies, named by a digest of what was asked of whom.
// The empty folder name keeps nothing.
type cache string

func cacheKey(endpoint, name string, request Request) (string, error) {
	question, err := json.Marshal(struct {
		Endpoint, Name string
		Request        Request
	}{endpoint, name, request})
	sum := sha256.Sum256(question)
	return hex.EncodeToString(sum[:]), err
}

func (c cache) path(key string) string { return filepath.Join(string(c), "answers", "v1", key+".json") }

// get takes a damaged entry for a missing one.
func (c cache) get(key string) (r reply, found bool) {
	if c == "" {
		return r, false
	}
	data, err := os.ReadFile(c.path(key))
	found = err == nil && json.Unmarshal(data, &r) == nil && r.Ending != ""
	return r, found
}

// put renames the entry into place, so that an interrupted run leaves no half of one.
func (c cache) put(key string, r reply) error {
	if c == "" {
		return nil
	}
	folder := filepath.Dir(c.path(key))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(folder, "partial-")
	if err != nil {
		return err
	}
	if err = errors.Join(json.NewEncoder(file).Encode(r), file.Close()); err == nil {
		err = os.Rename(file.Name(), c.path(key))
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
