package eval

import "fmt"

// A Limit bounds one kind of error over all the packages, the held-out ones too.
type Limit struct {
	// Name is that of its flag, and Counts says what it counts.
	Name, Counts string
	// Most is negative if there is no limit.
	Most  int
	count func(Row) int
}

// Limits returns each kind of limit, not yet set.
func Limits() []Limit {
	of := func(label Label, count func(Row) int) func(Row) int {
		return func(row Row) int {
			if row.Label != label {
				return 0
			}
			return count(row)
		}
	}
	return []Limit{
		{"max-false-blocks", "benign packages that are malicious", -1, of(Benign, func(r Row) int { return r.Malicious.Count })},
		{"max-false-alarms", "benign packages that are flagged", -1, of(Benign, func(r Row) int { return r.Flagged.Count })},
		{"max-misses", "malicious packages that are not flagged", -1, of(Malicious, func(r Row) int { return r.Packages - r.Flagged.Count })},
		{"max-unblocked", "malicious packages that would install", -1, of(Malicious, func(r Row) int { return r.Packages - r.Malicious.Count })},
		{"max-incomplete", "reports that are not complete", -1, func(r Row) int { return r.Incomplete.Count }},
	}
}

// Check returns an error if the result goes past the limit.
func (l Limit) Check(result *Result) error {
	count := 0
	for _, row := range result.All {
		if row.Group == "" {
			count += l.count(row)
		}
	}
	if l.Most < 0 || count <= l.Most {
		return nil
	}
	return fmt.Errorf("%s: %d, and --%s allows %d", l.Counts, count, l.Name, l.Most)
}
