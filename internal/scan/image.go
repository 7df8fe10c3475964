package scan

import (
	"context"
	"path"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/image"
	"github.com/customs/customs/internal/release"
)

// judgeImage judges the packages and the code in a saved image, as parts of one collection.
func (s *Scanner) judgeImage(ctx context.Context, a *artifact.Artifact, allFiles bool) (judgements []*judgement) {
	if !a.IsImage {
		return nil
	}
	for part := range image.Parts(ctx, a) {
		if part.Files == nil {
			judgements = append(judgements, s.onlyGap(a.Name, part.Gap))
			continue
		}
		j := s.runEngine(ctx, part.Place, allFiles, func(ctx context.Context) *artifact.Artifact {
			return s.pipeline.reader.OpenFiles(ctx, path.Base(part.Place), part.Package.Ecosystem, part.Files)
		})
		if len(j.Report.Artifacts) > 0 && j.parts == nil {
			j.Report.Artifacts[0].Name = part.Place
		}
		if part.Package.Name != "" {
			j.installed = &Release{Spec: release.Spec{Package: part.Package}, Target: part.Place, Private: part.Repackaged}
		}
		judgements = append(judgements, j)
	}
	return judgements
}
