package dispatch

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// read takes in what the host posts for a binding with dataType binary and
// cardinality many, an element at a time:
//
//	{"Data": {"BINDING": "[BASE64, …]"}, "Metadata": {"MessageIdArray": "[ID, …]", …}}
func (b *batch) read(envelope io.Reader) error {
	in := stream{json.NewDecoder(&unwrapper{source: bufio.NewReader(envelope)})}
	bindings := 0
	err := in.members(func(key string) error {
		switch key {
		case "data":
			return in.members(func(string) error {
				bindings++
				return in.each('[', func() error { return b.readBody(in) })
			})
		case "metadata":
			return in.members(func(key string) error { return b.readMetadata(in, key) })
		default:
			return in.skip()
		}
	})
	switch {
	case err != nil:
		return fmt.Errorf("read the batch, for which function.json needs dataType binary and cardinality many: %w", err)
	case bindings != 1:
		return errors.New("expected the messages of exactly one binding")
	}
	return nil
}

func (b *batch) readBody(in stream) error {
	if len(b.sizes) == MaxBatch {
		return fmt.Errorf("it is over the limit of %d messages: lower maxMessageBatchSize in host.json", MaxBatch)
	}
	var body []byte
	if err := in.Decode(&body); err != nil {
		return err
	}
	b.sizes = append(b.sizes, len(body))
	_, err := b.bodies.Write(body)
	return err
}

func (b *batch) readMetadata(in stream, key string) error {
	switch key {
	case "messageidarray":
		return in.Decode(&b.ids)
	case "sequencenumberarray":
		return in.Decode(&b.sequenceNumbers)
	case "enqueuedtimearray":
		return in.Decode(&b.enqueued)
	case "enqueuedtimeutcarray":
		return in.Decode(&b.enqueuedUTC)
	default:
		// Senders' own properties come this way, and can be as large as the bodies.
		return in.skip()
	}
}

// stream walks JSON without holding more than one scalar of it.
type stream struct{ *json.Decoder }

// each calls read for every entry of the next value, which must begin with open.
func (s stream) each(open json.Delim, read func() error) error {
	token, err := s.Token()
	if err == nil && token != open {
		err = fmt.Errorf("expected %v", open)
	}
	for err == nil && s.More() {
		err = read()
	}
	if err == nil {
		_, err = s.Token()
	}
	return err
}

// members calls read with each key of an object, in lower case.
func (s stream) members(read func(key string) error) error {
	return s.each('{', func() error {
		token, err := s.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		return read(strings.ToLower(key))
	})
}

func (s stream) skip() error {
	for depth := 0; ; {
		token, err := s.Token()
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if err != nil || depth == 0 {
			return err
		}
	}
}
