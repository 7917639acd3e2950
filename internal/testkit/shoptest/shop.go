// Package shoptest runs fake shops on loopback, which imitate the APIs of Taobao
// and WooCommerce. It shares no code with package connector, so that a mistake
// there cannot be repeated here and go unnoticed.
package shoptest

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

// Options may be left at their zero values.
type Options struct {
	// Now stamps orders that are given no time, and shipments. It defaults to time.Now.
	Now func() time.Time
	// Seed decides the shop's secrets, and the order of shuffled ties.
	Seed uint64
	// Zone is an IANA zone, Asia/Shanghai by default.
	Zone *time.Location
	// ShuffleTies orders records with equal times anew for each request.
	ShuffleTies bool
}

// Shop is a fake shop. It is safe for concurrent use, also from its hook.
type Shop struct {
	// Preset names the connector that fits the shop.
	Preset string
	// URL is the shop's base URL.
	URL string

	options  Options
	platform platform
	server   *httptest.Server

	mu              sync.Mutex
	random          *rand.Rand
	lastID          int64
	orders, refunds *table
	shipments       []Shipment
	credentials     map[string]string
	expired         bool
	hook            func(Request) Fault
	calls           map[Kind]int
	inFlight        map[string]int
	mostInFlight    map[string]int
}

const defaultZone = "Asia/Shanghai"

func start(preset string, p platform, lastID int64, options Options) *Shop {
	if options.Now == nil {
		options.Now = time.Now
	}
	options.Zone = cmp.Or(options.Zone, time.FixedZone(defaultZone, 8*60*60))
	s := &Shop{
		Preset: preset, options: options, platform: p, lastID: lastID,
		random: rand.New(rand.NewPCG(options.Seed, 0)), orders: newTable(), refunds: newTable(),
		calls: map[Kind]int{}, inFlight: map[string]int{}, mostInFlight: map[string]int{},
	}
	s.credentials = p.authorize(s)
	s.server = httptest.NewServer(s)
	s.URL = s.server.URL
	return s
}

// Close stops the server, once its requests have ended.
func (s *Shop) Close() {
	s.server.Close()
	// A stopped timer keeps the server in memory for a while. Detach the orders
	// from it, so that a benchmark's memory figure does not count them.
	s.server.Config.Handler = nil
}

// Params returns the params that the shop's connector needs.
func (s *Shop) Params() map[string]string {
	if _, isTaobao := s.platform.(taobao); !isTaobao || s.options.Zone.String() != defaultZone {
		return map[string]string{"timeZone": s.options.Zone.String()}
	}
	return map[string]string{}
}

// Credentials returns the latest that the shop issued. Each secret one has
// [SecretMark] in it.
func (s *Shop) Credentials() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.credentials)
}

// SecretMark lets a test search for any secret that a shop ever issued.
const SecretMark = "s3cr3t"

func (s *Shop) newSecret() string { return fmt.Sprintf("%s%016x", SecretMark, s.random.Uint64()) }

// ExpireToken ends Taobao's session, which its refresh token renews once.
// WooCommerce has no refresh, and refuses its key until Reauthorize.
func (s *Shop) ExpireToken() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expired = true
}

// Reauthorize revokes all credentials and tokens, and returns new ones.
func (s *Shop) Reauthorize() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.credentials, s.expired = s.platform.authorize(s), false
	return maps.Clone(s.credentials)
}

// Shipment is a parcel that the shop accepted.
type Shipment struct {
	OrderID, Carrier, TrackingNo string
	// Lines is empty at order level, and has no quantities at item level.
	Lines []ShippedLine
}

// ShippedLine is a line of a Shipment.
type ShippedLine struct {
	ID       string
	Quantity int64
	// Partial means that the sender said more of the line would follow.
	Partial bool
}

// Shipments returns what was shipped, in order. The shop accepts and lists a
// repeated shipment, so that a test can detect it. A change of tracking number
// edits the shipment, and adds none.
func (s *Shop) Shipments() []Shipment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.shipments)
}

func (s *Shop) ship(order *record, shipment Shipment) {
	order.shipments = append(order.shipments, len(s.shipments))
	s.shipments = append(s.shipments, shipment)
	s.edit(order, time.Time{}, func(o *Order) { o.Status = Shipped })
}

// Calls counts the requests of these kinds, or of all kinds if none is named.
func (s *Shop) Calls(kinds ...Kind) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	total := 0
	for kind, count := range s.calls {
		if len(kinds) == 0 || slices.Contains(kinds, kind) {
			total += count
		}
	}
	return total
}

// MostInFlight is the most Ship, Tracking and ChangeTracking requests that were
// ever open at once for the order. Time in the hook counts.
func (s *Shop) MostInFlight(orderID string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.mostInFlight[orderID]
}
