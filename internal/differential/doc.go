// Package differential tests the scan against the real runtimes. It composes
// small inert programs, runs them under Python and Node with a canary variable
// and stubs for the network, and compares what they sent with the verdict.
//
// A program is a source, three constructs and a sink, each a snippet from
// testdata that is nested in the one before. In a snippet:
//
//	$in        is the string to pass on
//	$next(x)   on a line of its own, stands for the rest of the program, given x
//	$other     is a string that must not be passed on
//	$name      is any other name, made unique to the snippet
//
// A snippet whose name ends in /innermost can have no construct inside it, as
// one event loop cannot run in another. In a leaking program $in starts as the
// environment and $other is plain text. Its twin has them the other way round.
//
// By default a quick seed runs, which uses every construct. For the full test:
//
//	CUSTOMS_TEST_PROGRAMS=2000 CUSTOMS_TEST_SEED=2 go test ./internal/differential
package differential
