package ecosystems

import "github.com/customs/customs/report"

// ByFlag files a pair of flags or public fields, such as --npm-registry and --pypi-index, under their ecosystems.
func ByFlag[T any](npm, pypi T) map[report.Ecosystem]T {
	return map[report.Ecosystem]T{report.NPM: npm, report.PyPI: pypi}
}
