// Package pyc lowers compiled Python to the IR, by way of approximate source.
//
// The wordcode of Python 3.6 to 3.14 is turned back into statements. Any code
// object that cannot be is listed as one call:
//
//	__bytecode__(names=["os", "system"], constants=[0, None, "id"])
package pyc

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/ir"
	python "github.com/customs/customs/internal/lang/python/parser"
)

// A version is the minor number of a Python 3.
type version int

const (
	python27 version = iota + 4 // sorts before the others
	python35                    // and all of Python 3 before it
	python36
	python37
	python38
	python39
	python310
	python311
	python312
	python313
	python314
	pythonNext
)

// firstMagics holds the first magic number of each version from python35 on.
var firstMagics = []int{3000, 3360, 3390, 3400, 3420, 3430, 3450, 3500, 3550, 3600, 3650}

// readHeader returns the version that wrote a .pyc file, and where its code starts.
func readHeader(head string) (v version, length int, ok bool) {
	if len(head) < 4 || head[2:4] != "\r\n" {
		return 0, 0, false
	}
	const firstWithSize, firstWithFlags, lastPlausible = 3210, 3392, 3999
	magic := int(head[0]) | int(head[1])<<8
	switch {
	case magic >= 62011 && magic <= 62211: // 2.3 to 2.7
		return python27, 8, true
	case magic < firstMagics[0] || magic > lastPlausible:
		return 0, 0, false
	case magic < firstWithSize:
		length = 8
	case magic < firstWithFlags:
		length = 12
	default:
		length = 16
	}
	begun, _ := slices.BinarySearch(firstMagics, magic+1)
	return python27 + version(begun), length, true
}

// IsFile reports whether head, the first 4 bytes of a file or more, starts a .pyc.
func IsFile(head string) bool {
	_, length, ok := readHeader(head)
	return ok && (len(head) <= length || head[length]&^referenceFlag == 'c')
}

// layouts groups the versions that marshal code alike, the likeliest first.
var layouts = [][]version{
	{python311, python312, python313, python314},
	{python310, python39, python38},
	{python37, python36},
	{python27},
}

// Lower lowers a whole .pyc file, or what marshal.dumps made of a code object
// or of source text. The Source of the tree is a listing in Python. It reports
// false if data is none of these, or is corrupt.
func Lower(data string) (*ir.Tree, bool) {
	candidates := layouts
	if v, length, ok := readHeader(data); ok && len(data) > length {
		candidates, data = [][]version{{v}}, data[length:]
	} else if source, ok := marshalledText(data); ok {
		return python.ParseText(source), true
	}
	for _, versions := range candidates {
		if codes := unmarshal(data, versions[0]); codes != nil {
			source, complete := list(codes, versions, len(data))
			tree := python.ParseText(source)
			if !complete {
				tree.Unread = "bytecode is too large to list"
			}
			return tree, true
		}
	}
	return nil, false
}

func marshalledText(data string) (string, bool) {
	if data == "" || !strings.ContainsRune("sutaAzZ", rune(data[0]&^referenceFlag)) {
		return "", false
	}
	u := unmarshaller{data: data, version: python314}
	text := u.object(0).text
	return text, !u.failed && u.data == ""
}

// list decompiles as whichever of the versions makes most sense of the code.
func list(codes []*code, versions []version, size int) (source string, complete bool) {
	var best *listing
	for _, v := range versions {
		l := newListing(v, size)
		if opcodeNames()[v] != nil {
			l.decompile(codes[len(codes)-1], 0)
		}
		// A wrong version can keep its faults few by never reaching the nested code.
		l.doubt += faultDoubt * (len(codes) - len(l.understood))
		if l.budget >= 0 && (best == nil || l.doubt < best.doubt) {
			best = l
		}
		if best != nil && best.doubt == 0 {
			break
		}
	}
	if best == nil {
		best = newListing(versions[0], size)
	}
	// The inventories come first, where no misread statement can cut them off.
	inventories := newListing(best.version, size)
	for _, c := range slices.Backward(codes) {
		if !best.understood[c] {
			inventories.inventory(c)
		}
	}
	return inventories.String() + best.String(), inventories.budget >= 0
}
