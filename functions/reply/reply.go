// Package reply is how a function answers: JSON, or RFC 9457 problem details.
// It also reads the input that several functions share, and gives the problem
// with it. It touches only the HTTP exchange.
package reply

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// Problem is an error that is safe to show to the caller.
type Problem struct { //nolint:errname // the RFC's name for it
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

// NewProblem has no type of its own: the status says what kind it is.
func NewProblem(status int, detail string) *Problem {
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail}
}

// BadRequest is the Problem of input that the caller must mend.
func BadRequest(err error) *Problem { return NewProblem(http.StatusBadRequest, err.Error()) }

func (p *Problem) Error() string { return p.Detail }

// Write sends the problem.
func (p *Problem) Write(w http.ResponseWriter) error {
	return write(w, p.Status, "application/problem+json", p)
}

// JSON sends body.
func JSON(w http.ResponseWriter, status int, body any) error {
	return write(w, status, "application/json", body)
}

// Result sends body with 200, unless err fails the call.
func Result(w http.ResponseWriter, body any, err error) error {
	if err != nil {
		return err
	}
	return JSON(w, http.StatusOK, body)
}

// List sends an object that holds one long list, an item at a time, so that the
// whole text is never in memory.
func List[T any](w http.ResponseWriter, name string, items []T) error {
	begin(w, http.StatusOK, "application/json")
	encoder := json.NewEncoder(w)
	// A failed write means that the caller has gone, and there is nobody to tell.
	_, _ = fmt.Fprintf(w, "{%q:[", name)
	for i, item := range items {
		if i > 0 {
			_, _ = io.WriteString(w, ",")
		}
		_ = encoder.Encode(item)
	}
	_, _ = io.WriteString(w, "]}\n")
	return nil
}

// Done ends a timer or queue invocation, unless err fails it. The host needs an
// object: a body that reads as null leaves the invocation open.
func Done(w http.ResponseWriter, err error) error {
	return Result(w, json.RawMessage(`{"Outputs":{},"Logs":[],"ReturnValue":null}`), err)
}

func write(w http.ResponseWriter, status int, contentType string, body any) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	begin(w, status, contentType)
	// A failed write means that the caller has gone, and there is nobody to tell.
	_, _ = w.Write(append(text, '\n'))
	return nil
}

func begin(w http.ResponseWriter, status int, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
}
