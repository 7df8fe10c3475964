package pypi

import (
	_ "embed" // for the popular names
	"path"
	"strings"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/pypi/lockfiles"
	"github.com/customs/customs/internal/ecosystem/pypi/managers"
	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/ecosystem/pypi/protocol"
	"github.com/customs/customs/internal/ecosystem/pypi/stored"
)

//go:embed popular.txt
var popular string

// Ecosystem describes PyPI.
var Ecosystem = &ecosystem.Ecosystem{
	Naming: naming.Rules,
	Layouts: ecosystem.Layouts{
		Recognises: Recognises, Read: Read, Installable: Recognises,
		IsBuild: naming.IsWheel, IsBuildRecord: isWheelRecord, Dependencies: dependencies,
	},
	Registry: protocol.Registry,
	Projects: lockfiles.Conventions,
	Gate:     protocol.Gate,
	Feed:     protocol.Feed,
	Managers: managers.Family,
	OnDisk:   stored.Conventions,
	OSVName:  "PyPI",
	Popular:  popular,
}

func isWheelRecord(file string) bool {
	folder, base := path.Split(file)
	return strings.HasSuffix(folder, ".dist-info/") && (base == "RECORD" || base == "WHEEL")
}
