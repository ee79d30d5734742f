package pacer

import (
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// maxCalls bounds the calls to one service that a pass has under way.
const maxCalls = 8

// crew runs tasks side by side, or in turn if the engine is serial.
type crew struct {
	serial bool
	group  errgroup.Group
}

func (p *Pacer) crew(limit int) *crew {
	c := &crew{serial: p.config.Serial || limit == 1}
	if !c.serial {
		c.group.SetLimit(limit)
	}
	return c
}

// start blocks while the limit of tasks is under way.
func (c *crew) start(task func()) {
	if c.serial {
		task()
		return
	}
	c.group.Go(func() error { return caught(task) })
}

// wait makes a task's panic the caller's, so that it fails one invocation and not the process.
func (c *crew) wait() {
	if err := c.group.Wait(); err != nil {
		panic(err)
	}
}

// each runs task for 0 to n-1, up to limit at once.
func (p *Pacer) each(n, limit int, task func(i int)) {
	crew := p.crew(min(n, limit))
	for i := range n {
		crew.start(func() { task(i) })
	}
	crew.wait()
}

func caught(do func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	do()
	return nil
}
