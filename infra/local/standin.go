package local

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"

	"github.com/indexpacer/indexpacer/shared/standin"
)

const (
	standinFile = "search.json"
	// saveEvery matches Azurite, so that a crash of the machine sets both back alike.
	saveEvery = 5 * time.Second
	// runLength is how long a run takes that finds nothing to do, as the user's do.
	runLength = 2 * time.Second
)

// startStandin serves a model of the search service, on which every indexer
// name exists, and returns the settings that lead to it.
func (s *stack) startStandin(ctx context.Context) (settings []string, err error) {
	// With a key, the handler has no reason to look for an Azure login.
	config := standin.Config{CreateOnSight: true, NoRecord: true, Overhead: runLength, APIKey: rand.Text()}
	s.standin = standin.New(config, s.clock.Now)
	if s.Dir != "" {
		if err := s.keepStandin(config, filepath.Join(s.Dir, standinFile)); err != nil {
			return nil, err
		}
	}
	listener, err := listen(ctx, 0)
	if err != nil {
		return nil, err
	}
	s.serve(listener, s.standin.Handler())
	return []string{"SEARCH_ENDPOINT=http://" + listener.Addr().String(), "SEARCH_API_KEY=" + config.APIKey}, nil
}

// keepStandin restores the model from path, and saves it there until the end.
func (s *stack) keepStandin(config standin.Config, path string) error {
	saved, err := os.ReadFile(path)
	if err == nil {
		s.standin, err = standin.Restore(config, s.clock.Now, saved)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s: %w", path, err)
	}
	save := func() error {
		state, err := s.standin.Save()
		if err != nil {
			return err
		}
		return atomic.WriteFile(path, bytes.NewReader(state))
	}
	stopping, stopped := make(chan struct{}), make(chan error)
	go func() {
		for tick := time.Tick(saveEvery); ; {
			select {
			case <-tick:
				_ = save() // the last one reports a fault that lasts
			case <-stopping:
				stopped <- save()
				return
			}
		}
	}()
	s.onStop(func() error {
		close(stopping)
		return <-stopped
	})
	return nil
}
