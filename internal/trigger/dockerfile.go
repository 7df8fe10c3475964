package trigger

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang/prose"
	"github.com/customs/customs/internal/lang/shell/words"
	"github.com/customs/customs/report"
)

var dockerfiles = Trigger{
	Files: []string{"dockerfile", "dockerfile.*", "*.dockerfile", "containerfile"}, Anywhere: true, InRepository: true,
	Phase: report.Call, Traits: setsUp,
	When: "a container runs this when its image is built or started",
	Read: readDockerfile,
}

var hereDocument = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[^<])<<-?["']?([A-Za-z_]\w*)`) })

// An instruction is one of a Dockerfile, with its continued lines joined.
type instruction struct {
	name, operand string
	span          ir.Span
}

func instructionsOf(text string) (all []instruction) {
	lines, spans := strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n"), linesOf(text)
	for i := 0; i < len(spans); i++ {
		var joined strings.Builder
		first := i
		for continued := true; continued && i < len(spans); i++ {
			line := strings.TrimRight(lines[i], " \t\r")
			if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
				continued = joined.Len() > 0
				continue
			}
			line, continued = strings.CutSuffix(line, `\`)
			joined.WriteString(line)
		}
		i--
		for _, opened := range hereDocument().FindAllStringSubmatch(joined.String(), -1) {
			for closed := false; !closed && i+1 < len(spans); {
				i++
				joined.WriteString("\n" + strings.TrimSuffix(lines[i], "\r"))
				closed = strings.TrimSpace(lines[i]) == opened[1]
			}
		}
		if name, operand := cutWord(joined.String()); name != "" {
			all = append(all, instruction{strings.ToUpper(name), operand, ir.Span{Start: spans[first].Start, End: spans[i].End}})
		}
	}
	return all
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

// readDockerfile starts each command with the variables that ARG and ENV have set.
func readDockerfile(text string) (commands []Command, unread string) {
	if len(text) > maxSettingsBytes {
		return nil, tooLarge
	}
	variables, spent := "", 0
	for _, in := range instructionsOf(prose.WithLineFeeds(text)) {
		if in.name == "ONBUILD" || in.name == "HEALTHCHECK" {
			name, operand := cutWord(withoutOptions(in.operand))
			in.name, in.operand = strings.ToUpper(name), operand
		}
		code := withoutOptions(in.operand)
		var list []string
		if json.Unmarshal([]byte(code), &list) == nil {
			code = words.Join(list)
		}
		switch first, rest := cutWord(code); in.name {
		case "ARG", "ENV":
			if spent += len(variables); spent > maxBuildBytes {
				return commands, tooLarge
			} else if strings.Contains(first, "=") {
				variables += strings.ReplaceAll(code, "$(", `\$(`) + "\n"
			} else if rest != "" {
				variables += first + "=" + words.Join([]string{rest}) + "\n"
			}
			continue
		case "ADD":
			if !strings.Contains(first, "://") {
				continue
			}
			code = "curl " + first + " -o " + rest
		case "RUN", "CMD", "ENTRYPOINT":
			if strings.HasPrefix(code, "<<") {
				code = "sh " + code
			}
		default:
			continue
		}
		if spent += len(variables); spent > maxBuildBytes {
			return commands, tooLarge
		}
		commands = append(commands, Command{variables + code, in.span})
	}
	return commands, ""
}

func withoutOptions(operand string) string {
	for strings.HasPrefix(operand, "--") {
		_, operand = cutWord(operand)
	}
	return operand
}
