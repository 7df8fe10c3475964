package skill

import (
	"cmp"
	"path"
	"strings"

	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/trigger"
	"github.com/customs/customs/report"
)

// stored finds skills wherever they are, as each agent has folders of its own for them.
var stored = &ondisk.Conventions{
	InFolder: func(f *ondisk.Folder) {
		for i := 0; i < len(f.Entries) && !f.Owned; i++ {
			if name := f.Entries[i].Name(); len(name) == len("SKILL.md") && trigger.IsSkill(name) {
				p := describedBy(f.Read(name))
				p.Name = cmp.Or(p.Name, f.Name)
				f.Add(ondisk.Copy{Package: p, Alias: f.Name, Form: ondisk.Target, Kind: "skill"})
			}
		}
	},
	InArchive: func(member string, read func() string) report.Package {
		if !trigger.IsSkill(member) || strings.Count(member, "/") > 1 {
			return report.Package{}
		}
		p := describedBy(read())
		p.Name = cmp.Or(p.Name, path.Dir(member))
		return p
	},
}
