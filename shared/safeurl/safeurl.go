// Package safeurl decides which addresses a key or a token may be sent to: those
// on HTTPS, and those of this machine. It touches nothing.
package safeurl

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"
)

// Parse reads such an address as people type it, and fills in a missing scheme.
// Errors quote nothing, since a pasted URL may carry a key.
func Parse(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "//" + text
	}
	address, err := url.Parse(text)
	if err != nil {
		return nil, errors.New("not a URL")
	}
	address.Host, address.Path = strings.ToLower(address.Host), strings.TrimRight(address.Path, "/")
	loopback := IsLoopback(address.Host)
	if address.Scheme == "" {
		if address.Scheme = "https"; loopback {
			address.Scheme = "http"
		}
	}
	switch {
	case !loopback && !strings.Contains(address.Hostname(), "."):
		return nil, errors.New("not a URL with a full host name")
	case address.User != nil || address.RawQuery != "" || address.ForceQuery || address.Fragment != "":
		return nil, errors.New("the URL must hold no password, key or query")
	case address.Scheme != "https" && (address.Scheme != "http" || !loopback):
		return nil, errors.New("the URL must begin with https://, unless it is a loopback address")
	}
	return address, nil
}

// IsLoopback reports whether a URL's host, which may have a port, is this machine.
func IsLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}
