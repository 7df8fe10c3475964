package cli

import (
	"cmp"
	"slices"
	"strings"
)

// oneOf returns "a, b or c".
func oneOf(choices []string) string {
	last := len(choices) - 1
	if last == 0 {
		return choices[0]
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}

// nearest returns the few names that typed is part of or a slip away from, best first.
func nearest(typed string, names []string) []string {
	const most = 5
	typed = strings.ToLower(typed)
	distances := map[string]int{}
	var near []string
	for _, name := range names {
		_, lastPart, _ := strings.Cut(name, "/")
		distances[name] = min(editDistance(typed, name), editDistance(typed, cmp.Or(lastPart, name)))
		if distances[name] <= max(2, len(typed)/5) || len(typed) > 2 && strings.Contains(name, typed) {
			near = append(near, name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return near[:min(most, len(near))]
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
