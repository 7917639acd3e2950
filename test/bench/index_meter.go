package main

import (
	"cmp"
	"encoding/json/v2"
	"net/http"
	"sync"

	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/rowstore/dynamorows"
)

// indexMeter works out what DynamoDB would bill for keeping up the indexes of
// the workflows' table: a write for each entry that is added, removed or changed,
// and so two for one that moves.
type indexMeter struct {
	mu      sync.Mutex
	entries map[indexed]item
	units   int
}

type indexed struct {
	index rowstore.Index
	key   rowstore.Key
}

func newIndexMeter() *indexMeter { return &indexMeter{entries: map[indexed]item{}} }

func (m *indexMeter) writeUnits() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.units
}

// observe ignores a request that it cannot read, since [writeMeter] reports those.
func (m *indexMeter) observe(call dynamoproxy.Call) {
	var request struct{ Key, Item item }
	if !call.IsWrite() || call.Status != http.StatusOK || json.Unmarshal(call.Request, &request) != nil {
		return
	}
	sortKey := cmp.Or(request.Key[dynamorows.SortKey].S, request.Item[dynamorows.SortKey].S)
	key := rowstore.Key{Partition: call.Partition, Sort: sortKey}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, index := range rowstore.Indexes {
		name, rank := dynamorows.IndexKeys(index)
		before, after := m.entries[indexed{index, key}], item{}
		if request.Item[name].S != "" {
			after = request.Item.only(
				dynamorows.PartitionKey, dynamorows.SortKey, dynamorows.LabelAttribute, name, rank)
		}
		m.entries[indexed{index, key}] = after
		if before[name].S != after[name].S || before[rank].S != after[rank].S {
			m.units += writeUnitsOf(before.size()) + writeUnitsOf(after.size())
		} else if before[dynamorows.LabelAttribute].S != after[dynamorows.LabelAttribute].S {
			m.units += writeUnitsOf(max(before.size(), after.size()))
		}
	}
}

func (i item) only(names ...string) item {
	projected := item{}
	for _, name := range names {
		if value, present := i[name]; present {
			projected[name] = value
		}
	}
	return projected
}
