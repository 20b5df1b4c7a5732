package catalog

import (
	"fmt"
	"io"
	"time"

	"github.com/heirloom-mt/heirloom/data"
)

// A Catalog says where corpora are kept. Several processes may share its folders.
type Catalog struct {
	Cache string // the folder for downloads and extracted text
	Data  string // $HEIRLOOM_DATA, for files put there by hand; may be empty
	// Code names the code that extracts text, as by a hash. Text that other code extracted is extracted again, if
	// its downloads can be had. With "", that of any code will do.
	Code string

	Log io.Writer // told about slow work; may be nil
	// Progress, unless nil, starts a display of a download.
	Progress func(label string, total int) (update func(done int), stop func())
	Pause    time.Duration // a failed download waits twice this, and longer each time; 0 means half a second

	Published *data.Published // unless nil, replaces the description of the papers' corpora

	impatient bool                                 // each address gets one attempt
	after     func(time.Duration) <-chan time.Time // unless nil, replaces the clock
}

func (c Catalog) logf(format string, args ...any) {
	if c.Log != nil {
		_, _ = fmt.Fprintf(c.Log, format+"\n", args...)
	}
}

func (c Catalog) progress(label string, total int) (update func(int), stop func()) {
	if c.Progress == nil {
		return func(int) {}, func() {}
	}
	return c.Progress(label, total)
}
