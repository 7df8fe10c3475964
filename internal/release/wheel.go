package release

import "strings"

// IsWheel reports whether a file is named like a wheel.
func IsWheel(file string) bool { return strings.HasSuffix(strings.ToLower(file), ".whl") }
