package dynamoproxy

import (
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"strconv"
)

type reply struct {
	status int
	header http.Header
	body   []byte
}

var (
	throttled = errorReply(http.StatusBadRequest, "ProvisionedThroughputExceededException",
		"The level of configured provisioned throughput for the table was exceeded.")
	serverError = errorReply(http.StatusInternalServerError, "InternalServerError", "Internal server error")
	unreachable = errorReply(http.StatusServiceUnavailable, "ServiceUnavailable",
		"The proxy got no reply from the server")
)

// errorReply has the shape of DynamoDB's own errors, checksum included.
func errorReply(status int, name, message string) reply {
	body := fmt.Appendf(nil, `{"__type":"com.amazonaws.dynamodb.v20120810#%s","message":%q}`, name, message)
	return reply{status: status, body: body, header: http.Header{
		"Content-Type": {"application/x-amz-json-1.0"},
		"X-Amz-Crc32":  {strconv.FormatUint(uint64(crc32.ChecksumIEEE(body)), 10)},
	}}
}

func (r reply) writeTo(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.status)
	// A caller that has timed out is no longer there to be told.
	_, _ = w.Write(r.body)
}
