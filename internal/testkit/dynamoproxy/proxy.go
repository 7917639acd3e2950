// Package dynamoproxy is a loopback proxy in front of a DynamoDB server, for
// tests and benchmarks. It counts and reports calls, and injects faults.
package dynamoproxy

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"time"
)

// Proxy is safe for concurrent use.
type Proxy struct {
	// URL is the endpoint to give to clients.
	URL string

	server   *httptest.Server
	upstream *url.URL
	client   *http.Client
	observe  func(Call)
	// serving is read-locked by each request, so that Settle can wait for them all.
	serving sync.RWMutex

	mu     sync.Mutex
	plan   Plan
	counts Counts
	held   []*exchange
}

// Counts are totals since a Proxy started.
type Counts struct {
	Calls  int
	Writes int
	Faults map[Fault]int
}

// exchange is a call on its way to the server.
type exchange struct {
	call    Call
	request *http.Request
	lag     int
}

// Start returns a Proxy that injects no faults yet.
//
// If observe is not nil it gets every call once, with its outcome, possibly
// from several goroutines. The caller's reply waits for it, so it can add
// latency. A late call is observed when it lands.
func Start(endpoint string, observe func(Call)) (*Proxy, error) {
	upstream, err := url.Parse(endpoint)
	if err != nil {
		return nil, err
	}
	if observe == nil {
		observe = func(Call) {}
	}
	p := &Proxy{upstream: upstream, observe: observe, counts: Counts{Faults: map[Fault]int{}}}
	p.client = &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{
		MaxIdleConnsPerHost: 256,
		// The reply's checksum covers the bytes as sent.
		DisableCompression: true,
	}}
	p.server = httptest.NewServer(http.HandlerFunc(p.serve))
	p.URL = p.server.URL
	return p, nil
}

// Close stops the Proxy. Calls that it still holds are lost.
func (p *Proxy) Close() {
	p.server.CloseClientConnections()
	p.server.Close()
	p.client.CloseIdleConnections()
}

// Inject sets the Plan for further calls; nil ends the faults.
func (p *Proxy) Inject(plan Plan) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.plan = plan
}

// Settle waits for the calls under way, and delivers all that are held back.
func (p *Proxy) Settle() {
	p.serving.Lock()
	defer p.serving.Unlock()
	p.mu.Lock()
	held := p.held
	p.held = nil
	p.mu.Unlock()
	for _, late := range held {
		p.deliver(late)
	}
}

// Counts returns the totals so far.
func (p *Proxy) Counts() Counts {
	p.mu.Lock()
	defer p.mu.Unlock()
	counts := p.counts
	counts.Faults = maps.Clone(counts.Faults)
	return counts
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	p.serving.RLock()
	defer p.serving.RUnlock()
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	e := &exchange{call: parseCall(r.Header, body), request: p.outbound(r, body)}
	for _, late := range p.admit(e) {
		p.deliver(late)
	}

	switch e.call.Fault {
	case None:
		p.deliver(e).writeTo(w)
	case Disconnect:
		p.deliver(e)
		panic(http.ErrAbortHandler)
	case ServerError:
		p.deliver(e)
		serverError.writeTo(w)
	case Throttle:
		p.report(e.call, throttled)
		throttled.writeTo(w)
	case LateAfterError:
		p.hold(e)
		serverError.writeTo(w)
	case LateAfterTimeout:
		<-r.Context().Done()
		p.hold(e)
		panic(http.ErrAbortHandler)
	}
}

// outbound copies a request for the server. The copy keeps the Host header,
// which is signed, and is not cancelled when the caller leaves.
func (p *Proxy) outbound(r *http.Request, body []byte) *http.Request {
	request := r.Clone(context.Background())
	request.RequestURI, request.URL = "", p.upstream
	request.Body = io.NopCloser(bytes.NewReader(body))
	return request
}

// admit counts a call and decides its fate. It returns the held calls that
// enough others have overtaken.
func (p *Proxy) admit(e *exchange) (due []*exchange) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.plan != nil {
		fate := p.plan(e.call)
		e.call.Fault, e.lag = fate.Fault, fate.Lag
	}
	p.counts.Calls++
	if e.call.IsWrite() {
		p.counts.Writes++
	}
	if e.call.Fault != None {
		p.counts.Faults[e.call.Fault]++
	}
	for _, late := range p.held {
		late.lag--
		if late.lag < 0 {
			due = append(due, late)
		}
	}
	p.held = slices.DeleteFunc(p.held, func(late *exchange) bool { return slices.Contains(due, late) })
	return due
}

func (p *Proxy) hold(e *exchange) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held = append(p.held, e)
}

func (p *Proxy) deliver(e *exchange) reply {
	answer := unreachable
	if response, err := p.client.Do(e.request); err == nil {
		defer response.Body.Close()
		if body, err := io.ReadAll(response.Body); err == nil {
			answer = reply{response.StatusCode, response.Header, body}
		}
	}
	p.report(e.call, answer)
	return answer
}

func (p *Proxy) report(call Call, answer reply) {
	call.Status, call.Reply = answer.status, answer.body
	p.observe(call)
}
