// Package layers holds the tests that keep each concern in its own package.
package layers
