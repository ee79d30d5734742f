package dispatch

import (
	"bytes"
	"io"
	"math"
	"os"
)

// spool keeps the bodies until their ids and times have come, which the host
// sends last: the first partBytes in memory, and any more in a temporary file.
type spool struct {
	head bytes.Buffer
	tail *os.File
}

func (s *spool) Write(body []byte) (n int, err error) {
	if s.tail == nil {
		if s.head.Len()+len(body) <= partBytes {
			return s.head.Write(body)
		}
		if s.tail, err = os.CreateTemp("", "indexpacer-batch-"); err != nil {
			return 0, err
		}
		// With no name, not even SIGKILL leaves it behind. Windows refuses until discard.
		_ = os.Remove(s.tail.Name())
	}
	return s.tail.Write(body)
}

func (s *spool) reader() io.Reader {
	if s.tail == nil {
		return &s.head
	}
	return io.MultiReader(&s.head, io.NewSectionReader(s.tail, 0, math.MaxInt64))
}

func (s *spool) discard() {
	if s.tail != nil {
		_ = s.tail.Close()
		_ = os.Remove(s.tail.Name())
	}
}
