package wire

import "github.com/codegen/codegen/pkg/codegen"

// Envelope wraps the data of a JSON reply, and every error.
type Envelope[T any] struct {
	// Code is 0 for a success. It is nil after decoding a reply that came from
	// something else, such as a proxy.
	Code *codegen.ErrorCode `json:"code"`
	Msg  string             `json:"msg"`
	Data T                  `json:"data"`
}

// Failed reports whether the envelope holds an error code.
func (e *Envelope[T]) Failed() bool { return e.Code != nil && *e.Code != 0 }
