package guard

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/guard/journal"
	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// trustFile lists the exceptions of projects that the user has agreed to, one digest a line.
const trustFile = "trusted-exceptions"

// trusts reports whether a project's own exception may lift a malicious verdict, since a cloned
// repository could excuse its own malware. An answer holds for those bytes in that project.
func (l *ledger) trusts(r *report.Report, decision config.Decision) bool {
	o := l.options
	byProject := slices.ContainsFunc(decision.Used, func(e report.Exception) bool { return e.File == o.Config.Path })
	if o.Trust == nil || r.Verdict != report.Malicious || !byProject {
		return true
	}
	hashes := journal.PackageOf(r).SHA256
	digest := fmt.Sprintf("%x\n", sha256.Sum256(fmt.Append(nil, manager.Absolute(o.Config.Path), r.Package, hashes)))
	name := registry.Under(o.StateDir, trustFile)
	if strings.Contains(manager.ReadText(name), digest) {
		return true
	}
	if !o.Trust(r) {
		return false
	}
	// If the answer cannot be kept, the user is asked again.
	_ = os.MkdirAll(o.StateDir, 0o700)
	if file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = file.WriteString(digest)
		_ = file.Close()
	}
	return true
}
