package report

// Project says how a package stands in the project that was audited.
type Project struct {
	// Exceptions are those of customs.toml that cover the report.
	Exceptions []Exception `json:"exceptions"`
}

// An Exception is the operator's leave for a package. It alters no verdict.
type Exception struct {
	Reason string `json:"reason"`
}
