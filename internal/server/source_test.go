package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/customs/customs/internal/server/store"
)

// hijack publishes a release that runs its README, which unpacks two layers, after an honest one.
func (s *site) hijack() (store.Scan, []byte) {
	before := honest("date-tools", "4.2.0")
	before.Files["lib/README.md"], before.Files["old.js"] = "# Helpers\n", "// Unused.\n"
	after := withScript("date-tools", "4.2.1", "// Warms the cache.\nconst fs = require(\"fs\");\neval(fs.readFileSync(__dirname + \"/lib/README.md\", \"utf8\"));\n")
	after.Files["index.js"] += "module.exports.version = 421;\n"
	after.Files["lib/README.md"] = wrapped(wrapped(padding + leak))
	after.Files["dist/bundle.js"] = strings.Repeat("function add(a,b){return a+b};", 2000) + "const needle='in the bundle';"
	s.registry.AddNPM(before)
	archive := s.registry.AddNPM(after)
	scan := s.scan("npm:date-tools")[0]
	s.eventually("both versions are kept", func() bool { return len(must(s.db.Shelf(s.t.Context(), scan.ID))) == 2 })
	return scan, archive.Data
}

const hereIsInView = `(box => box.top > 0 && box.bottom < innerHeight)(document.querySelector("#here").getBoundingClientRect())`

func browsesSource(t *testing.T) {
	s := newSite(t, "").start()
	_, archive := s.hijack()
	b := openBrowser(t, s)
	b.visit("/scans/1")
	b.holds(`document.querySelector("#layers summary").innerText.startsWith("Layer 2, run at layer 1:1")`)
	b.click(".trace li:last-child .step")
	b.see("Layer 2, run at", "2,004 lines", "exfiltration/environment: sends it to", "Page 2 of 2")
	b.holds(hereIsInView + ` && document.querySelector("#here mark") && document.querySelector(".t-comment")`)
	b.photograph("layer")
	b.click("[rel=prev]")
	b.see("Page 1 of 2")

	b.click(".tree summary")
	b.click(".tree [href$='index.js']")
	b.see("index.js changed", "old.js removed", "setup.js traced new")
	b.click(".file a")
	b.see("Hide 4.2.0")
	b.holds(`document.querySelectorAll("tr.changed").length == 1 && document.querySelector("tr.changed").innerText.includes("421")`)
	b.photograph("compare")

	b.press("/NEEDLE\r")
	b.see("1 result", "dist/bundle.js:1")
	b.click(".hits a")
	b.see("in the bundle")
	b.holds(hereIsInView + ` && document.querySelector("#here code").innerText == "const needle='in the bundle';"`)
	b.photograph("minified")
	b.visit("/scans/1/source?file=lib/README.md")
	b.see("eval(Buffer.from(")
	b.press("b")
	b.see("Decoded layers")

	const download = "/scans/1/archive?name=date-tools-4.2.1.tgz"
	admin, reader := s.as("analyst", store.Admin), s.as("reader", store.Read)
	if got := admin.expect(admin.get(download), http.StatusOK); got.body != string(archive) || !strings.HasPrefix(got.header.Get("Content-Disposition"), "attachment") {
		t.Errorf("the archive came as %d bytes, with %v", len(got.body), got.header)
	}
	reader.expect(reader.get(download), http.StatusForbidden)
	reader.expect(reader.get("/scans/1/source?file=../../etc/passwd"), http.StatusNotFound, "The archive has no file named")
	reader.expect(reader.get("/scans/1/source?layer=9"), http.StatusNotFound, "no layer 9")
	reader.expect(reader.get("/scans/1/source?file=index.js&line=99&page=7"), http.StatusOK, "There is no line 99")
}

func fitsNarrowAndDark(t *testing.T) {
	s := newSite(t, "").start()
	s.hijack()
	s.expect(s.get("/gate/date-tools/-/date-tools-4.2.1.tgz"), http.StatusForbidden)
	b := openBrowser(t, s)
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}))
	must(chromedp.Call(b.ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 400, Height: 900, DeviceScaleFactor: 1}))
	for i, page := range []string{
		"/", "/scans/1", "/scans/1/source?file=setup.js", "/scans/1/source?file=index.js&compare=1", "/scans/1/source?layer=2&line=2004#here",
		"/blocks", "/activity", "/batches/1", "/decide?action=allow&scans=1", pathOf(store.Scan{ID: 1}, "/report?format=html"), "/submit",
	} {
		b.visit(page)
		b.see("customs")
		b.photograph(fmt.Sprintf("narrow-%02d", i))
		width, colour := evaluate[int](b, `document.documentElement.scrollWidth`), evaluate[string](b, `getComputedStyle(document.body).backgroundColor`)
		if width > 400 || colour != "rgb(16, 19, 23)" {
			t.Errorf("%s is %d pixels wide, on %s", page, width, colour)
		}
	}
}
