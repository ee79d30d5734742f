package main

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/request"
)

// reportFlags is embedded by each command that prints one answer of the app.
type reportFlags struct {
	targetFlags
	JSON bool `help:"Print the app's answer as JSON."`
}

// listFlags is embedded by each command whose lists can be long.
type listFlags struct {
	All bool `short:"a" help:"Show every row, not just the first few."`
}

func (f listFlags) screen() view.Screen { return view.Screen{All: f.All} }

// indexerName is an argument that the parser checks, and puts in lower case.
type indexerName string

func (n *indexerName) UnmarshalText(text []byte) error {
	name, err := request.IndexerName(string(text))
	*n = indexerName(name)
	return err
}

// duration is a flag that takes every spelling of a length of time.
type duration struct{ time.Duration }

func (d *duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = config.ParseDuration(string(text))
	return err
}

func (d duration) within(least, most time.Duration) bool {
	return least <= d.Duration && d.Duration <= most
}

// or is the value of a flag that may not have been given.
func (d *duration) or(fallback time.Duration) time.Duration {
	if d == nil {
		return fallback
	}
	return d.Duration
}

// decodeCount reads every int flag, in decimal. The parser's own way takes 010
// for eight and refuses 08, as in --days $(date +%d).
func decodeCount(ctx *kong.DecodeContext, target reflect.Value) error {
	if ctx.Scan.Peek().IsEOL() {
		return errors.New("a number must follow it")
	}
	text := ctx.Scan.Pop().String()
	count, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || count < 0 {
		return fmt.Errorf("%.40q is not a count: write only digits, such as 1000", text)
	}
	target.SetInt(int64(count))
	return nil
}

func checkCount(flag string, count, most int) error {
	if count < 1 || count > most {
		return fmt.Errorf("%s must be from 1 to %d", flag, most)
	}
	return nil
}
