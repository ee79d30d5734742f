package config

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"
)

// Getenv looks names up in environ in any letter case, as the Functions host
// does. An exact match comes first.
func Getenv(environ []string) func(name string) string {
	return func(name string) string {
		found := ""
		for _, entry := range environ {
			switch key, value, _ := strings.Cut(entry, "="); {
			case key == name:
				return value
			case strings.EqualFold(key, name):
				found = value
			}
		}
		return found
	}
}

// environment reads settings and gathers what is wrong with them.
type environment struct {
	getenv func(string) string
	faults []string
}

// get drops the quotes that cmd.exe and env files leave on a value.
func (e *environment) get(name string) string {
	return strings.TrimSpace(strings.Trim(strings.TrimSpace(e.getenv(name)), `"'`))
}

func (e *environment) failf(name, format string, args ...any) {
	e.faults = append(e.faults, name+": "+fmt.Sprintf(format, args...))
}

func (e *environment) err() error {
	if len(e.faults) == 0 {
		return nil
	}
	return errors.New("wrong or missing settings:\n  " + strings.Join(e.faults, "\n  "))
}

// setting is the parsed value of name, or fallback if it is unset.
func setting[T any](env *environment, name string, fallback T, parse func(string) (T, error)) T {
	text := env.get(name)
	if text == "" {
		return fallback
	}
	if strings.HasPrefix(text, "@Microsoft.") {
		env.failf(name, "Azure has not resolved this reference: check the app's access to the vault")
		return fallback
	}
	value, err := parse(text)
	if err != nil {
		env.failf(name, "%v", err)
	}
	return value
}

func durationIn(least, most time.Duration) func(string) (time.Duration, error) {
	return func(text string) (time.Duration, error) {
		d, err := ParseDuration(text)
		if err == nil && (d < least || d > most) {
			err = fmt.Errorf("%.40q is not between %s and %s", text, FormatDuration(least), FormatDuration(most))
		}
		return d, err
	}
}

func wholeIn(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("%.12q is not a whole number from %d to %d", text, least, most)
		}
		return n, nil
	}
}

// parseLogLevel refuses levels above info, which would silence the heartbeat that alerts read.
func parseLogLevel(text string) (zerolog.Level, error) {
	level, err := zerolog.ParseLevel(text)
	if err != nil || level != zerolog.InfoLevel && level != zerolog.DebugLevel {
		return 0, fmt.Errorf("%.12q is neither info nor debug", text)
	}
	return level, nil
}

// matching accepts text of one form, and quotes nothing else.
func matching(form, description string) func(string) (string, error) {
	return func(text string) (string, error) {
		if !regexp.MustCompile(`^(?:` + form + `)$`).MatchString(text) {
			return "", errors.New("not " + description)
		}
		return text, nil
	}
}
