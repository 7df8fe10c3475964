package render

import "github.com/customs/customs/internal/escape"

// Escape makes untrusted text safe to print on one line.
func Escape(text string) string { return escape.Text(text) }
