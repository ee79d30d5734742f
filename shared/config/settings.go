// Package config reads the app's settings and the policy file. It touches only
// the environment and the bytes that it is given: the client that it makes for a
// connection calls nothing until it is used.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/search"
)

const (
	// DefaultQueue is the request queue unless INDEXPACER_QUEUE names another.
	DefaultQueue = "indexer-requests"
	// defaultTick is the schedule in functions/sample/function.json.
	defaultTick = time.Minute
	defaultPort = 8080
	// The bounds are shared with the policy file.
	maxLookback   = day
	maxRunsAtOnce = 1000
)

// Settings is everything that the handler is told. It holds secrets.
type Settings struct {
	Port int
	// Services holds at least one. The first is the default.
	Services []Search
	Storage  Storage
	Queue    Queue
	// EventsQueue is in Queue's namespace, or empty if no events are sent.
	EventsQueue string
	Defaults    plan.Defaults
	Tick        time.Duration
	LogLevel    zerolog.Level
}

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

// Load reads the settings. Its error names every one that is wrong or missing,
// and quotes none that could be a secret.
func Load(getenv func(string) string) (Settings, error) {
	env := &environment{getenv: getenv}
	settings := Settings{
		Services: env.services(),
		Storage:  env.storage(),
		Queue:    env.queue(),
		Defaults: plan.Defaults{
			Lookback:   setting(env, "INDEXPACER_LOOKBACK", plan.DefaultLookback, durationIn(0, maxLookback)),
			RunsAtOnce: setting(env, "INDEXPACER_RUNS_AT_ONCE", plan.DefaultRunsAtOnce, wholeIn(1, maxRunsAtOnce)),
		},
		Tick:     setting(env, "INDEXPACER_TICK", defaultTick, durationIn(time.Millisecond, day)),
		LogLevel: setting(env, "INDEXPACER_LOG_LEVEL", zerolog.InfoLevel, parseLogLevel),
		Port:     setting(env, "FUNCTIONS_CUSTOMHANDLER_PORT", defaultPort, wholeIn(0, 65535)),
	}
	settings.EventsQueue = env.eventsQueue(settings.Queue)
	if !settings.Queue.IsSet() {
		env.failf(BusSetting, "not set: give a connection string, or %s%s", BusSetting, namespaceSuffix)
	}
	// The host has no default for it, and would run the app without dispatch.
	if env.get("FUNCTIONS_WORKER_RUNTIME") != "" && env.get(queueSetting) == "" {
		env.failf(queueSetting, "not set: the Functions host needs the queue's name, such as %s", DefaultQueue)
	}
	// An app whose only identity is user-assigned names it once, for storage.
	if env.get("AZURE_CLIENT_ID") == "" {
		for i := range settings.Services {
			settings.Services[i].Identity = settings.Storage.Identity
		}
	}
	return settings, env.err()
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

// ParseEndpoint reads an address that a key or a token will be sent to, so it
// must be HTTPS or loopback. A missing scheme is filled in. Errors quote nothing,
// since a pasted URL may carry a key.
func ParseEndpoint(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "//" + text
	}
	endpoint, err := url.Parse(text)
	if err != nil {
		return nil, errors.New("not a URL")
	}
	endpoint.Host = strings.ToLower(endpoint.Host)
	endpoint.Path = strings.TrimRight(endpoint.Path, "/")
	loopback := search.IsLoopback(endpoint.Hostname())
	if loopback {
		endpoint.Scheme = cmp.Or(endpoint.Scheme, "http")
	}
	endpoint.Scheme = cmp.Or(endpoint.Scheme, "https")
	switch {
	case !loopback && !strings.Contains(endpoint.Hostname(), "."):
		return nil, errors.New("not a URL with a full host name")
	case endpoint.User != nil || endpoint.RawQuery != "" || endpoint.Fragment != "":
		return nil, errors.New("the URL must hold no password, key or query")
	case endpoint.Scheme != "https" && (endpoint.Scheme != "http" || !loopback):
		return nil, errors.New("the URL must begin with https://, unless it is a loopback address")
	}
	return endpoint, nil
}
