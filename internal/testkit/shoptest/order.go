package shoptest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// Status is a platform's status, by the name that the presets give it.
type Status string

// The statuses. WooCommerce calls a shipped order completed.
const (
	Unpaid    Status = "unpaid"
	Paid      Status = "paid"
	Shipped   Status = "shipped"
	Cancelled Status = "cancelled"
)

// The buyer of an order that names none, for tests that search for leaks.
const (
	BuyerName  = "Zhang Wuji"
	BuyerPhone = "13912345678"
)

// Order is an order, or on Taobao a refund. Times are kept in whole seconds.
type Order struct {
	// ID is digits. Taobao's are too large for a float64.
	ID                    string
	Created, Modified     time.Time
	Status                Status
	Lines                 []Line
	BuyerName, BuyerPhone string
	// Type is Taobao's trade type. By default, every fifth order gets a type that
	// Taobao lists only when it is asked for by name.
	Type string
	// RefundOf makes this a refund of that order. It cannot be edited.
	RefundOf string
	// Malformed makes the total unreadable. On Taobao, that shows only in a reply
	// to a request that names the total among its fields.
	Malformed bool
}

// Line is a line of an order.
type Line struct {
	ID, SKU             string
	Quantity, UnitCents int64
}

// Total returns the order's amount, such as 19.90.
func (o Order) Total() string {
	var cents int64
	for _, line := range o.Lines {
		cents += line.Quantity * line.UnitCents
	}
	return money(cents)
}

func (o Order) shownTotal() string {
	if o.Malformed {
		return "ask " + o.BuyerName
	}
	return o.Total()
}

func (l Line) total() string { return money(l.Quantity * l.UnitCents) }

func money(cents int64) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

func (o Order) clone() Order {
	o.Lines = slices.Clone(o.Lines)
	return o
}

// Place adds an order, and returns it with what was left empty filled in: it is
// paid, placed now, and has one line.
func (s *Shop) Place(order Order) Order {
	s.mu.Lock()
	defer s.mu.Unlock()
	order = order.clone()
	order.ID = cmp.Or(order.ID, s.newID())
	if s.find(order.ID) != nil {
		panic("shoptest: the order " + order.ID + " exists")
	}
	order.Created = s.stamp(order.Created)
	order.Modified = s.stamp(cmp.Or(order.Modified, order.Created))
	order.Status = cmp.Or(order.Status, Paid)
	order.BuyerName, order.BuyerPhone = cmp.Or(order.BuyerName, BuyerName), cmp.Or(order.BuyerPhone, BuyerPhone)
	table := s.tableOf(order)
	if order.Type == "" {
		order.Type = "fixed"
		if len(table.byID)%5 == 4 {
			order.Type = "tmall_i18n"
		}
	}
	if len(order.Lines) == 0 {
		order.Lines = []Line{{}}
	}
	s.fillLines(order.Lines)
	table.add(&record{Order: order})
	return order.clone()
}

func (s *Shop) fillLines(lines []Line) {
	for i, line := range lines {
		lines[i] = Line{
			ID: cmp.Or(line.ID, s.newID()), SKU: cmp.Or(line.SKU, "SKU-"+strconv.Itoa(i+1)),
			Quantity: cmp.Or(line.Quantity, 1), UnitCents: cmp.Or(line.UnitCents, 1990),
		}
	}
}

func (s *Shop) newID() string {
	s.lastID++
	return strconv.FormatInt(s.lastID, 10)
}

func (s *Shop) stamp(at time.Time) time.Time {
	if at.IsZero() {
		at = s.options.Now()
	}
	return at.Truncate(time.Second).UTC()
}

func (s *Shop) tableOf(order Order) *table {
	if order.RefundOf != "" {
		return s.refunds
	}
	return s.orders
}

func (s *Shop) find(id string) *record { return cmp.Or(s.orders.byID[id], s.refunds.byID[id]) }

// Edit marks an order as modified at a time, or now if that is zero, and reports
// whether it exists. change may be nil, and must not call the Shop.
func (s *Shop) Edit(id string, at time.Time, change func(*Order)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.find(id)
	if found != nil {
		s.edit(found, at, change)
	}
	return found != nil
}

func (s *Shop) edit(found *record, at time.Time, change func(*Order)) {
	table := s.tableOf(found.Order)
	table.remove(found)
	found.Modified = s.stamp(at)
	if change != nil {
		change(&found.Order)
		s.fillLines(found.Lines)
	}
	table.add(found)
}

// Delete removes an order, and reports whether it existed.
func (s *Shop) Delete(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.find(id)
	if found != nil {
		s.tableOf(found.Order).remove(found)
	}
	return found != nil
}

// Order returns an order or a refund as it is now.
func (s *Shop) Order(id string) (Order, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.find(id); found != nil {
		return found.clone(), true
	}
	return Order{}, false
}

// Orders returns all orders, without refunds, oldest first.
func (s *Shop) Orders() []Order {
	s.mu.Lock()
	defer s.mu.Unlock()
	orders := make([]Order, len(s.orders.created.records))
	for i, found := range s.orders.created.records {
		orders[i] = found.clone()
	}
	return orders
}
