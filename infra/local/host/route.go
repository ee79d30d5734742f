package host

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// route is the requests that one HTTP function takes.
type route struct {
	methods []string
	// segments holds a pattern for each part of the path.
	segments []*regexp.Regexp
	// open is set if anything may follow the segments.
	open bool
}

// parameter matches {name} and {name:regex(pattern)}.
var parameter = regexp.MustCompile(`^\{\w+(?::regex\((.+)\))?\}$`)

// parseRoute reads the forms of ASP.NET route template that the app uses.
func parseRoute(template string, methods []string) (route, error) {
	r := route{methods: methods}
	for part := range strings.SplitSeq(template, "/") {
		pattern := "^" + regexp.QuoteMeta(part) + "$"
		switch match := parameter.FindStringSubmatch(part); {
		case strings.HasPrefix(part, "{*"):
			r.open = true
			return r, nil
		case match != nil && match[1] != "":
			pattern = match[1]
		case match != nil:
			pattern = "."
		case strings.Contains(part, "{"):
			return r, fmt.Errorf("the local host cannot read %s in a route", part)
		}
		segment, err := regexp.Compile("(?i)" + pattern)
		if err != nil {
			return r, fmt.Errorf("route: %w", err)
		}
		r.segments = append(r.segments, segment)
	}
	return r, nil
}

func (r route) matches(request *http.Request) bool {
	isMethod := func(method string) bool { return strings.EqualFold(method, request.Method) }
	if len(r.methods) > 0 && !slices.ContainsFunc(r.methods, isMethod) {
		return false
	}
	parts := strings.Split(strings.Trim(request.URL.EscapedPath(), "/"), "/")
	if r.open && len(parts) > len(r.segments) {
		parts = parts[:len(r.segments)]
	}
	return slices.EqualFunc(r.segments, parts, (*regexp.Regexp).MatchString)
}
