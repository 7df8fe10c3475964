// Package world models what lies outside the code: files, the network,
// processes and the environment. It touches none of them.
package world

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// World is the files, network, processes and environment around a package, as far as its code can tell.
type World struct{}

// A host is what the package's code has done to the machine that it runs on.
type host struct {
	files map[string]*writtenFile
	// holdsLabels says that some file has been given fetched or decoded data.
	holdsLabels bool
	environment *value.Object
	// childEnvironment is what the process that is being started was given as its own.
	childEnvironment *value.Object
	// input is what is piped into the running command.
	input value.Value
	// printed is the taint of all that the commands of the running process have printed.
	printed *effect.Taint
	// guessing says that the running command may never be run.
	guessing bool
	// readsEnvironment is the last phase for which that was reported.
	readsEnvironment report.Phase
	// secrets are secret variables that the run secretsRun has read.
	secrets    []string
	secretsRun int
	parameters map[string]catalog.Labels
	// programsRead holds the native programs whose strings have been read.
	programsRead map[string]bool
}

var hostStates = interp.NewState[host]()

func hostState(m *interp.Machine) *host {
	host := hostStates.Of(m)
	if host.files == nil {
		host.files, host.parameters, host.programsRead = map[string]*writtenFile{}, map[string]catalog.Labels{}, map[string]bool{}
	}
	return host
}

// Evaluate implements interp.World.
func (World) Evaluate(m *interp.Machine, n *ir.Node) value.Value {
	switch n.Op {
	case ir.Command:
		output := evalCommand(m, n)
		if isPrinted(n, m.Frame.Statement) {
			hostState(m).printed = hostState(m).printed.Union(output.Carried().Only(catalog.Traced))
		}
		return output
	case ir.Redirect:
		return evalRedirect(m, n)
	case ir.ReadFile:
		return evalReadFile(m, n)
	default:
		return evalVariable(m, n)
	}
}

// Variable implements interp.World.
func (World) Variable(m *interp.Machine, n *ir.Node, name string) value.Value {
	return readVariable(m, n, name)
}

// VariableTest implements interp.World.
func (World) VariableTest(name string) value.Value {
	return value.Value{Taint: variableLabels(name).Only(value.ConditionLabels)}
}

// Models returns the models of files, programs and the network that any catalog can name.
func Models() map[string]interp.Builtin {
	return map[string]interp.Builtin{
		// The environment and files.
		"environment": wholeEnvironment, "variable": getVariable, "uname": uname,
		"path": onPath(samePath), "parent": onPath(ParentFolder), "base-name": onPath(baseName), "expand": onPath(expandPath),
		"join-path": joinPaths, "temporary": temporaryFile, "open": openFile, "read": readContent, "read-lines": readLines,
		"stream": memoryStream, "write": writeContent, "write-to": writeTo,
		"extract": extractArchive, "pack": packFolder, "run-file": runFile,
		"pack-into": packInto, "pipe-archive": pipeArchive, "tar": tar,

		// Programs.
		"interpreter": interpret, "loader": loadProgram, "wrapper": wrap, "echo": echo, "printf": printf, "read-variables": readVariables,
		"cat": concatenate, "filter-codec": filterCodec, "remove": removeFiles, "pipe": pipe, "feed": feedProcess,
		"replace-process": startWithArguments, "split-command": splitCommand,

		// The network.
		"if-addressed": ifAddressed, "download": download, "retrieve": retrieve, "join-url": joinURL, "netcat": netcat,
		"if-connected": ifConnected, "proxy-setting": proxy, "clone": clone, "hosted": hosted, "subcommand": subcommand, "transfer": transfer,
		"web-server": webServer, "revive": revive, "unknown": (*interp.Machine).CallUnknown,
	}
}
