package shoptest

import (
	"encoding/json/v2"
	"net/http"
	"net/url"
	"strconv"
)

// Kind is what a request asks for.
type Kind string

// The kinds of request.
const (
	ListCreated    Kind = "list-created"
	ListModified   Kind = "list-modified"
	ListRefunds    Kind = "list-refunds"
	Detail         Kind = "detail"
	Ship           Kind = "ship"
	Tracking       Kind = "tracking"
	ChangeTracking Kind = "change-tracking"
	Refresh        Kind = "refresh"
	Other          Kind = "other"
)

// Request is what a hook sees.
type Request struct {
	Kind Kind
	// OrderID is empty for a list.
	OrderID string
	// Page and Size are those of a list.
	Page, Size int
	// Params holds the query and the form.
	Params url.Values
}

// Fault is what a hook makes of a request.
type Fault int

// The faults. Only DropReply lets the request take effect.
const (
	NoFault Fault = iota
	// Throttle is Taobao's code 7 inside HTTP 200, or HTTP 429.
	Throttle
	// Fail is a fault of the platform's: isp.* inside HTTP 200, or HTTP 500. Its
	// message quotes the default buyer, as that of Refuse does.
	Fail
	// Refuse is a lasting refusal: isv.* inside HTTP 200, or HTTP 400.
	Refuse
	// Maintenance is an HTML page with HTTP 200.
	Maintenance
	// DropRequest closes the connection.
	DropRequest
	// DropReply applies the request, then closes the connection.
	DropReply
)

// SetHook sets what runs before each request, or with nil removes it. The hook
// may call the Shop, may block, and may run several times at once.
func (s *Shop) SetHook(hook func(Request) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// platform is one platform's API. Once the shop runs, authorize and answer are
// called with its lock held.
type platform interface {
	authorize(*Shop) (credentials map[string]string)
	describe(*http.Request) Request
	// fault returns the reply for Throttle, Fail or Refuse.
	fault(Fault) reply
	answer(*Shop, *http.Request, Request) reply
}

type object = map[string]any

type reply struct {
	status int
	header map[string]string
	body   any
}

const buyerInMessage = "cannot serve " + BuyerName + ", " + BuyerPhone

func (s *Shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	answer, fault := s.handle(r)
	switch fault {
	case DropRequest, DropReply:
		panic(http.ErrAbortHandler)
	case Maintenance:
		_, _ = w.Write([]byte("<html><body>Back soon</body></html>"))
		return
	}
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	for name, value := range answer.header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(answer.status)
	_ = json.MarshalWrite(w, answer.body)
}

// handle ends before the reply is sent, so that a caller's next request is never
// counted as in flight with this one.
func (s *Shop) handle(r *http.Request) (reply, Fault) {
	request := s.platform.describe(r)
	request.Params = r.Form
	s.mu.Lock()
	s.calls[request.Kind]++
	s.countInFlight(request, 1)
	hook := s.hook
	s.mu.Unlock()

	fault := NoFault
	if hook != nil {
		fault = hook(request)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.countInFlight(request, -1)
	if fault == NoFault || fault == DropReply {
		return s.platform.answer(s, r, request), fault
	}
	return s.platform.fault(fault), fault
}

func (s *Shop) countInFlight(request Request, change int) {
	if id := request.OrderID; request.Kind == Ship || request.Kind == Tracking || request.Kind == ChangeTracking {
		s.inFlight[id] += change
		s.mostInFlight[id] = max(s.mostInFlight[id], s.inFlight[id])
	}
}

// number returns a parameter as an integer: fallback if it is absent, and 0 if it is malformed.
func number(params url.Values, name string, fallback int) int {
	if !params.Has(name) {
		return fallback
	}
	value, _ := strconv.Atoi(params.Get(name))
	return value
}
