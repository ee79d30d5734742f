package request

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// Blob is a file or directory in a storage account. The policy says which
// indexers it feeds.
type Blob struct {
	Account string
	// Path is the container and then the name, unescaped, with no slash at either end.
	Path      string
	Directory bool
	// Moved marks a directory that a rename put here. See MovedAdvice.
	Moved bool
}

// MovedAdvice is why a run does not make a Moved directory searchable.
const MovedAdvice = "a directory was renamed, which leaves its files' timestamps as they were, so the indexer passes over them: " +
	"update their metadata or write them again, or reset the indexer, and then send a request for it"

// Events leave #, % and ? in a name unescaped, so url.Parse would cut it short
// or refuse it. A ? begins a query only if a parameter follows.
var (
	blobURL   = regexp.MustCompile(`(?is)^(?:(https?|abfss?|wasbs?)://)?(?:([^/?]*)@)?([a-z0-9-]+)((?:\.[a-z0-9-]+)+)(?::\d+)?(/.*)?$`)
	blobQuery = regexp.MustCompile(`(?s)\?[?&]*[\w.$-]+=.*`)
	// otherHost is how one account's further host names begin, after its own name.
	otherHost = regexp.MustCompile(`^(?:\.privatelink)?(\.z\d+)?\.(?:blob|dfs)\.`)
)

// ParseBlobURL returns the request that an event for the blob would make. Its id
// is the URL in one spelling, whichever host and escaping text has. A query is
// dropped, and errors quote nothing, since text may carry a signature.
func ParseBlobURL(text string) (Request, error) {
	return blobRequest(unquote(trim(text)), false)
}

func blobRequest(address string, directory bool) (Request, error) {
	parts := blobURL.FindStringSubmatch(blobQuery.ReplaceAllString(address, ""))
	if parts == nil {
		return Request{}, errors.New("not a blob's URL, such as https://ACCOUNT.blob.core.windows.net/CONTAINER/NAME")
	}
	scheme, user, path := strings.ToLower(parts[1]), parts[2], parts[5]
	account, domain := strings.ToLower(parts[3]), otherHost.ReplaceAllString(strings.ToLower(parts[4]), "$1.blob.")
	if scheme != "" && !strings.HasPrefix(scheme, "http") {
		path = user + path // Spark writes abfss://CONTAINER@HOST/NAME.
	}
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = blobQuery.ReplaceAllString(unescaped, "")
	}
	if path = strings.Trim(path, "/"); path == "" {
		return Request{}, errors.New("the blob's URL names no container")
	}
	id := (&url.URL{Scheme: "https", Host: account + domain, Path: "/" + path}).String()
	if len(id) > MaxIDLength {
		digest := fmt.Sprintf("#%x", sha256.Sum256([]byte(id)))
		id = id[:MaxIDLength-len(digest)] + digest
	}
	return Request{ID: id, Documents: 1, Blob: &Blob{Account: account, Path: path, Directory: directory}}, nil
}
