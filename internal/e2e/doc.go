// Package e2e holds the tests that scan whole packages through the public API.
// They run in the module's root, and most of their cases are in its testdata folder.
package e2e
