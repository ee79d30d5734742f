package request

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// HandshakeError is Event Grid asking whether a webhook wants its events. It
// holds no request, and over HTTP it is answered with the code.
type HandshakeError struct{ Code string }

func (*HandshakeError) Error() string {
	return "this is Event Grid's handshake, which only an HTTP call can answer"
}

// eventType is empty unless the object is an event in either of Event Grid's schemas.
func (f fields) eventType() string {
	if f["specversion"] != "" {
		return f["type"]
	}
	return f["eventtype"]
}

// eventData is the same in both schemas.
type eventData struct {
	API, URL, SourceURL, DestinationURL string
	ValidationCode                      string
}

// parseEvent returns a request for each place whose content has changed. A
// storage event that changes none gives neither a request nor an error.
func parseEvent(eventType string, object json.RawMessage) ([]Request, error) {
	var event struct{ Data eventData }
	// Other types of event shape their data otherwise. What is missing is named below.
	_ = json.Unmarshal(object, &event)
	data := event.Data

	switch kind := strings.ToLower(eventType); kind {
	case "microsoft.storage.blobcreated":
		if isUncommitted(data.API) {
			return nil, nil
		}
		fallthrough
	case "microsoft.storage.blobdeleted", "microsoft.storage.directorydeleted":
		changed, err := eventRequest(kind, "url", data.URL)
		if err != nil {
			return nil, err
		}
		return []Request{changed}, nil
	case "microsoft.storage.blobrenamed", "microsoft.storage.directoryrenamed":
		source, sourceErr := eventRequest(kind, "sourceUrl", data.SourceURL)
		destination, destinationErr := eventRequest(kind, "destinationUrl", data.DestinationURL)
		if err := cmp.Or(sourceErr, destinationErr); err != nil {
			return nil, err
		}
		destination.Blob.Moved = destination.Blob.Directory
		return []Request{source, destination}, nil
	case "microsoft.eventgrid.subscriptionvalidationevent":
		if data.ValidationCode == "" {
			return nil, errors.New("the handshake has no data.validationCode")
		}
		return nil, &HandshakeError{data.ValidationCode}
	default:
		if strings.HasPrefix(kind, "microsoft.storage.") {
			return nil, nil
		}
		return nil, fmt.Errorf(`an event of type %s is not from a storage account: send {"indexer": "NAME"}`, excerpt(eventType))
	}
}

// isUncommitted reports whether the call leaves a file empty or half written.
// FlushWithClose or SftpCommit follows it. A call that is not known counts,
// since a run too many is the safe side.
func isUncommitted(api string) bool {
	switch strings.ToLower(api) {
	case "createfile", "sftpcreate", "sftpwrite":
		return true
	default:
		return false
	}
}

func eventRequest(kind, key, address string) (Request, error) {
	if address == "" {
		return Request{}, fmt.Errorf("the storage event has no data.%s", key)
	}
	request, err := blobRequest(address, strings.Contains(kind, "directory"))
	if err != nil {
		return Request{}, fmt.Errorf("data.%s: %w", key, err)
	}
	return request, nil
}
