package adopt

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/natefinch/atomic"

	"github.com/indexpacer/indexpacer/shared/request"
)

// undoFile holds names and schedules, and no secrets.
type undoFile struct {
	Endpoint string `json:"endpoint"`
	Moves    []Move `json:"adopted"`
}

// readUndoFile reads an undo file, which must be that of the service at endpoint.
func readUndoFile(path, endpoint string) (undoFile, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return undoFile{}, err
	}
	var saved undoFile
	text, err := request.Text(data)
	if err == nil {
		err = json.Unmarshal([]byte(text), &saved)
	}
	incomplete := func(m Move) bool { return m.Indexer == "" || m.Schedule.Interval == "" }
	if err == nil && (saved.Endpoint == "" || slices.ContainsFunc(saved.Moves, incomplete)) {
		err = errors.New("it lacks the endpoint, a name or a schedule")
	}
	if err != nil {
		return undoFile{}, fmt.Errorf("%s is not an undo file: %w", path, err)
	}
	if saved.Endpoint != endpoint {
		return undoFile{}, fmt.Errorf("%s is the undo file of %.100s, not of %s", path, saved.Endpoint, endpoint)
	}
	return saved, nil
}

// add keeps what an earlier, interrupted adoption did to the policy: by now its
// rules look as if they had always been there.
func (f *undoFile) add(moves []Move) {
	byName := map[string]Move{}
	for _, move := range slices.Concat(f.Moves, moves) {
		if earlier, again := byName[move.Indexer]; again && move.Rule == Kept {
			move.Rule = earlier.Rule
		}
		byName[move.Indexer] = move
	}
	f.Moves = slices.SortedFunc(maps.Values(byName), byIndexer)
}

// write is on disk when it returns, and never leaves half a file.
func (f *undoFile) write(path string) error {
	text, err := json.MarshalIndent(f, "", "  ")
	if err == nil {
		err = atomic.WriteFile(path, bytes.NewReader(append(text, '\n')))
	}
	if err != nil {
		return fmt.Errorf("save the undo file: %w", err)
	}
	return nil
}
