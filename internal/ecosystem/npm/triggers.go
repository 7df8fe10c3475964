package npm

import "github.com/customs/customs/internal/trigger"

// enterTriggers enters what editors and agents would run in the manifest's folder.
func (m *manifest) enterTriggers() {
	for _, t := range trigger.All() {
		for _, name := range t.Files {
			m.enterSettings(t, name)
		}
	}
}

func (m *manifest) enterSettings(t trigger.Trigger, name string) {
	for _, f := range m.members.Named(m.resolver.Exact(m.folder + name)) {
		if text, ok := m.text(f); ok {
			entries, unread := t.Entries(f.Path, text)
			m.noteUnread(f, unread)
			for _, entry := range entries {
				m.enter(entry)
			}
		}
	}
}
