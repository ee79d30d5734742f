package reply

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/indexpacer/indexpacer/shared/request"
)

// ReadMessage reads a body of at most one message's size, or gives the Problem.
func ReadMessage(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, request.MaxMessageBytes+1))
	if len(body) > request.MaxMessageBytes {
		return nil, NewProblem(http.StatusRequestEntityTooLarge, request.ErrTooLarge.Error())
	}
	if err != nil {
		return nil, BadRequest(err)
	}
	return body, nil
}

// Param reads a query parameter, whose name may be in any letter case. To pass
// over ?Service= would turn an action on the wrong service.
func Param(r *http.Request, name string) string {
	query := r.URL.Query()
	for _, key := range slices.Sorted(maps.Keys(query)) {
		if strings.EqualFold(key, name) {
			return query.Get(key)
		}
	}
	return ""
}

// Service reads ?service=, which is empty for the default, or gives the Problem.
func Service(r *http.Request) (string, error) {
	name, err := request.ServiceName(Param(r, "service"))
	if err != nil {
		return "", BadRequest(err)
	}
	return name, nil
}

// Count reads a query parameter that runs from 1 to most, or gives the Problem.
func Count(r *http.Request, name string, absent, most int) (int, error) {
	text := Param(r, name)
	if text == "" {
		return absent, nil
	}
	count, err := strconv.Atoi(text)
	if err != nil || count < 1 || count > most {
		return 0, BadRequest(fmt.Errorf("%s must be a whole number from 1 to %d", name, most))
	}
	return count, nil
}
