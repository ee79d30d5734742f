package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/indexpacer/indexpacer/shared/safeurl"
	"github.com/indexpacer/indexpacer/shared/search"
)

const (
	endpointSetting = "SEARCH_ENDPOINT"
	keySetting      = "SEARCH_API_KEY"
	versionSetting  = "SEARCH_API_VERSION"
	endpointAdvice  = "give the search service's URL, such as https://contoso.search.windows.net"
	// MaxServices is the highest number that SEARCH_ENDPOINT_n may have.
	MaxServices = 100
)

// ErrNotSet means that the environment says nothing of a part that was asked for.
var ErrNotSet = errors.New("not set")

// Search is a search service. Without an APIKey, Identity signs in.
type Search struct {
	Name, Endpoint     string
	APIKey, APIVersion string
	Identity           Identity
	Loopback           bool
}

// LoadSearch reads only the settings of one search service, for a command that
// calls it directly. With no name it is the first.
func LoadSearch(getenv func(string) string, service string) (Search, error) {
	env := &environment{getenv: getenv}
	if env.get(endpointSetting) == "" {
		return Search{}, fmt.Errorf("%s: %w: %s", endpointSetting, ErrNotSet, endpointAdvice)
	}
	services := env.services()
	if err := env.err(); err != nil {
		return Search{}, err
	}
	var names []string
	for _, found := range services {
		if service == "" || strings.EqualFold(service, found.Name) {
			return found, nil
		}
		names = append(names, found.Name)
	}
	return Search{}, fmt.Errorf("no %s setting names the service %.60q, only %s", endpointSetting, service, strings.Join(names, ", "))
}

// services allows gaps in the numbers, so that one service can be taken out.
func (e *environment) services() []Search {
	if e.get(endpointSetting) == "" {
		e.failf(endpointSetting, "not set: %s", endpointAdvice)
	}
	for _, outside := range []int{0, 1, MaxServices + 1} {
		if name := endpointSetting + "_" + strconv.Itoa(outside); e.get(name) != "" {
			e.failf(name, "the first service is %s, and further ones are numbered from 2 to %d", endpointSetting, MaxServices)
		}
	}
	services := []Search{e.service("")}
	for number := 2; number <= MaxServices; number++ {
		suffix := "_" + strconv.Itoa(number)
		if e.get(endpointSetting+suffix) == "" {
			if e.get(keySetting+suffix)+e.get(versionSetting+suffix) != "" {
				e.failf(endpointSetting+suffix, "not set, though a key or an API version has its number")
			}
			continue
		}
		service := e.service(suffix)
		// Two pacers on one quota would each spend all of it, and two services of one name would share their state.
		if service.Name != "" && slices.ContainsFunc(services, func(s Search) bool { return s.Name == service.Name || s.Endpoint == service.Endpoint }) {
			e.failf(endpointSetting+suffix, "an earlier setting has the same address, or the same name (%s)", service.Name)
		}
		services = append(services, service)
	}
	return services
}

// service inherits nothing from the first, whose key must reach no other.
func (e *environment) service(suffix string) Search {
	service := setting(e, endpointSetting+suffix, Search{}, parseSearchEndpoint)
	if service.Loopback {
		service.Name = "local" + strings.Replace(suffix, "_", "-", 1)
	}
	service.APIKey = setting(e, keySetting+suffix, "", matching(`[[:graph:]]+`, "a key: it holds a space or a character outside ASCII"))
	service.APIVersion = strings.ToLower(setting(e, versionSetting+suffix, "",
		matching(`\d{4}-\d\d-\d\d(?i:-preview)?`, "an API version such as 2026-08-01-preview")))
	return service
}

func parseSearchEndpoint(text string) (Search, error) {
	endpoint, err := safeurl.Parse(text)
	switch {
	case err != nil:
		return Search{}, err
	case endpoint.Path != "":
		return Search{}, errors.New("give only the service's address, with no path after it")
	}
	name, _, _ := strings.Cut(endpoint.Hostname(), ".")
	return Search{Name: name, Endpoint: endpoint.String(), Loopback: safeurl.IsLoopback(endpoint.Host)}, nil
}

// Client makes the service's client.
func (s Search) Client(credentials Credentials) (*search.Client, error) {
	options := search.Options{Endpoint: s.Endpoint, APIKey: s.APIKey, APIVersion: s.APIVersion}
	// What listens on loopback is a stand-in, and gets no token.
	if s.APIKey == "" && !s.Loopback {
		var err error
		if options.Credential, err = credentials(s.Identity); err != nil {
			return nil, err
		}
	}
	return search.NewClient(options)
}
