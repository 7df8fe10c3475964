package server_test

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/eval"
	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/server"
	"github.com/customs/customs/internal/server/api"
	"github.com/customs/customs/internal/server/pgtest"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

func onEachDatabase(b *testing.B, run func(b *testing.B, newDatabase func() string)) {
	b.Run("sqlite", func(b *testing.B) { run(b, func() string { return "" }) })
	b.Run("postgres", func(b *testing.B) {
		cluster := pgtest.Start(b)
		run(b, func() string { return cluster.NewDatabase(b) })
	})
}

// corpusSample returns every fifth package of the corpus.
func corpusSample(b *testing.B) (samples []eval.Sample) {
	folder := os.Getenv("CUSTOMS_CORPUS")
	labels, err := os.ReadFile(filepath.Join(folder, "labels.tsv"))
	if err != nil {
		b.Skip("set CUSTOMS_CORPUS to a folder with labels.tsv")
	}
	for i, sample := range must(eval.ReadLabels(strings.NewReader(string(labels)), folder)) {
		if i%5 == 0 && must(os.Stat(sample.Target)).Mode().IsRegular() {
			samples = append(samples, sample)
		}
	}
	return samples
}

// BenchmarkThroughput times the corpus from submission to stored result, with
// an empty cache, beside the same files scanned with no server. npm's packages
// come through a feed and a registry on loopback, and the others are uploaded.
func BenchmarkThroughput(b *testing.B) {
	samples := corpusSample(b)
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // as the command does
	var paths []string
	for _, sample := range samples {
		paths = append(paths, sample.Target)
	}
	started, unread := time.Now(), 0
	for r := range must(customs.New(customs.Options{})).ScanAll(b.Context(), paths) {
		if r.Verdict == report.Incomplete {
			unread++
		}
	}
	bare := time.Since(started)
	onEachDatabase(b, func(b *testing.B, newDatabase func() string) {
		var spent time.Duration
		for range b.N {
			s := newSite(b, newDatabase())
			spent += s.timeToJudge(samples)
			b.ReportMetric(float64(len(s.list("verdict=incomplete&limit=1000"))-unread), "more-incomplete")
		}
		b.ReportMetric(float64(b.N*len(samples))/spent.Seconds(), "packages/s")
		b.ReportMetric(float64(len(samples))/bare.Seconds(), "bare-packages/s")
		b.ReportMetric(0, "ns/op")
	})
}

func (s *site) timeToJudge(samples []eval.Sample) time.Duration {
	f := newFeeds(s.t)
	var uploads []*registrytest.Archive
	for i, sample := range samples {
		archive := &registrytest.Archive{FileName: filepath.Base(sample.Target), Data: must(os.ReadFile(sample.Target))}
		if sample.Ecosystem != report.NPM {
			uploads = append(uploads, archive)
			continue
		}
		listed := registrytest.Tarball(honest(fmt.Sprint("sample-", i), "1.0.0"))
		listed.Data = archive.Data
		f.publish(s.registry, listed)
	}
	s.settings.NPMFeed, s.settings.Jobs = f.url+"/_changes?since=0", 0
	started, scans := time.Now(), map[int64]bool{}
	s.url = s.spawn(server.All).url
	for batch := range slices.Chunk(uploads, 10) {
		body, contentType := form(batch...)
		for _, scan := range decode[api.ScanList](s, s.send(http.MethodPost, "/api/v1/uploads", body, "Content-Type", contentType)).Scans {
			scans[scan.ID] = true
		}
	}
	for want := len(samples) - len(uploads) + len(scans); s.judged() < want; {
		time.Sleep(100 * time.Millisecond)
	}
	return time.Since(started)
}

// BenchmarkGate times whole requests, with a token, for archives that the gate
// has judged: 100 clients on a connection each, 200 archives of 16 KiB, one in
// ten blocked. The clients share the machine with the server.
func BenchmarkGate(b *testing.B) {
	const clients, archives, requestsEach = 100, 200, 200
	onEachDatabase(b, func(b *testing.B, newDatabase func() string) {
		s := newSite(b, newDatabase()).as("builds", store.Read)
		s.url = s.spawn(server.Web).url
		var requests []gateRequest
		for i := range archives {
			p, status := honest(fmt.Sprint("package-", i), "1.0.0"), http.StatusOK
			if i%10 == 0 {
				p, status = stealer(p.Name, p.Version), http.StatusForbidden
			}
			noise := make([]byte, 16<<10)
			must(rand.NewChaCha8([32]byte{byte(i)}).Read(noise))
			p.Files["picture.png"] = string(noise)
			archive := s.registry.AddNPM(p)
			s.expect(s.download(archive), status)
			requests = append(requests, gateRequest{fmt.Appendf(nil, "GET %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n", gatePath(archive), s.token), status})
		}
		for _, load := range []struct {
			name     string
			interval time.Duration
		}{{"20-a-second-each", 50 * time.Millisecond}, {"flat-out", 0}} {
			b.Run(load.name, func(b *testing.B) {
				latencies := make([][]time.Duration, clients)
				var running sync.WaitGroup
				for i := range clients {
					running.Go(func() { latencies[i] = timeRequests(b, s.url, requests, b.N*requestsEach, load.interval) })
				}
				running.Wait()
				all := slices.Sorted(slices.Values(slices.Concat(latencies...)))
				b.ReportMetric(all[len(all)/2].Seconds()*1000, "p50-ms")
				b.ReportMetric(all[len(all)*99/100].Seconds()*1000, "p99-ms")
				b.ReportMetric(float64(len(all))/b.Elapsed().Seconds(), "requests/s")
				b.ReportMetric(0, "ns/op")
			})
		}
	})
}

type gateRequest struct {
	text   []byte
	status int
}

// timeRequests writes to a bare connection, which leaves more of the machine to
// the server than http.Client does. A request that is due while the last is
// still under way is timed from when it was due.
func timeRequests(b *testing.B, url string, requests []gateRequest, count int, interval time.Duration) (latencies []time.Duration) {
	connection := must(net.Dial("tcp", strings.TrimPrefix(url, "http://")))
	defer io.Closer(connection).Close()
	answers, due := bufio.NewReaderSize(connection, 32<<10), time.Now().Add(rand.N(interval+1))
	for range count {
		request, started := requests[rand.N(len(requests))], due
		if wait := time.Until(due); wait > 0 || interval == 0 {
			time.Sleep(wait)
			started = time.Now()
		}
		must(connection.Write(request.text))
		response := must(http.ReadResponse(answers, nil))
		must(io.Copy(io.Discard, response.Body))
		latencies, due = append(latencies, time.Since(started)), due.Add(interval)
		if response.StatusCode != request.status {
			b.Errorf("status %d, want %d", response.StatusCode, request.status)
		}
	}
	return latencies
}
