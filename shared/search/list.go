package search

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"
)

// API versions from skipPagingSince page with $top and $skip, and give no link
// to a caller who set $top. From linkPagingSince on they always give a link,
// and the size is left to the service, whose limit for it we don't know.
// Earlier ones send the whole list.
const (
	skipPagingSince = "2026-05-01"
	linkPagingSince = "2026-08-01"
	pageSize        = 1000
	// maxPages ends a list whose links go round in a circle.
	maxPages = 1000
)

// Indexers lists every definition.
func (c *Client) Indexers(ctx context.Context) (indexers []Indexer, err error) {
	// The rest of a definition is large and may hold secrets.
	definitions, err := list[wireIndexer](ctx, c, c.get, "indexers", url.Values{"$select": {"name,disabled,schedule"}})
	if err != nil {
		return nil, err
	}
	for _, definition := range definitions {
		indexers = append(indexers, definition.convert())
	}
	return indexers, nil
}

// getter reads JSON, with a Client's patience or an Inspector's.
type getter func(ctx context.Context, address string, into any) error

// list reads a whole collection. It passes over an entry that it can't
// understand, and returns what it has read even with an error.
func list[T any](ctx context.Context, c *Client, get getter, collection string, fields url.Values) (all []T, err error) {
	var unreadable error
	seen := map[string]bool{}
	err = c.eachEntry(ctx, get, collection, fields, func(entry json.RawMessage) {
		var value T
		var id struct{ Name string }
		if json.Unmarshal(entry, &id) != nil || json.Unmarshal(entry, &value) != nil {
			unreadable = fmt.Errorf("the definition of %.128q can't be understood", id.Name)
		} else if !seen[id.Name] { // one created meanwhile pushes another onto a second page
			seen[id.Name], all = true, append(all, value)
		}
	})
	if err = cmp.Or(err, unreadable); err != nil {
		return all, fmt.Errorf("list the %s: %w", collection, err)
	}
	return all, nil
}

// eachEntry goes through the pages, in whichever way the API version has them.
func (c *Client) eachEntry(ctx context.Context, get getter, collection string, fields url.Values, take func(json.RawMessage)) (err error) {
	address, read := c.pageURL(collection, fields, 0), 0
	for range maxPages {
		var page struct {
			Value    []json.RawMessage `json:"value"`
			NextLink string            `json:"@odata.nextLink"`
		}
		if err := get(ctx, address, &page); err != nil {
			return err
		}
		for _, entry := range page.Value {
			take(entry)
		}
		switch read += len(page.Value); {
		case page.Value == nil:
			return errors.New("the reply is not a list")
		case page.NextLink != "":
			if address, err = c.follow(page.NextLink); err != nil {
				return err
			}
		case c.pagesBySkip() && len(page.Value) == pageSize:
			address = c.pageURL(collection, fields, read)
		default:
			return nil
		}
	}
	return fmt.Errorf("no end after %d pages", maxPages)
}

func (c *Client) pageURL(collection string, fields url.Values, skip int) string {
	query := url.Values{}
	maps.Copy(query, fields)
	if c.pagesBySkip() {
		query.Set("$top", strconv.Itoa(pageSize))
		query.Set("$skip", strconv.Itoa(skip))
	}
	return c.url("/"+collection, query)
}

func (c *Client) pagesBySkip() bool {
	return c.apiVersion >= skipPagingSince && c.apiVersion < linkPagingSince
}

// follow checks the link to a next page, which will be sent the key.
func (c *Client) follow(nextLink string) (string, error) {
	link, err := c.endpoint.Parse(nextLink)
	if err != nil || origin(link) != origin(c.endpoint) {
		return "", errors.New("the link to the next page leads away from the search endpoint, and was not followed")
	}
	return link.String(), nil
}

func origin(u *url.URL) [3]string {
	usualPort := "443"
	if u.Scheme == "http" {
		usualPort = "80"
	}
	return [3]string{u.Scheme, strings.ToLower(u.Hostname()), cmp.Or(u.Port(), usualPort)}
}
