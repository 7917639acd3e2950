package server

import (
	"net/http"
)

type mount struct {
	owns func(path string) bool
	page http.Handler
}

// Mount has page serve the paths for which owns is true, and returns h. The guard
// does not apply to a page; wrap it in [Guard] if it needs one. A page is not given
// the request's body, and must write a long reply through [Stream].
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
