package local

import (
	"slices"
	"strings"
)

// appPrefixes begin the names of the settings of the app and of its host.
var appPrefixes = []string{"SEARCH_", "INDEXPACER_", "SERVICEBUS", "AZUREWEBJOBS", "FUNCTIONS_", "WEBSITE_", "APPLICATIONINSIGHTS_"}

// inherited is the part of the user's environment that the handler may see. A
// shell that is set up for production must not point a local handler at it.
func inherited(environ []string, realSearch bool) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		if realSearch && (name == "SEARCH_API_KEY" || name == "SEARCH_API_VERSION") {
			return false
		}
		return slices.ContainsFunc(appPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}
