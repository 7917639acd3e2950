package shoptest

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

type record struct {
	Order
	// shipments are indexes of Shop.shipments.
	shipments []int
	// meta is WooCommerce's.
	meta []wooMeta
}

// book keeps records sorted by both times, so that a page costs only its length.
type book struct {
	byID              map[string]*record
	created, modified index
	typeCounts        map[string]int
}

type index struct {
	timeOf  func(*record) time.Time
	records []*record
}

func newBook() *book {
	return &book{
		byID: map[string]*record{}, typeCounts: map[string]int{},
		created:  index{timeOf: func(r *record) time.Time { return r.Created }},
		modified: index{timeOf: func(r *record) time.Time { return r.Modified }},
	}
}

func (b *book) add(r *record) {
	b.byID[r.ID] = r
	b.typeCounts[r.Type]++
	for _, x := range []*index{&b.created, &b.modified} {
		x.records = slices.Insert(x.records, x.position(r), r)
	}
}

func (b *book) remove(r *record) {
	delete(b.byID, r.ID)
	b.typeCounts[r.Type]--
	for _, x := range []*index{&b.created, &b.modified} {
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

// between includes both ends.
func (x index) between(first, last time.Time) index {
	start := sort.Search(len(x.records), func(i int) bool { return !x.timeOf(x.records[i]).Before(first) })
	end := sort.Search(len(x.records), func(i int) bool { return x.timeOf(x.records[i]).After(last) })
	return index{x.timeOf, x.records[start:max(start, end)]}
}

func (x index) only(keep func(*record) bool) index {
	return index{x.timeOf, slices.DeleteFunc(slices.Clone(x.records), func(r *record) bool { return !keep(r) })}
}

// page counts from 1.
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
		page, at = append(page, ties[skipped:skipped+taken]...), at+taken
	}
	if newestFirst {
		slices.Reverse(page)
	}
	return page
}
