package main

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"strings"
	"sync"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/dynamostore"
)

const writeUnitBytes = 1024

func writeUnitsOf(bytes int) int { return (bytes + writeUnitBytes - 1) / writeUnitBytes }

// writeMeter works out what DynamoDB would bill for the writes that a proxy sees.
type writeMeter struct {
	mu sync.Mutex
	// sizes holds the size that each item had when it was last seen.
	sizes   map[driver.Key]int
	reading meterReading
}

type meterReading struct {
	writeUnits     int
	largestCounter int
	err            error
}

func newWriteMeter() *writeMeter { return &writeMeter{sizes: map[driver.Key]int{}} }

func (m *writeMeter) read() meterReading {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reading
}

// observe bills a write, refused or not, for the larger of the item before and
// after it. A trim does not return its item, so the write after it is billed for
// the untrimmed size, which errs on the high side.
func (m *writeMeter) observe(call dynamoproxy.Call) {
	if !call.IsWrite() || call.Fault == dynamoproxy.Throttle {
		return
	}
	var request struct{ Key, Item item }
	var reply struct{ Attributes item }
	err := cmp.Or(json.Unmarshal(call.Request, &request), json.Unmarshal(call.Reply, &reply))
	sortKey := cmp.Or(request.Key[dynamostore.SortKey].S, request.Item[dynamostore.SortKey].S)
	key := driver.Key{Partition: call.Partition, Sort: sortKey}

	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil {
		m.reading.err = fmt.Errorf("cannot size the item of a %s: %w", call.Operation, err)
		return
	}
	before := m.sizes[key]
	after := cmp.Or(reply.Attributes.size(), request.Item.size(), before)
	m.sizes[key] = after
	m.reading.writeUnits += writeUnitsOf(max(before, after, 1))
	if strings.HasPrefix(key.Partition, keyspace.Counters) {
		m.reading.largestCounter = max(m.reading.largestCounter, after)
	}
}
