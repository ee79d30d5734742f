package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/client"
	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/words"
)

// console is what a command knows of the process around it. Results go to
// stdout and all else to stderr, so that results can be piped.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
	credentials    config.Credentials
}

func (con *console) print(text string) error {
	_, err := io.WriteString(con.stdout, text)
	return err
}

func (con *console) printJSON(value any) error {
	text, err := view.JSON(value)
	if err != nil {
		return err
	}
	return con.print(text)
}

func (con *console) printEither(asJSON bool, value any, text func() string) error {
	if asJSON {
		return con.printJSON(value)
	}
	return con.print(text())
}

// show makes a call, and prints the answer as it came or as layOut has it.
func show[T any](ctx context.Context, con *console, asJSON bool, call client.Call[T], layOut func(T) string) error {
	answer, raw, err := call.DoRaw(ctx)
	if err != nil {
		return err
	}
	return con.printEither(asJSON, raw, func() string { return layOut(answer) })
}

// remark writes one line to stderr.
func (con *console) remark(format string, args ...any) {
	fmt.Fprintln(con.stderr, words.Printable(fmt.Sprintf(format, args...)))
}

// say is remark for a callback.
func (con *console) say(text string) { con.remark("%s", text) }

// progress shows a percentage on a terminal, and nothing elsewhere.
func (con *console) progress(doing string) (update func(done float64), erase func()) {
	w := con.stderr
	if !isTerminal(w) {
		w = io.Discard
	}
	shown := ""
	update = func(done float64) {
		if line := fmt.Sprintf("%s: %3.0f%%", doing, 100*done); line != shown {
			shown = line
			fmt.Fprint(w, "\r", line)
		}
	}
	update(0)
	return update, func() { fmt.Fprintf(w, "\r%*s\r", len(shown), "") }
}

var errDeclined = errors.New("nothing was changed")

// confirm fails unless the user says yes.
func (con *console) confirm(ctx context.Context, question string) error {
	fmt.Fprint(con.stderr, question+" [y/N] ")
	answer, err := readInput(ctx, con, "-", func(r io.Reader) (string, error) {
		lines := bufio.NewScanner(r)
		lines.Scan()
		return strings.ToLower(strings.TrimSpace(lines.Text())), lines.Err()
	})
	if err == nil && answer != "y" && answer != "yes" {
		return errDeclined
	}
	return err
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
