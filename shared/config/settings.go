// Package config reads the app's settings and the policy file. It touches only
// the environment and the bytes that it is given: the client that it makes for a
// connection calls nothing until it is used.
package config

import (
	"time"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/shared/plan"
)

const (
	// DefaultQueue is the request queue unless INDEXPACER_QUEUE names another.
	DefaultQueue = "indexer-requests"
	// defaultTick is the schedule in functions/sample/function.json.
	defaultTick   = time.Minute
	defaultPort   = 8080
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
