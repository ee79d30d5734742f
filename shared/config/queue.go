package config

import (
	"errors"
	"net/url"
	"strings"

	"github.com/indexpacer/indexpacer/shared/bus"
)

const (
	// BusSetting names the Service Bus connection, as dispatch's function.json has it.
	BusSetting      = "ServiceBus"
	namespaceSuffix = "__fullyQualifiedNamespace"
	queueSetting    = "INDEXPACER_QUEUE"
	eventsSetting   = "INDEXPACER_EVENTS_QUEUE"
)

// Queue is the request queue. Without a ConnectionString, Identity signs in.
type Queue struct {
	Name             string
	Namespace        string
	ConnectionString string
	Identity         Identity
	given            bool
}

// LoadQueue reads only the queue's settings, which need not be set.
func LoadQueue(getenv func(string) string) (Queue, error) {
	env := &environment{getenv: getenv}
	queue := env.queue()
	return queue, env.err()
}

// IsSet reports whether the settings name a Service Bus namespace.
func (q Queue) IsSet() bool { return q.given }

func (e *environment) queue() Queue {
	var queue Queue
	// The host also looks for a connection under its own prefix.
	for _, name := range []string{"AzureWebJobs" + BusSetting, BusSetting} {
		if queue = e.busConnection(name); queue.given {
			break
		}
	}
	queue.Name = setting(e, queueSetting, DefaultQueue, parseQueueName)
	return queue
}

func (e *environment) eventsQueue(requests Queue) string {
	name := setting(e, eventsSetting, "", parseQueueName)
	if name != "" && strings.EqualFold(name, requests.Name) {
		e.failf(eventsSetting, "must not be the request queue, %s: the app would take its own events for requests", requests.Name)
	}
	return name
}

var parseQueueName = matching(`[[:alnum:]]([\w./-]{0,258}[[:alnum:]])?`, "a queue's name")

func (e *environment) busConnection(name string) Queue {
	if e.get(name) != "" {
		queue := setting(e, name, Queue{}, parseBusString)
		queue.given = true
		return queue
	}
	if e.get(name+namespaceSuffix) != "" {
		return Queue{Namespace: setting(e, name+namespaceSuffix, "", parseNamespace), Identity: e.identity(name), given: true}
	}
	return Queue{}
}

func parseBusString(text string) (Queue, error) {
	fields := connectionFields(text)
	endpoint, err := url.Parse(fields["endpoint"])
	if err != nil || endpoint.Host == "" {
		return Queue{}, errors.New("not a connection string that begins Endpoint=sb://; for a host name, set " + BusSetting + namespaceSuffix)
	}
	if fields["sharedaccesssignature"] == "" && (fields["sharedaccesskeyname"] == "" || fields["sharedaccesskey"] == "") {
		return Queue{}, errors.New("the connection string needs SharedAccessKeyName and SharedAccessKey")
	}
	return Queue{Namespace: endpoint.Host, ConnectionString: text}, nil
}

// parseNamespace also takes the URL that Bicep and the portal give.
func parseNamespace(text string) (string, error) {
	if endpoint, err := url.Parse(text); err == nil && endpoint.Host != "" {
		text = endpoint.Hostname()
	}
	return matching(`[[:alnum:]-]+(\.[[:alnum:]-]+)+`, "a host name such as contoso.servicebus.windows.net")(text)
}

// Connection is how to reach the queue's namespace.
func (q Queue) Connection(credentials Credentials) (connection bus.Connection, err error) {
	connection = bus.Connection{ConnectionString: q.ConnectionString, Namespace: q.Namespace}
	if q.ConnectionString == "" {
		connection.Credential, err = credentials(q.Identity)
	}
	return connection, err
}

// Open prepares the queue's client.
func (q Queue) Open(credentials Credentials) (*bus.Queue, error) {
	connection, err := q.Connection(credentials)
	if err != nil {
		return nil, err
	}
	return bus.Open(connection, q.Name)
}
