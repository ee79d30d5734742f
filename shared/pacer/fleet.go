package pacer

import (
	"errors"
	"fmt"
	"strings"
)

// Fleet is the search services of one deployment, and the way in for the three
// functions. The first service is the default. Each has its own state, so one
// that is slow or down holds up no other.
type Fleet []*Pacer

// Find returns the named service, or with no name the default.
func (f Fleet) Find(service string) (*Pacer, error) {
	for _, p := range f {
		if service == "" || p.Name() == service {
			return p, nil
		}
	}
	return nil, &RefusedError{fmt.Errorf("service %q is not configured: this deployment paces %s", service, strings.Join(f.Names(), ", "))}
}

// Names lists the services, the default first.
func (f Fleet) Names() []string {
	names := make([]string, len(f))
	for i, p := range f {
		names[i] = p.Name()
	}
	return names
}

// each runs a task for every service given, side by side. Its errors name their
// service if the fleet has several.
func each[T interface{ Name() string }](f Fleet, services []T, task func(T) error) error {
	problems := make([]error, len(services))
	f[0].each(len(services), len(services), func(i int) {
		if problems[i] = task(services[i]); problems[i] != nil && len(f) > 1 {
			problems[i] = fmt.Errorf("%s: %w", services[i].Name(), problems[i])
		}
	})
	return errors.Join(problems...)
}
