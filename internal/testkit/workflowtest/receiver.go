package workflowtest

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
)

// SigningSecret is the one that the Receiver verifies with.
const SigningSecret = "whsec-7c1e90b4"

// HangUp is used in place of a status. The Receiver accepts the delivery, and closes
// the connection without a reply.
const HangUp = -1

// Delivery is a request that the Receiver got.
type Delivery struct {
	// Key is the idempotency key, unescaped.
	Key  string
	Body string
	// Attempt counts the requests with this Key, from 1.
	Attempt int
	Status  int
}

// Accepted reports whether the Receiver took the delivery.
func (d Delivery) Accepted() bool { return d.Status == HangUp || d.Status/100 == 2 }

// Receiver is a webhook on loopback. It answers 401 to a wrong signature.
type Receiver struct {
	server *httptest.Server

	mu         sync.Mutex
	answer     func(Delivery) int
	attempts   map[string]int
	deliveries []Delivery
}

// NewReceiver starts a Receiver, which the caller must close.
func NewReceiver() *Receiver {
	r := &Receiver{attempts: map[string]int{}}
	r.server = httptest.NewServer(http.HandlerFunc(r.serve))
	return r
}

// URL is where it takes deliveries.
func (r *Receiver) URL() string { return r.server.URL + "/hook" }

// Close stops it.
func (r *Receiver) Close() { r.server.Close() }

// Answer sets the function that chooses the status of each later reply. It is called
// from many goroutines. A nil function, or the status 0, means 200.
func (r *Receiver) Answer(status func(Delivery) int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = status
}

// Flaky is for [Receiver.Answer]. It fails, throttles or hangs up on a
// percentage of requests, chosen by the seed, the key and the attempt.
func Flaky(seed uint64, percent int) func(Delivery) int {
	faults := []int{http.StatusInternalServerError, http.StatusServiceUnavailable, http.StatusTooManyRequests, HangUp}
	return func(d Delivery) int {
		sum := sha256.Sum256(fmt.Append(nil, seed, d.Key, d.Attempt))
		if int(sum[0])*100 < percent*256 {
			return faults[int(sum[1])%len(faults)]
		}
		return http.StatusOK
	}
}

// Deliveries returns every whole request, accepted or not, in order.
func (r *Receiver) Deliveries() []Delivery {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.deliveries)
}

// Forget drops the recorded deliveries, so that they do not count in a measure of memory.
func (r *Receiver) Forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.deliveries, r.attempts = nil, map[string]int{}
}

func (r *Receiver) serve(w http.ResponseWriter, request *http.Request) {
	body, readErr := io.ReadAll(request.Body)
	key, keyErr := url.PathUnescape(request.Header.Get("Idempotency-Key"))
	if readErr != nil || keyErr != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	r.mu.Lock()
	r.attempts[key]++
	delivery, answer := Delivery{Key: key, Body: string(body), Attempt: r.attempts[key]}, r.answer
	r.mu.Unlock()

	if !signed(request.Header, body) {
		delivery.Status = http.StatusUnauthorized
	} else if answer != nil {
		delivery.Status = answer(delivery)
	}
	delivery.Status = cmp.Or(delivery.Status, http.StatusOK)
	r.mu.Lock()
	r.deliveries = append(r.deliveries, delivery)
	r.mu.Unlock()
	if delivery.Status == HangUp {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(delivery.Status)
}

// signed checks the signature without package webhook, so that a change to the
// signing there fails the tests.
func signed(header http.Header, body []byte) bool {
	mac := hmac.New(sha256.New, []byte(SigningSecret))
	fmt.Fprintf(mac, "%s.%s", header.Get("X-Codegen-Timestamp"), body)
	return header.Get("X-Codegen-Signature") == "sha256="+hex.EncodeToString(mac.Sum(nil))
}
