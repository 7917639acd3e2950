package server

import (
	"context"
	"io"
	"net/http"

	"github.com/codegen/codegen/internal/api"
)

// Service answers requests that have passed the guard: an [*api.API], or a relay to one.
type Service interface {
	Serve(context.Context, api.Request) api.Response
}

// RoomyService is a Service with routes that take more than [wire.MaxBody].
type RoomyService interface {
	Service
	// MaxBody is the largest body that any of its routes takes.
	MaxBody() int
}

type mount struct {
	owns func(path string) bool
	page http.Handler
}

// Mount has page serve the paths that it owns, outside the guard, and returns
// the handler. A page is not given the request's body, and must write a long
// reply through [Patient].
func (h *Handler) Mount(owns func(path string) bool, page http.Handler) *Handler {
	h.mounts = append(h.mounts, mount{owns, page})
	return h
}

func (h *Handler) pageAt(path string) http.Handler {
	for _, m := range h.mounts {
		if m.owns(path) {
			return m.page
		}
	}
	return nil
}

// Send writes a reply, however long it took to prepare.
func Send(w http.ResponseWriter, response api.Response) {
	patientWriter{w}.extendDeadline()
	send(w, response)
}

// Patient streams a download, which may outlast the write timeout as long as it moves.
func Patient(w http.ResponseWriter) io.Writer { return patientWriter{w} }
