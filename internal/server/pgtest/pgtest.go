// Package pgtest starts throwaway PostgreSQL clusters from the installed programs.
package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/customs/customs/internal/testtool"
)

// A Cluster is a server on loopback that lasts as long as its test.
type Cluster struct {
	t                testing.TB
	programs, folder string
	port, databases  int
}

// Start starts a cluster, or skips the test if PostgreSQL is not installed.
func Start(t testing.TB) *Cluster {
	t.Helper()
	c := &Cluster{t: t, programs: findPrograms(t)}
	// Not t.TempDir, which only root could enter.
	var err error
	if c.folder, err = os.MkdirTemp("", "customs-postgres-"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(c.folder) })
	if os.Geteuid() == 0 {
		if out, err := exec.Command("chown", "nobody", c.folder).CombinedOutput(); err != nil {
			t.Fatalf("chown: %v\n%s", err, out)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c.port = listener.Addr().(*net.TCPAddr).Port
	_ = listener.Close()
	c.run(c.t, "initdb", "--pgdata=data", "--username=customs", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	c.Resume()
	t.Cleanup(func() { _ = c.command("pg_ctl", "stop", "--pgdata=data", "--mode=immediate").Run() })
	return c
}

func findPrograms(t testing.TB) string {
	t.Helper()
	if path, err := exec.LookPath("initdb"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			return filepath.Dir(path)
		}
	}
	// Debian keeps them off the PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		testtool.Missing(t, "PostgreSQL is not installed")
	}
	return filepath.Dir(found[len(found)-1])
}

// command runs as nobody in place of root, whom PostgreSQL refuses.
func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	args = append([]string{filepath.Join(c.programs, program)}, args...)
	if os.Geteuid() == 0 {
		args = append([]string{"setpriv", "--reuid=nobody", "--keep-groups"}, args...)
	}
	command := exec.Command(args[0], args[1:]...)
	command.Dir = c.folder
	return command
}

func (c *Cluster) run(t testing.TB, program string, args ...string) {
	t.Helper()
	if out, err := c.command(program, args...).CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(c.folder, "log"))
		t.Fatalf("%s: %v\n%s%s", program, err, out, log)
	}
}

// Crash stops the server without warning its clients or writing a checkpoint.
func (c *Cluster) Crash() { c.run(c.t, "pg_ctl", "stop", "--pgdata=data", "--mode=immediate") }

// Resume starts the server.
func (c *Cluster) Resume() {
	options := fmt.Sprintf("-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories=''", c.port)
	c.run(c.t, "pg_ctl", "start", "--pgdata=data", "--log=log", "--wait", "--options="+options)
}

// NewDatabase returns the address of an empty database.
func (c *Cluster) NewDatabase(t testing.TB) string {
	c.databases++
	name := "test" + strconv.Itoa(c.databases)
	c.run(t, "createdb", "--host=127.0.0.1", "--port="+strconv.Itoa(c.port), "--username=customs", name)
	return fmt.Sprintf("postgres://customs@127.0.0.1:%d/%s?sslmode=disable", c.port, name)
}

// Each runs each case as a subtest on an empty database of each kind. The cases share one cluster.
func Each(t *testing.T, cases map[string]func(t *testing.T, database string)) {
	t.Run("sqlite", func(t *testing.T) {
		for name, test := range cases {
			t.Run(name, func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "customs.db")) })
		}
	})
	t.Run("postgres", func(t *testing.T) {
		cluster := Start(t)
		for name, test := range cases {
			t.Run(name, func(t *testing.T) { test(t, cluster.NewDatabase(t)) })
		}
	})
}
