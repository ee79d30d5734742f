package local

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/indexpacer/indexpacer/infra/local/azurite"
)

// claimDir makes dir and keeps other stacks out of it, since two Azurites
// would overwrite each other's tables. used says whether it holds state.
func claimDir(dir string) (used bool, release func() error, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return false, nil, fmt.Errorf("make the folder for state: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "indexpacer.lock"))
	switch ours, err := lock.TryLock(); {
	case err != nil:
		return false, nil, fmt.Errorf("lock the folder for state: %w", err)
	case !ours:
		return false, nil, fmt.Errorf("another `indexpacer local` is using %s: stop it, or choose another --dir", dir)
	}
	_, err = os.Stat(filepath.Join(dir, azurite.File))
	return !errors.Is(err, os.ErrNotExist), lock.Close, nil
}
