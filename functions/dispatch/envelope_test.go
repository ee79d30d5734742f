package dispatch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/indexpacer/indexpacer/shared/request"
)

var (
	noon    = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	batches = []struct {
		name, envelope string
		want           []request.Message
	}{
		{
			"arrays inside strings",
			`{"Data":{"messages":"[\"YQ==\",\"/wA=\",\"\"]"},"Metadata":{"Client":{},"MessageIdArray":"[\"m1\",null,\"m3\"]",
			"SequenceNumberArray":"[7,8,9]","EnqueuedTimeArray":"[\"2027-03-01T12:00:00.25+00:00\",\"2027-03-01T13:00:00+01:00\",null]"}}`,
			[]request.Message{
				{ID: "m1", Body: []byte("a"), Enqueued: noon.Add(250 * time.Millisecond)},
				{ID: "sequence-8", Body: []byte{0xff, 0}, Enqueued: noon},
				{ID: "m3", Body: []byte{}},
			},
		},
		{
			"plain arrays, and only the time with no zone",
			`{"Data":{"messages":["YQ=="]},"Metadata":{"MessageIdArray":["m1"],"EnqueuedTimeUtcArray":["2027-03-01T12:00:00.5"]}}`,
			[]request.Message{{ID: "m1", Body: []byte("a"), Enqueued: noon.Add(time.Second / 2)}},
		},
		{
			"every escape of JSON, and arrays that are only senders' text",
			`{"Data":{"messages":"[\r\n\t\u0022\u002B\/8=\u0022]"},"Metadata":{"sys":{"a":"[b"},"Label":"a\\\"[\\","UserPropertiesArray":"[{\"a\":\"[\"}]",
			"MessageIdArray":"[\"[\u00e9\ud83d\ude00 \\\"\\\\\\n\"]"}}`,
			[]request.Message{{ID: "[é😀 \"\\\n", Body: []byte{0xfb, 0xff}}},
		},
		{
			// Another message's time could be too early, and so be falsely served.
			"times that do not line up",
			`{"Data":{"messages":["YQ=="]},"Metadata":{"MessageIdArray":["m1"],"EnqueuedTimeArray":["2020-01-01T00:00:00Z","2027-03-01T12:00:00Z"]}}`,
			[]request.Message{{ID: "m1", Body: []byte("a")}},
		},
	}
)

// readParts does as Handle does, short of the engine.
func readParts(envelope io.Reader, take func([]request.Message)) error {
	var b batch
	defer b.bodies.discard()
	if err := b.read(envelope); err != nil {
		return err
	}
	for part, err := range b.parts {
		if err != nil {
			return err
		}
		take(part)
	}
	return nil
}

func readBatch(envelope io.Reader) (messages []request.Message, err error) {
	err = readParts(envelope, func(part []request.Message) { messages = append(messages, part...) })
	return messages, err
}

func TestReadBatch(t *testing.T) {
	for _, c := range batches {
		got, err := readBatch(strings.NewReader(c.envelope))
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
			t.Errorf("%s: error %v, messages (-want +got):\n%s", c.name, err, diff)
		}
	}
}

// An envelope that can't be read must fail, or the host would complete its messages.
func TestReadBatchRefuses(t *testing.T) {
	for envelope, want := range map[string]string{
		``:                           "EOF",
		`{}`:                         "exactly one binding",
		`{"Data":{"messages":null}}`: "expected [",
		`{"Data":{"a":[],"b":[]}}`:   "exactly one binding",
		`{"Data":{"messages":"[\"YQ==\"]"},"Metadata":{"To":"[`:             "EOF",
		`{"Data":{"messages":"[\"YQ==\"]"}`:                                 "EOF",
		`{"Data":{"messages":"YQ=="}}`:                                      "cardinality",
		`{"Data":{"messages":["tenant-42"]}}`:                               "dataType",
		`{"Data":{"messages":[` + strings.Repeat(`"",`, MaxBatch) + `""]}}`: "over the limit of 1000",
	} {
		if _, err := readBatch(strings.NewReader(envelope)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: error = %v, want one with %q", envelope, err, want)
		}
	}
}

// wrap puts an array in a string, as the host does.
func wrap(array any) []byte {
	inner, _ := json.Marshal(array)
	outer, _ := json.Marshal(string(inner))
	return outer
}

func TestALargeBatchComesWholeInSmallPartsAndLeavesNoFile(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	var bodies [][]byte
	var ids []string
	for i := range 24 {
		bodies, ids = append(bodies, bytes.Repeat([]byte{byte(i)}, request.MaxMessageBytes>>(i%3*4))), append(ids, fmt.Sprint("m", i))
	}
	read := 0
	envelope := fmt.Appendf(nil, `{"Data":{"messages":%s},"Metadata":{"MessageIdArray":%s}}`, wrap(bodies), wrap(ids))
	err := readParts(bytes.NewReader(envelope), func(part []request.Message) {
		held := 0
		for _, message := range part {
			if message.ID != ids[read] || !bytes.Equal(message.Body, bodies[read]) {
				t.Errorf("message %d is %s, of %d bytes", read, message.ID, len(message.Body))
			}
			read, held = read+1, held+len(message.Body)
		}
		if held > partBytes {
			t.Errorf("a part holds %d bytes", held)
		}
	})
	if left, _ := os.ReadDir(temp); err != nil || read != len(bodies) || len(left) > 0 {
		t.Errorf("read %d messages and left %v: %v", read, left, err)
	}
}

func TestReadBatchOfHostSamples(t *testing.T) {
	for name, count := range map[string]int{"servicebus-batch-binary.json": 3, "servicebus-batch-binary-one.json": 1} {
		sample, err := os.ReadFile("../../../shared/samples/host/" + name)
		if err != nil {
			t.Skip("no host samples beside the checkout")
		}
		got, err := readBatch(strings.NewReader(string(sample)))
		if err != nil || len(got) != count {
			t.Fatalf("%s: %d messages, error %v", name, len(got), err)
		}
		for _, message := range got {
			if len(message.ID) != 36 || len(message.Body) == 0 || message.Enqueued.Year() != 2026 {
				t.Errorf("%s: incomplete message %+v", name, message)
			}
		}
	}
}

func FuzzReadBatch(f *testing.F) {
	for _, c := range batches {
		f.Add(c.envelope)
	}
	f.Fuzz(func(t *testing.T, envelope string) {
		messages, _ := readBatch(strings.NewReader(envelope))
		for _, message := range messages {
			if message.ID == "" {
				t.Fatal("a message has no id")
			}
		}
	})
}

func FuzzAnIDComesThroughTheWrapping(f *testing.F) {
	f.Add(`["a\u0022",\"<é>\\` + "\u2028\x00\n")
	f.Fuzz(func(t *testing.T, id string) {
		id = "m" + strings.ToValidUTF8(id, "")
		got, err := readBatch(bytes.NewReader(fmt.Appendf(nil, `{"Metadata":{"MessageIdArray":%s},"Data":{"m":"[null]"}}`, wrap([]string{id}))))
		if err != nil || got[0].ID != id {
			t.Fatalf("%q came as %+v, %v", id, got, err)
		}
	})
}
