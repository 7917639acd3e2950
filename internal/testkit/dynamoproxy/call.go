package dynamoproxy

import (
	"encoding/json/v2"
	"net/http"
	"strings"

	"github.com/codegen/codegen/pkg/codegen/dynamostore"
)

// Call is one request to DynamoDB, and what became of it.
type Call struct {
	// Operation is DynamoDB's name for it, such as UpdateItem.
	Operation string
	Table     string
	// Index is the one that a query reads, if any.
	Index string
	// Partition is the partition key of the table or the Index, or empty if the call names none.
	Partition string
	Request   []byte

	Fault Fault
	// Status and Reply are the server's, whether or not the caller got them. A
	// throttled call never reaches the server, and has the proxy's.
	Status int
	Reply  []byte
}

// IsWrite reports whether the call may change an item.
func (c Call) IsWrite() bool {
	return c.Operation == "PutItem" || c.Operation == "UpdateItem" || c.Operation == "DeleteItem"
}

func parseCall(header http.Header, body []byte) Call {
	type attributes map[string]struct{ S string }
	var request struct {
		TableName, IndexName                 string
		KeyConditionExpression               string
		Key, Item, ExpressionAttributeValues attributes
	}
	// Refusing a malformed request is the server's job.
	_ = json.Unmarshal(body, &request)

	_, operation, _ := strings.Cut(header.Get("X-Amz-Target"), ".")
	call := Call{Operation: operation, Table: request.TableName, Index: request.IndexName, Request: body}
	_, condition, isQuery := strings.Cut(request.KeyConditionExpression, " = ")
	switch {
	case isQuery:
		placeholder, _, _ := strings.Cut(condition, " ")
		call.Partition = request.ExpressionAttributeValues[placeholder].S
	case request.Item != nil:
		call.Partition = request.Item[dynamostore.PartitionKey].S
	default:
		call.Partition = request.Key[dynamostore.PartitionKey].S
	}
	return call
}
