package customs

import (
	"io"

	"github.com/customs/customs/internal/model"
)

// A Batch lets a model review through the files of OpenAI's Batch API. Read the
// answers so far, scan, and write the requests that are still open; then have
// those answered, and do it again with the same targets and options. Each round
// takes the panel one stage on. Earlier answers must be read again, unless
// ModelOptions.CacheDir keeps them.
type Batch struct{ batch *model.Batch }

// NewBatch returns a Batch that has no answers yet.
func NewBatch() *Batch { return &Batch{model.NewBatch()} }

// ReadAnswers adds those of a batch's output or error file. Call it before scanning.
func (b *Batch) ReadAnswers(in io.Reader) error { return b.batch.ReadAnswers(in) }

// WriteRequests writes the open requests as a batch's input file, as many as one
// may hold, and returns how many. None are left once the reviews are finished.
func (b *Batch) WriteRequests(out io.Writer) (int, error) { return b.batch.WriteRequests(out) }

// Counts returns how many requests are open, and how many answers met no request.
func (b *Batch) Counts() (open, unused int) { return b.batch.Counts() }
