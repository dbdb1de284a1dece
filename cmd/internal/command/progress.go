package command

import (
	"os"

	"github.com/argus/argus/cmd/internal/render"
)

// showProgress draws a bar on a terminal while the inputs are read, until they are closed.
func (in *inputs) showProgress() {
	var total int64
	for _, reader := range in.readers {
		file, sized := reader.(interface{ Size() int64 })
		if !sized {
			total = 0
			break
		}
		total += file.Size()
	}
	bar := render.NewProgress(os.Stderr, total)
	for i, reader := range in.readers {
		in.readers[i] = bar.Track(reader)
	}
	in.closers = append(in.closers, bar)
}
