package storerules

import "github.com/codegen/codegen/pkg/codegen/driver"

// Page collects the result of a query or of one step of a scan.
type Page struct {
	// Limit is the query's.
	Limit    int
	Records  []driver.Record
	Counters []driver.KeyedCounter
	last     driver.Key
	bytes    int
}

// Full reports whether the page must stop before another item.
func (p *Page) Full() bool {
	return p.bytes >= PageBytes || (p.Limit > 0 && len(p.Records)+len(p.Counters) >= p.Limit)
}

// Append adds a record to the page.
func (p *Page) Append(record driver.Record) {
	p.Records = append(p.Records, record)
	p.count(record.Key, len(record.Value))
}

// AppendCounter adds a counter to the page.
func (p *Page) AppendCounter(key driver.Key, counter driver.Counter) {
	p.Counters = append(p.Counters, driver.KeyedCounter{Key: key, Counter: counter})
	size := 3 * 8 // Start, N and Floor
	for _, entry := range counter.Recent {
		size += len(entry)
	}
	p.count(key, size)
}

func (p *Page) count(key driver.Key, valueBytes int) {
	p.last = key
	p.bytes += len(key.Partition) + len(key.Sort) + valueBytes
}

// Scanned returns the page as a step of a scan that goes in order of keys.
func (p *Page) Scanned() driver.Scanned {
	scanned := driver.Scanned{Records: p.Records, Counters: p.Counters}
	if p.Full() {
		scanned.Next = p.last
	}
	return scanned
}
