package cache

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func open(t *testing.T, folder string) (*Cache, *[]string) {
	var warnings []string
	c := New(folder, func(message string) { warnings = append(warnings, message) })
	t.Cleanup(func() { _ = c.Close() })
	return c, &warnings
}

func entry(i int) (Key, string) {
	return NewKey(fmt.Sprint(i)), fmt.Sprint("value ", i, strings.Repeat(".", 500))
}

func TestRunsShareAFolder(t *testing.T) {
	const runs, each = 8, 50
	folder := filepath.Join(t.TempDir(), "odd ?#% name")
	var group sync.WaitGroup
	for run := range runs {
		group.Go(func() {
			c := New(folder, func(message string) { t.Error(message) })
			for i := range each {
				key, value := entry(run*each + i)
				Put(c, key, value)
			}
			_ = c.Close()
		})
	}
	group.Wait()
	c, _ := open(t, folder)
	for i := range runs * each {
		key, want := entry(i)
		if got, age, _ := Get[string](c, key); got != want || age > time.Hour {
			t.Fatalf("entry %d is %q, of age %s", i, got, age)
		}
	}
	if _, err := os.Stat(filepath.Join(folder, FileName)); err != nil {
		t.Error(err)
	}
}

func TestDamageIsMended(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"overwritten": func(data []byte) []byte { return bytes.Repeat([]byte("junk"), len(data)/4) },
		"cut short":   func(data []byte) []byte { return data[:len(data)/2] },
		"emptied":     func([]byte) []byte { return nil },
		"zeroed page": func(data []byte) []byte { clear(data[8192:12288]); return data },
		"other table": func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("checksum"), []byte("whatever")) },
		"one value":   func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("value 7"), []byte("value 8")) },
	} {
		t.Run(name, func(t *testing.T) {
			const entries = 100
			folder := t.TempDir()
			c, _ := open(t, folder)
			for i := range entries {
				key, value := entry(i)
				Put(c, key, value)
			}
			_ = c.Close()
			path := filepath.Join(folder, FileName)
			data, _ := os.ReadFile(path)
			if err := os.WriteFile(path, damage(data), 0o600); err != nil {
				t.Fatal(err)
			}
			for i := range entries {
				key, want := entry(i)
				if got, _, found := Get[string](c, key); found && got != want {
					t.Fatalf("entry %d is %q", i, got)
				}
				Put(c, key, want)
				if got, _, _ := Get[string](c, key); got != want {
					t.Fatalf("entry %d was not kept", i)
				}
			}
		})
	}
}

func TestUnusableFolderWarnsOnce(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	c, warnings := open(t, file)
	Put(c, NewKey("a"), 1)
	if _, _, found := Get[int](c, NewKey("a")); found || len(*warnings) != 1 || !strings.Contains((*warnings)[0], "--cache-dir") {
		t.Errorf("found %v, with warnings %q", found, *warnings)
	}
}

func TestOldEntriesAreDropped(t *testing.T) {
	folder := t.TempDir()
	c, _ := open(t, folder)
	Put(c, NewKey("old"), 1)
	if _, err := c.db.Exec(`UPDATE entries SET stored = ?`, time.Now().Add(-2*Lifetime).Unix()); err != nil {
		t.Fatal(err)
	}
	later, _ := open(t, folder)
	Put(later, NewKey("new"), 2)
	if _, _, found := Get[int](later, NewKey("old")); found {
		t.Error("the old entry is still there")
	}
}

func TestBuild(t *testing.T) {
	if id := Build(); strings.Count(id, "/") != 3 {
		t.Errorf("got %q, and not this program's build ID", id)
	}
	padding := strings.Repeat("\x00", 100<<10)
	if identify(strings.NewReader(padding+"a")) == identify(strings.NewReader(padding+"b")) {
		t.Error("two programs without a build ID look alike")
	}
}
