package request

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// parseItem reads one well-formed JSON value: an object, an event or a name.
func parseItem(item json.RawMessage) ([]Request, error) {
	if item[0] != '{' {
		text, ok := scalar(item)
		if !ok {
			return nil, errors.New(`expected {"indexer": "NAME"} or a name`)
		}
		name, err := IndexerName(text)
		return []Request{{Indexer: name}}, err
	}
	fields, err := readFields(item)
	if err != nil {
		return nil, err
	}
	if _, named := fields["indexer"]; named {
		request, err := fields.request()
		return []Request{request}, err
	}
	if eventType := fields.eventType(); eventType != "" {
		return parseEvent(eventType, item)
	}
	return nil, errors.New(`the object has no "indexer" field`)
}

// fields is the text of an object's members, by lower-case key.
type fields map[string]string

// readFields walks the members itself, because decoding into a struct would
// silently keep the last of two that name different indexers.
func readFields(object json.RawMessage) (fields, error) {
	found := fields{}
	decoder := json.NewDecoder(bytes.NewReader(object))
	if _, err := decoder.Token(); err != nil {
		return nil, fmt.Errorf("reading an object: %w", err)
	}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, fmt.Errorf("reading a key: %w", err)
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("reading a value: %w", err)
		}
		key, _ := token.(string)
		key = strings.ToLower(trim(key))
		text, ok := scalar(value)
		if !ok && isTextField(key) {
			return nil, notText(key, value)
		}
		if key == "documents" && value[0] != '"' && string(value) != "null" {
			text = unquotedHint(value)
		}
		if err := found.set(key, text); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func isTextField(key string) bool {
	return key == "indexer" || key == "id" || key == "priority" || key == "service"
}

func (f fields) set(key, text string) error {
	earlier := f[key]
	if isTextField(key) && earlier != "" && text != "" && earlier != text {
		return fmt.Errorf("%s is given twice, as %s and as %s", key, excerpt(earlier), excerpt(text))
	}
	f[key] = cmp.Or(text, earlier)
	return nil
}

// scalar is the text of a string or a number, and empty for null.
func scalar(value json.RawMessage) (text string, ok bool) {
	if c := value[0]; c == '-' || '0' <= c && c <= '9' {
		return string(value), true
	}
	err := json.Unmarshal(value, &text)
	return text, err == nil
}

func (f fields) request() (Request, error) {
	var request Request
	if hint := trim(f["documents"]); hint != "" {
		var ok bool
		if request.Documents, ok = documents(hint); !ok {
			request.BadHint = excerpt(hint)
		}
	}
	var errs [4]error
	request.Indexer, errs[0] = IndexerName(f["indexer"])
	request.ID, errs[1] = ID(f["id"])
	request.Priority, errs[2] = ParsePriority(f["priority"])
	request.Service, errs[3] = ServiceName(f["service"])
	if err := cmp.Or(errs[:]...); err != nil {
		return Request{}, err
	}
	return request, nil
}

var (
	// thousands matches a whole number with its digits in groups of three.
	thousands = regexp.MustCompile(`^[1-9]\d{0,2}([,.'\pZ]\d{3})+$`)
	// decimal leaves out what only ParseFloat takes for a number, such as "infinity".
	decimal = regexp.MustCompile(`^\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
)

// documents reads the hint. A request is worth more than its hint, so what is
// too large is clamped and what is no count at all is taken as unsaid.
func documents(text string) (count int, ok bool) {
	if text = norm.NFKC.String(text); thousands.MatchString(text) {
		text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), "")
	}
	return clampCount(text)
}

// unquotedHint is the text of a hint that is no JSON string. In a JSON number a
// dot never groups digits.
func unquotedHint(value json.RawMessage) string {
	if count, ok := clampCount(string(value)); ok {
		return strconv.Itoa(count)
	}
	return string(value)
}

func clampCount(text string) (count int, ok bool) {
	if !decimal.MatchString(text) {
		return 0, false
	}
	number, _ := strconv.ParseFloat(text, 64) // infinity on overflow
	return int(math.Ceil(min(number, MaxDocuments))), true
}

// notText names what a field held in place of text.
func notText(key string, value json.RawMessage) error {
	switch {
	case value[0] == '[' && key == "indexer":
		return errors.New(`indexer must be text, not a list: for several, send an array such as ["a", "b"] as the whole message`)
	case value[0] == '[':
		return fmt.Errorf("%s must be text, not a list", key)
	case value[0] == '{':
		return fmt.Errorf("%s must be text, not an object", key)
	}
	return fmt.Errorf("%s must be text, not %s", key, value)
}
