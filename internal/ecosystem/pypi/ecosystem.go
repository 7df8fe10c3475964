package pypi

import (
	_ "embed" // for the popular names

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/pypi/lockfiles"
	"github.com/customs/customs/internal/ecosystem/pypi/managers"
	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/ecosystem/pypi/protocol"
)

//go:embed popular.txt
var popular string

// Ecosystem describes PyPI.
var Ecosystem = &ecosystem.Ecosystem{
	Naming:   naming.Rules,
	Layouts:  ecosystem.Layouts{Recognises: Recognises, Read: Read, Installable: Recognises, Dependencies: dependencies},
	Registry: protocol.Registry,
	Projects: lockfiles.Conventions,
	Gate:     protocol.Gate,
	Feed:     protocol.Feed,
	Managers: managers.Family,
	OSVName:  "PyPI",
	Popular:  popular,
}
