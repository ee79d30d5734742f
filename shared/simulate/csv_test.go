package simulate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const (
	head       = "time,indexer,documents,seconds\n"
	cleanTrace = head + "2026-06-12T09:30:00Z,tenant-a,1200,1234.5\n2026-06-13T15:00:00Z,tenant-b,,0.25\n"
)

func respelled(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTrace) }

func dated(first, second string) string {
	return respelled("2026-06-12T09:30:00Z", first, "2026-06-13T15:00:00Z", second)
}

var savedForms = map[string]string{
	"clean":                 cleanTrace,
	"BOM and CRLF":          "\ufeff" + respelled("\n", "\r\n"),
	"CR":                    respelled("\n", "\r"),
	"UTF-16":                "\xff\xfe" + strings.Join(strings.Split(respelled(",", "\t"), ""), "\x00") + "\x00",
	"semicolons and commas": "sep=;\n" + respelled(",", ";", "1234.5", "1.234,5", "1200", "1.200", "0.25", "0,25"),
	"title and empty rows":  "Week \"24\",,,\n\n" + respelled("\n", "\n,,,\n \n"),
	"case and spaces":       respelled("time", " TIME", "tenant-a", "Tenant-A", ",", " , "),
	"thousands":             respelled("1200", `"1,200"`, "1234.5", `"1,234.5"`),
	"columns moved, unsorted": "note,Seconds,documents,indexer,time\n" +
		"\"a,\nb\",0.25,0,tenant-b,2026-06-13T15:00:00Z\n,1.2345e3,1200.0,tenant-a,2026-06-12T09:30:00Z,",
	"joined files": respelled("1234.5\n", "1234.5\n"+head),
	"zones":        dated("2026-06-12T11:30:00+02:00", "2026-06-13 10:00:00.000 -0500"),
	"no zone":      dated("2026-06-12 09:30", "2026/06/13 15:00:00"),
	"month first":  dated("6/12/2026 9:30 AM", "6/13/2026 3:00 pm"),
	"day first":    dated("12/06/2026 09:30", "13/06/2026 15:00"),
	"words":        dated("12.06.2026 09:30", `"Jun 13, 2026 15:00"`),
}

func TestReadTraceAsPeopleSaveIt(t *testing.T) {
	want := []Arrival{
		{time.Date(2026, 6, 12, 9, 30, 0, 0, time.UTC), "tenant-a", 1200, 1234500 * time.Millisecond},
		{time.Date(2026, 6, 13, 15, 0, 0, 0, time.UTC), "tenant-b", 0, 250 * time.Millisecond},
	}
	for name, text := range savedForms {
		got, err := ReadTrace(name, strings.NewReader(text))
		if diff := cmp.Diff(want, got.Arrivals); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestReadTraceNamesTheLineAndTheCause(t *testing.T) {
	var crowd strings.Builder
	for i := range MaxIndexers + 1 {
		fmt.Fprintf(&crowd, "2026-06-12T09:30:00Z,t%d,1,1\n", i)
	}
	for want, text := range map[string]string{
		"no header": "",
		"line 1: the header has no column seconds": respelled("seconds", "secs"),
		"column time twice":                        respelled("seconds", "seconds,Time"),
		"no requests":                              head,
		"line 3 has 5 cells":                       respelled("0.25", "0,25"),
		"line 3 has 3 cells":                       respelled(",,", ","),
		"line 3: extraneous or missing":            respelled("tenant-b", `"tenant-b`),
		`line 4: time "noon" is not`:               "Title\n" + dated("2026-06-12 09:30", "noon"),
		`line 2: time "2026-06-12" is not`:         dated("2026-06-12", "2026-06-13"),
		"day or the month first":                   dated("01/06/2026 09:30", "02/06/2026 09:30"),
		`line 3: time "6/13/2026 9:30"`:            dated("13/6/2026 9:30", "6/13/2026 9:30"),
		`line 3: seconds "-1" is not`:              respelled("0.25", "-1"),
		`line 3: seconds "NaN" is not`:             respelled("0.25", "NaN"),
		`line 3: seconds "\x1b[2J"`:                respelled("0.25", "\x1b[2J"),
		"line 3: seconds is empty":                 respelled("0.25", ""),
		`line 2: seconds "1.234" could have`:       respelled(",", ";", "1234.5", "1.234", "0.25", "2"),
		`line 2: documents "1.5" is not a whole`:   respelled("1200", "1.5"),
		"line 3: indexer name":                     respelled("tenant-b", "=cmd()"),
		"3650 days of work":                        respelled("0.25", "1e30"),
		"limit is 92 days":                         respelled("06-13", "12-13"),
		"limit is 10000":                           head + crowd.String(),
		"limit of 1000000 requests":                head + strings.Repeat("t,i,,1\n", MaxArrivals+1),
		"limit of 64 MiB":                          strings.Repeat("\n", MaxTraceBytes+1),
	} {
		if _, err := ReadTrace("bad", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzReadTrace(f *testing.F) {
	for _, text := range savedForms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		trace, err := ReadTrace("fuzz", strings.NewReader(text))
		if err != nil {
			return
		}
		previous, end := trace.Period()
		for _, a := range trace.Arrivals {
			if a.At.Before(previous) || !a.At.Before(end) || a.Indexer == "" || a.Documents < 0 || a.Work < 0 || a.Work > MaxWork {
				t.Errorf("%+v", a)
			}
			previous = a.At
		}
	})
}

func BenchmarkReadTrace(b *testing.B) {
	var text strings.Builder
	text.WriteString(head)
	for _, a := range Typical.Generate("typical", 1).Arrivals {
		fmt.Fprintf(&text, "%s,%s,%d,%.1f\n", a.At.Format(time.RFC3339), a.Indexer, a.Documents, a.Work.Seconds())
	}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		if _, err := ReadTrace("typical", strings.NewReader(text.String())); err != nil {
			b.Fatal(err)
		}
	}
}
