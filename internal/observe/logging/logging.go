// Package logging writes JSON log lines that carry their request's ids.
package logging

import (
	"context"
	"crypto/rand"
	"io"
	"log/slog"
)

// The members of a line that hold the ids.
const (
	RequestIDField        = "requestId"
	GatewayRequestIDField = "gatewayRequestId"
)

// IDs name one request. Either may be empty.
type IDs struct {
	// Request is Lambda's id, or one made by [Identify].
	Request string
	Gateway string
}

type idsKey struct{}

// WithIDs returns a context whose log lines carry ids.
func WithIDs(ctx context.Context, ids IDs) context.Context {
	return context.WithValue(ctx, idsKey{}, ids)
}

func idsOf(ctx context.Context) IDs {
	ids, _ := ctx.Value(idsKey{}).(IDs)
	return ids
}

// Identify returns the request's id, and makes one if there is none. A server
// thus pays for an id only when a request fails.
func Identify(ctx context.Context) (context.Context, string) {
	ids := idsOf(ctx)
	if ids.Request == "" {
		ids.Request = rand.Text()
		ctx = WithIDs(ctx, ids)
	}
	return ctx, ids.Request
}

// New returns a logger that writes each line to out at once.
func New(out io.Writer) *slog.Logger {
	return slog.New(idHandler{slog.NewJSONHandler(out, nil)})
}

type idHandler struct{ slog.Handler }

func (h idHandler) Handle(ctx context.Context, record slog.Record) error {
	ids := idsOf(ctx)
	if ids.Request != "" {
		record.AddAttrs(slog.String(RequestIDField, ids.Request))
	}
	if ids.Gateway != "" {
		record.AddAttrs(slog.String(GatewayRequestIDField, ids.Gateway))
	}
	return h.Handler.Handle(ctx, record)
}

func (h idHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return idHandler{h.Handler.WithAttrs(attrs)}
}

func (h idHandler) WithGroup(name string) slog.Handler {
	return idHandler{h.Handler.WithGroup(name)}
}
