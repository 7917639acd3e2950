package shoptest

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// record is an order or a refund, as the shop stores it.
type record struct {
	Order
	// shipments are indexes of Shop.shipments.
	shipments []int
	// meta is the order's meta_data in WooCommerce.
	meta []wooMeta
}

// table keeps records sorted by both times, so that listing a page does not scan them all.
type table struct {
	byID              map[string]*record
	created, modified index
	typeCounts        map[string]int
}

// index is a list of records, sorted by one time and then by ID.
type index struct {
	timeOf  func(*record) time.Time
	records []*record
}

func newTable() *table {
	return &table{
		byID: map[string]*record{}, typeCounts: map[string]int{},
		created:  index{timeOf: func(r *record) time.Time { return r.Created }},
		modified: index{timeOf: func(r *record) time.Time { return r.Modified }},
	}
}

func (t *table) add(r *record) {
	t.byID[r.ID] = r
	t.typeCounts[r.Type]++
	for _, x := range []*index{&t.created, &t.modified} {
		x.records = slices.Insert(x.records, x.position(r), r)
	}
}

func (t *table) remove(r *record) {
	delete(t.byID, r.ID)
	t.typeCounts[r.Type]--
	for _, x := range []*index{&t.created, &t.modified} {
		at := x.position(r)
		x.records = slices.Delete(x.records, at, at+1)
	}
}

func (x index) position(r *record) int {
	at, _ := slices.BinarySearchFunc(x.records, r, func(a, b *record) int {
		return cmp.Or(x.timeOf(a).Compare(x.timeOf(b)), cmp.Compare(a.ID, b.ID))
	})
	return at
}

// between returns the records from first to last, both included.
func (x index) between(first, last time.Time) index {
	start := sort.Search(len(x.records), func(i int) bool { return !x.timeOf(x.records[i]).Before(first) })
	end := sort.Search(len(x.records), func(i int) bool { return x.timeOf(x.records[i]).After(last) })
	return index{x.timeOf, x.records[start:max(start, end)]}
}

func (x index) only(keep func(*record) bool) index {
	return index{x.timeOf, slices.DeleteFunc(slices.Clone(x.records), func(r *record) bool { return !keep(r) })}
}

// page returns one page of an index; the first has number 1. It goes through the
// groups of records with equal times, so that it can shuffle a group that lies
// partly on another page.
func (s *Shop) page(x index, number, size int, newestFirst bool) []*record {
	count := len(x.records)
	start, end := min((number-1)*size, count), min(number*size, count)
	if newestFirst {
		start, end = count-end, count-start
	}
	page := make([]*record, 0, end-start)
	for at := start; at < end; {
		instant := x.timeOf(x.records[at])
		ties := x.between(instant, instant).records
		skipped := at - x.position(ties[0])
		taken := min(len(ties)-skipped, end-at)
		if s.options.ShuffleTies {
			ties = slices.Clone(ties)
			s.random.Shuffle(len(ties), func(i, j int) { ties[i], ties[j] = ties[j], ties[i] })
		}
		page = append(page, ties[skipped:skipped+taken]...)
		at += taken
	}
	if newestFirst {
		slices.Reverse(page)
	}
	return page
}
