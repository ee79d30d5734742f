package ledger

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/data/aztables"
)

const pageRows = 1000

// Tables is the Store in Azure Table Storage. It creates a table on the first
// write to it, so that starting up costs no round trip.
type Tables struct {
	service *aztables.ServiceClient
}

// NewTables returns the store in the client's account.
func NewTables(service *aztables.ServiceClient) *Tables { return &Tables{service: service} }

func (t *Tables) client(in Partition) *aztables.Client { return t.service.NewClient(string(in.Table)) }

// Get implements Store.
func (t *Tables) Get(ctx context.Context, in Partition, key string) (Row, error) {
	reply, err := t.client(in).GetEntity(ctx, in.Key, key, nil)
	if statusOf(err) == http.StatusNotFound {
		return Row{}, ErrNotFound
	}
	if err != nil {
		return Row{}, storageError("read", in, err)
	}
	row, err := fromEntity(reply.Value)
	row.ETag = string(reply.ETag)
	return row, err
}

// Scan implements Store.
func (t *Tables) Scan(ctx context.Context, in Partition, query Query) ([]Row, error) {
	options := &aztables.ListEntitiesOptions{Filter: new(filter(in, query)), Format: new(aztables.MetadataFormatNone)}
	if query.Limit > 0 && query.Limit < pageRows {
		options.Top = new(int32(query.Limit))
	}
	var rows []Row
	for pager := t.client(in).NewListEntitiesPager(options); pager.More(); {
		page, err := pager.NextPage(ctx)
		if statusOf(err) == http.StatusNotFound {
			return nil, nil
		}
		if err != nil {
			return nil, storageError("scan", in, err)
		}
		for _, entity := range page.Entities {
			row, err := fromEntity(entity)
			if err != nil {
				return nil, err
			}
			if rows = append(rows, row); len(rows) == query.Limit {
				return rows, nil
			}
		}
	}
	return rows, nil
}

func filter(in Partition, query Query) string {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	terms := []string{"PartitionKey eq " + quote(in.Key)}
	if query.From != "" {
		terms = append(terms, "RowKey ge "+quote(query.From))
	}
	if query.Below != "" {
		terms = append(terms, "RowKey lt "+quote(query.Below))
	}
	if query.AfterRevision != 0 {
		terms = append(terms, fmt.Sprintf("Revision gt %dL", query.AfterRevision))
	}
	if !query.Since.IsZero() {
		terms = append(terms, "At ge "+quote(stamp(query.Since)))
	}
	if !query.Before.IsZero() {
		terms = append(terms, "At lt "+quote(stamp(query.Before)))
	}
	return strings.Join(terms, " and ")
}

// Write implements Store.
func (t *Tables) Write(ctx context.Context, in Partition, write Write) (string, error) {
	actions, err := transaction(in, write)
	if err != nil {
		return "", err
	}
	etag, err := t.submit(ctx, in, actions)
	if errors.Is(err, errNoTable) {
		// 409 means that another instance has just created it.
		if _, err := t.client(in).CreateTable(ctx, nil); err != nil && statusOf(err) != http.StatusConflict {
			return "", storageError("create", in, err)
		}
		etag, err = t.submit(ctx, in, actions)
	}
	return etag, err
}

// transaction merges rather than replaces, so that properties which a later
// release has added survive.
func transaction(in Partition, write Write) ([]aztables.TransactionAction, error) {
	if err := write.check(); err != nil {
		return nil, err
	}
	var actions []aztables.TransactionAction
	var problems []error
	add := func(kind aztables.TransactionType, row Row, ifMatch *azcore.ETag) {
		entity, err := toEntity(in.Key, row)
		problems = append(problems, err)
		actions = append(actions, aztables.TransactionAction{ActionType: kind, Entity: entity, IfMatch: ifMatch})
	}
	switch guard := write.Guard; {
	case guard == nil:
	case guard.ETag == "":
		add(aztables.TransactionTypeAdd, *guard, nil)
	default:
		add(aztables.TransactionTypeUpdateMerge, *guard, new(azcore.ETag(guard.ETag)))
	}
	for _, row := range write.Put {
		add(aztables.TransactionTypeInsertMerge, row, nil)
	}
	for _, key := range write.Delete {
		add(aztables.TransactionTypeDelete, Row{Key: key}, nil)
	}
	return actions, errors.Join(problems...)
}

var (
	errNoTable = errors.New("the table does not exist")

	innerStatus = regexp.MustCompile(`(?m)^HTTP/1\.1 (\d{3})`)
	innerETag   = regexp.MustCompile(`(?mi)^ETag: *([^\r\n]+)`)
	innerCode   = regexp.MustCompile(`"code" *: *"(\w+)"`)
)

// submit reads the multipart reply itself: the SDK drops the ETags, and reports
// a failed transaction as a 202 with no error code.
func (t *Tables) submit(ctx context.Context, in Partition, actions []aztables.TransactionAction) (string, error) {
	var reply *http.Response
	_, err := t.client(in).SubmitTransaction(policy.WithCaptureResponse(ctx, &reply), actions, nil)
	if err != nil && statusOf(err) != http.StatusAccepted {
		return "", storageError("write", in, err)
	}
	body, err := runtime.Payload(reply)
	if err != nil {
		return "", storageError("write", in, err)
	}
	first := func(pattern *regexp.Regexp) string {
		if found := pattern.FindSubmatch(body); found != nil {
			return string(found[1])
		}
		return ""
	}
	switch status := first(innerStatus); {
	case strings.HasPrefix(status, "2"):
		return first(innerETag), nil
	case first(innerCode) == "TableNotFound":
		return "", errNoTable
	case status == "412", status == "404", first(innerCode) == "EntityAlreadyExists":
		return "", ErrConflict
	default:
		return "", fmt.Errorf("write table %s: storage answered %s %s", in.Table, status, first(innerCode))
	}
}

func statusOf(err error) int {
	if reply, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return reply.StatusCode
	}
	return 0
}

// storageError leaves out the request's URL, which may hold a signature.
func storageError(verb string, in Partition, err error) error {
	if reply, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return fmt.Errorf("%s table %s: storage answered %d %s", verb, in.Table, reply.StatusCode, reply.ErrorCode)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%s table %s: %w", verb, in.Table, err)
}
