package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
)

// readInput parses a file, or stdin for "-", and puts its name before each line
// of an error. Ctrl-C ends the wait for a pipe that never closes.
func readInput[T any](ctx context.Context, con *console, path string, parse func(io.Reader) (T, error)) (T, error) {
	var none T
	input, name := con.stdin, "stdin"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return none, err
		}
		defer file.Close()
		input, name = file, path
	}
	var value T
	parsed := make(chan error, 1)
	go func() {
		var err error
		value, err = parse(input)
		parsed <- err
	}()
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case err := <-parsed:
		if err != nil {
			return none, fmt.Errorf("%s: %s", name, strings.ReplaceAll(err.Error(), "\n", "\n"+errorPrefix+name+": "))
		}
		return value, nil
	}
}

// saveOutput writes a file, if its flag was given.
func saveOutput(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o666) //nolint:gosec // a report, left to the user's umask
}

// quoted is a file's name as it is typed in any shell.
func quoted(path string) string { return `"` + path + `"` }
