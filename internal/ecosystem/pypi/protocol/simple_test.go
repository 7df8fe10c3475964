package protocol

import (
	"fmt"
	"net/url"
	"testing"
)

func TestSimpleHTML(t *testing.T) {
	page, _ := url.Parse("https://index.invalid/simple/a/")
	files, _ := ParseSimple([]byte(`<BASE HREF="/files/"><!-- <a href="hidden-1.zip"> -->
		<A data-requires-python="&gt;=3" href='a-1%2Bcpu.zip?x=1&amp;y=2#md5=900150983cd24fb0d6963f7d28e17f72' data-yanked>a</A><a name=top>`), page)
	want := "[{a-1+cpu.zip https://index.invalid/files/a-1%2Bcpu.zip?x=1&y=2 [md5:900150983cd24fb0d6963f7d28e17f72] 0001-01-01 00:00:00 +0000 UTC true  >=3  0 false}]"
	if got := fmt.Sprint(files); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
