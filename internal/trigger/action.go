package trigger

import (
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/report"
)

const inAction = inJob + " " + string(effect.InAction)

// IsAction reports whether a file is named like the description of an Action.
func IsAction(name string) bool {
	base := strings.ToLower(path.Base(name))
	return base == "action.yml" || base == "action.yaml"
}

// Action returns what the runner starts for the Action that a file describes.
func Action(members artifact.Members, manifest artifact.Member) (found Found) {
	folder, text := artifact.FolderOf(manifest.Name), found.text(manifest.File)
	entries, unread := compositeSteps(folder).Entries(manifest.File.Path, text)
	if found.Entries = entries; unread != "" {
		found.noteUnread(manifest.File, unread)
		return found
	}
	roots, _ := document.ParseYAML(text) // it has just been parsed
	for _, root := range roots {
		runs := root.Get("runs")
		for _, stage := range []string{"pre", "main", "post"} {
			if runs.Text(stage) != "" {
				found.enterActionScript(members, manifest, stage, runs.Text(stage))
			}
		}
		if image := runs.Text("image"); image != "" {
			found.enterActionImage(members, manifest, image)
		}
	}
	return found
}

func compositeSteps(folder string) Trigger {
	return Trigger{Phase: report.Call, Traits: inAction, When: "the Action runs this step", Read: fromYAML(func(root *document.Node, add addCommand) {
		steps{folder: folder}.addAll(root.Items("runs", "steps"), add)
	})}
}

func (found *Found) enterActionScript(members artifact.Members, manifest artifact.Member, stage, script string) {
	name := path.Join(artifact.FolderOf(manifest.Name), script)
	files := slices.Concat(members.Named(name), members.Named(name+".js"), members.Named(name+"/index.js"))
	if len(files) == 0 {
		found.Gaps = append(found.Gaps, report.Gap{
			Cause: report.Unreadable, Blocking: len(members) == 1, File: manifest.File.Path,
			Detail: "It runs " + script + ", which is not there. Scan the Action's folder once it is built.",
		})
	}
	for _, f := range files {
		found.Entries = append(found.Entries, program.Entry{
			Phase: report.Call, Launch: true, File: manifest.File.Path, Language: ir.JavaScript, Code: logPrelude,
			Trigger: "the runner keeps what the Action prints",
		}, program.Entry{
			Phase: report.Call, Launch: true, Main: true, File: f.Path, Language: ir.JavaScript, Traits: inAction,
			Trigger: "the runner starts " + script + " as the Action's " + stage + " step",
		})
	}
}

// enterActionImage reads an image that is built from the Action's own files. Any other is a gap.
func (found *Found) enterActionImage(members artifact.Members, manifest artifact.Member, image string) {
	files := members.Named(path.Join(artifact.FolderOf(manifest.Name), image))
	if len(files) == 0 {
		found.Gaps = append(found.Gaps, report.Gap{
			Cause: report.Unsupported, Blocking: true, File: manifest.File.Path,
			Detail: "It runs the image " + image + ", which is not in it. Save the image, and scan that.",
		})
	}
	built := dockerfiles
	built.Traits = inAction
	for _, f := range files {
		found.read(built, f)
	}
}
