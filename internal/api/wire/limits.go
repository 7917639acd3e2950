package wire

// MaxBody is the most bytes that a request's body may hold.
const MaxBody = 64 << 10

// The bounds of pageSize.
const (
	DefaultPageSize = 10
	MaxPageSize     = 200
)
