package config

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/data/aztables"

	"github.com/indexpacer/indexpacer/shared/safeurl"
)

const (
	// StorageSetting names the storage connection, as the Functions host has it.
	StorageSetting = "AzureWebJobsStorage"
	// developmentStorage is Azurite's published account, the same everywhere.
	developmentStorage = "AccountName=devstoreaccount1;TableEndpoint=http://127.0.0.1:10002/devstoreaccount1;" +
		"AccountKey=Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw=="
)

// Storage is the table service. With neither Key nor Signature, Identity signs in.
type Storage struct {
	URL          string
	Account, Key string
	Signature    string
	Identity     Identity
}

// storage follows the host: a connection string comes before identity.
func (e *environment) storage() Storage {
	if e.get(StorageSetting) != "" {
		return setting(e, StorageSetting, Storage{}, parseStorageString)
	}
	storage := Storage{Identity: e.identity(StorageSetting)}
	const table, blob, account = StorageSetting + "__tableServiceUri", StorageSetting + "__blobServiceUri", StorageSetting + "__accountName"
	switch {
	case e.get(table) != "":
		storage.URL = setting(e, table, "", parseServiceURI)
	case strings.Contains(e.get(blob), ".blob."):
		// The host itself needs no table service, so apps often leave it out.
		storage.URL = strings.Replace(setting(e, blob, "", parseServiceURI), ".blob.", ".table.", 1)
	case e.get(account) != "":
		name := setting(e, account, "", matching(`[[:alnum:]]{3,24}`, "a storage account's name"))
		storage.URL = "https://" + strings.ToLower(name) + ".table.core.windows.net"
	default:
		e.failf(StorageSetting, "not set: give a connection string, or %s, or %s", account, table)
	}
	return storage
}

func parseServiceURI(text string) (string, error) {
	endpoint, err := safeurl.Parse(text)
	if err != nil {
		return "", err
	}
	return endpoint.String(), nil
}

// connectionFields splits a connection string, with its keys in lower case.
func connectionFields(text string) map[string]string {
	fields := map[string]string{}
	for part := range strings.SplitSeq(text, ";") {
		key, value, _ := strings.Cut(part, "=")
		fields[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
	}
	return fields
}

// parseStorageString stands in for the SDK's parser, which does not know
// UseDevelopmentStorage and sends a signature to the public cloud whatever the
// string says.
func parseStorageString(text string) (Storage, error) {
	fields := connectionFields(text)
	if strings.EqualFold(fields["usedevelopmentstorage"], "true") {
		fields = connectionFields(developmentStorage)
	}
	storage := Storage{
		URL:       fields["tableendpoint"],
		Account:   fields["accountname"],
		Key:       fields["accountkey"],
		Signature: strings.TrimPrefix(fields["sharedaccesssignature"], "?"),
	}
	if storage.URL == "" && storage.Account != "" {
		storage.URL = fmt.Sprintf("%s://%s.table.%s",
			cmp.Or(fields["defaultendpointsprotocol"], "https"), storage.Account, cmp.Or(fields["endpointsuffix"], "core.windows.net"))
	}
	endpoint, err := url.Parse(storage.URL)
	switch {
	case err != nil || endpoint.Host == "":
		return Storage{}, errors.New("not a connection string with an AccountName or a TableEndpoint URL")
	case storage.Signature != "":
		// Unlike a key, a signature travels with each request.
		storage.URL, err = parseServiceURI(storage.URL)
		return storage, err
	case storage.Account == "" || storage.Key == "":
		return Storage{}, errors.New("the connection string needs AccountName and AccountKey, or a SharedAccessSignature")
	}
	if _, err := base64.StdEncoding.DecodeString(storage.Key); err != nil {
		return Storage{}, errors.New("the connection string's AccountKey is cut short or is not base64")
	}
	return storage, nil
}

// Client makes a table client that gives up in well under a minute. The SDK's
// defaults would wait on one hung call for the rest of the invocation.
func (s Storage) Client(credentials Credentials) (*aztables.ServiceClient, error) {
	options := &aztables.ClientOptions{ClientOptions: policy.ClientOptions{
		Retry: policy.RetryOptions{MaxRetries: 2, TryTimeout: 10 * time.Second, RetryDelay: 100 * time.Millisecond, MaxRetryDelay: 2 * time.Second},
	}}
	switch {
	case s.Signature != "":
		options.PerRetryPolicies = []policy.Policy{hideSignature{}}
		return aztables.NewServiceClientWithNoCredential(s.URL+"/?"+s.Signature, options)
	case s.Key != "":
		key, err := aztables.NewSharedKeyCredential(s.Account, s.Key)
		if err != nil {
			return nil, err
		}
		return aztables.NewServiceClientWithSharedKey(s.URL, key, options)
	}
	credential, err := credentials(s.Identity)
	if err != nil {
		return nil, err
	}
	return aztables.NewServiceClient(s.URL, credential, options)
}

// hideSignature drops the query from the URL that a network error quotes.
type hideSignature struct{}

func (hideSignature) Do(req *policy.Request) (*http.Response, error) {
	response, err := req.Next()
	if failure, ok := errors.AsType[*url.Error](err); ok {
		failure.URL, _, _ = strings.Cut(failure.URL, "?")
	}
	return response, err
}
