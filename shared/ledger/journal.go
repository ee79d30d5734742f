package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
)

// The journal is a ring of rows, one for each recent commit, with a copy of the
// state's rows that it wrote. Catching up reads only the commits missed, where
// a filter on Revision makes Azure scan, and count, every indexer's row.
const (
	journalPrefix = "commit|"
	journalLength = 128
	// A commit larger than this is not copied: a scan then costs little more.
	journalBytes = 30_000
)

// entry is one commit in the journal.
type entry struct {
	// ID lets an instance recognise a commit whose reply it never got.
	ID string `json:"id"`
	// Whole is set if Rows holds all that the commit did to the state.
	Whole bool `json:"whole"`
	Rows  []struct {
		Key  string          `json:"key"`
		Data json.RawMessage `json:"data"`
	} `json:"rows"`
}

func journalKey(revision int64) string {
	return fmt.Sprintf("%s%03d", journalPrefix, revision%journalLength)
}

// journalRow is written by hand, since the rows' data is JSON already and their
// keys need no escaping.
func journalRow(id string, write Write) Row {
	rows := slices.DeleteFunc(slices.Clone(write.Put), func(row Row) bool { return row.Key < forecastKey })
	size := 0
	for _, row := range rows {
		size += len(row.Data)
	}
	if size > journalBytes {
		rows = nil
	}
	data := fmt.Appendf(make([]byte, 0, min(size, journalBytes)+256), `{"id":%q,"whole":%t,"rows":[`, id, size <= journalBytes)
	for i, row := range rows {
		if i > 0 {
			data = append(data, ',')
		}
		data = fmt.Appendf(data, `{"key":"%s","data":%s}`, row.Key, row.Data)
	}
	revision := write.Guard.Revision
	return Row{Key: journalKey(revision), Format: Format, Revision: revision, Data: append(data, "]}"...)}
}

// changes is what the commits after one revision, up to another, wrote.
type changes struct {
	// rows is in order of writing, and means nothing unless whole is set.
	rows  []Row
	whole bool
	ids   []string
}

func (l *Ledger) readJournal(ctx context.Context, after, upTo int64) (changes, error) {
	if upTo-after > journalLength {
		return changes{}, nil
	}
	query := under(journalPrefix)
	if first, last := journalKey(after+1), journalKey(upTo); first <= last {
		query = Query{From: first, Below: successor(last)}
	}
	query.AfterRevision = after
	commits, err := l.store.Scan(ctx, l.statePartition(), query)
	if err != nil {
		return changes{}, err
	}
	commits = slices.DeleteFunc(commits, func(row Row) bool { return row.Revision > upTo })
	slices.SortFunc(commits, func(a, b Row) int { return cmp.Compare(a.Revision, b.Revision) })
	// One is missing if the ring has come round meanwhile.
	found := changes{whole: int64(len(commits)) == upTo-after}
	for _, commit := range commits {
		read, err := decode[entry](commit)
		if err != nil {
			return changes{}, err
		}
		found.ids, found.whole = append(found.ids, read.value.ID), found.whole && read.value.Whole
		for _, row := range read.value.Rows {
			found.rows = append(found.rows, Row{Key: row.Key, Format: commit.Format, Data: row.Data})
		}
	}
	return found, nil
}
