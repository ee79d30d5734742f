package api

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
)

// Accepted answers a message, with a receipt for each request.
type Accepted struct {
	Receipts []LinkedReceipt `json:"receipts"`
}

// LinkedReceipt is a receipt and the path at which to read it again.
type LinkedReceipt struct {
	report.Receipt
	URL string `json:"url"`
}

// Handshake tells Event Grid that its events are wanted.
type Handshake struct {
	ValidationResponse string `json:"validationResponse"`
}

// Submit records a message, and answers 202 once it is durable. The sender is
// there to be told, so one bad item refuses the whole.
func Submit(fleet pacer.Fleet, w http.ResponseWriter, r *http.Request) error {
	body, err := reply.ReadMessage(r)
	if err != nil {
		return err
	}
	requests, err := request.Parse(body)
	if handshake, asked := errors.AsType[*request.HandshakeError](err); asked {
		return reply.JSON(w, http.StatusOK, Handshake{handshake.Code})
	}
	if err != nil {
		return reply.BadRequest(err)
	}
	service, err := reply.Service(r)
	if err != nil {
		return err
	}
	for i := range requests {
		requests[i].Service = cmp.Or(requests[i].Service, service)
	}
	receipts, err := fleet.Submit(r.Context(), requests)
	if err != nil {
		return err
	}
	accepted := Accepted{Receipts: make([]LinkedReceipt, len(receipts))}
	for i, receipt := range receipts {
		link := ReceiptPath(receipt.Indexer, receipt.ID)
		if receipt.Service != fleet[0].Name() {
			link = WithService(link, receipt.Service)
		}
		accepted.Receipts[i] = LinkedReceipt{receipt, link}
	}
	if len(receipts) == 1 {
		w.Header().Set("Location", accepted.Receipts[0].URL)
	}
	return reply.JSON(w, http.StatusAccepted, accepted)
}

// ReceiptPath is where a request's receipt is read. An id that needs escaping
// goes in the query, because proxies decode and tidy paths on the way.
func ReceiptPath(indexer, id string) string {
	path := "/api/indexers/" + indexer + "/requests"
	if escaped := url.QueryEscape(id); escaped != id || strings.Trim(id, ".") == "" {
		return path + "?id=" + escaped
	}
	return path + "/" + id
}

// WithService makes a path, which may have a query, ask for a service other
// than the default.
func WithService(path, service string) string {
	switch {
	case service == "":
		return path
	case strings.Contains(path, "?"):
		return path + "&service=" + url.QueryEscape(service)
	default:
		return path + "?service=" + url.QueryEscape(service)
	}
}

// Receipt says how a request stands.
func Receipt(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	indexer, err := indexerIn(r)
	if err != nil {
		return err
	}
	id, err := request.ID(cmp.Or(r.PathValue("id"), reply.Param(r, "id")))
	if err != nil {
		return reply.BadRequest(err)
	}
	if id == "" {
		return reply.NewProblem(http.StatusBadRequest, "give the request's id, at the end of the path or as ?id=")
	}
	receipt, err := engine.Receipt(r.Context(), indexer, id)
	if errors.Is(err, report.ErrNotFound) {
		return reply.NewProblem(http.StatusNotFound,
			"no request with this id is recorded for "+indexer+": it may still be on the queue, or its receipt has expired")
	}
	return reply.Result(w, receipt, err)
}
