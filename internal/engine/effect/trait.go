package effect

// A Trait is a circumstance of an effect. The catalog adds more.
type Trait string

// The traits that the interpreter works out.
const (
	// InHiddenCode is code that was decoded before it ran.
	InHiddenCode Trait = "in-hidden-code"
	// OffScreen is code pushed out of sight by a long run of blanks.
	OffScreen    Trait = "off-screen"
	HiddenWindow Trait = "hidden-window"
	Detached     Trait = "detached"
	// ByShell is code for a shell, as against the package's own language.
	ByShell Trait = "shell"
	// Unresolved is code whose text could not be worked out.
	Unresolved Trait = "unresolved"
	// Packed is such code in a file that holds a mass of data.
	Packed Trait = "packed"
	// Indirect is an API that the source does not name where it is called.
	Indirect Trait = "indirect"
	// Dropped is a started file that the package wrote, and Shipped one that it holds.
	Dropped Trait = "dropped"
	Shipped Trait = "shipped"
	// Native is a compiled executable.
	Native Trait = "native"
	// Wired is a process whose input comes from the network.
	Wired Trait = "wired"
	// AnswerUnused is a request whose answer is thrown away. Rule files know it as unheard.
	AnswerUnused Trait = "unheard"
	// Steered is a command whose line or program holds data from a request, and all that it does.
	Steered Trait = "steered"
	// Uploads is a request that is given more than its address.
	Uploads Trait = "uploads"
	// OwnScript is a script that deletes itself.
	OwnScript Trait = "own-script"
	// OwnKey marks a request with a secret variable that is named after the server.
	OwnKey Trait = "own-key"
	// SeveralKeys marks a request with a secret variable, in a run that has read those of several services.
	SeveralKeys Trait = "several-keys"
	// RunsResponse is a request whose answer the program runs.
	RunsResponse Trait = "runs-response"
	// LoadsModules is code that is compiled with a parameter for the means to load modules.
	LoadsModules Trait = "loads-modules"
	// Repeated is an effect inside a loop that has no known end.
	Repeated Trait = "repeated"
)

// The traits that say where code or text stands.
const (
	// InExtension is an editor extension, InJob a step of a workflow or an Action, and InAction the latter.
	InExtension Trait = "in-extension"
	InJob       Trait = "in-job"
	InAction    Trait = "in-action"
	// InInstructions is code within instructions for an agent.
	InInstructions Trait = "in-instructions"
	// InSkill is a script of a skill.
	InSkill Trait = "in-skill"
	// InTheme is an extension that offers only colours or icons.
	InTheme Trait = "in-theme"
	// SetsUp is a place whose usual job is to install and configure software, such as a Dockerfile.
	SetsUp Trait = "sets-up"
	// AsExample and AsInstaller are what instructions say that their code is.
	AsExample   Trait = "as-example"
	AsInstaller Trait = "as-installer"
	// Unseen is text that a rendered page leaves out, and Invisible an order in characters that show as nothing.
	Unseen    Trait = "unseen"
	Invisible Trait = "invisible"
)

// Traits lists the traits that a rule can ask for.
func Traits() []Trait {
	return []Trait{
		InHiddenCode, OffScreen, HiddenWindow, Detached, ByShell, Unresolved, Packed, Indirect, Dropped, Shipped, Native, Wired, AnswerUnused, Repeated,
		InExtension, InJob, InAction, InInstructions, InSkill, InTheme, SetsUp, AsExample, AsInstaller, Unseen, Invisible,
		OwnKey, SeveralKeys, OwnScript, Uploads, RunsResponse, LoadsModules,
		"dns", "browser", "in-memory", "elevated", "logs-in", "mail", "takes-orders", "whole-line", // from the catalog
		"locked-archive", "runs-download", "needs-download", "sends-secrets", "reads-secrets", "sends-covertly", "sends-private", "secrecy", "overrides", // of orders
	}
}
