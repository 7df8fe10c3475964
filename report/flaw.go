package report

// IsFlaw reports whether the finding is a likely danger that shows no intent,
// such as a request's data that reaches a shell.
func (f Finding) IsFlaw() bool {
	return f.Scores.Malware == 0 && f.Scores.SecurityRisk >= SuspiciousFrom
}
