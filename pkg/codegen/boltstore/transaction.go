package boltstore

import (
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/tables"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// transaction is what the writes of one commit see: the tables, under the changes
// of the writes before them.
type transaction struct {
	stored *tables.Cursor
	batch  tables.Batch
	// records holds the values that have changed. A deleted one is nil.
	records map[string][]byte
	// Many writes change the same counter, so it is decoded and encoded once for them
	// all. counters holds those that this commit changed; earlier, those that the last one did.
	counters, earlier map[driver.Key]driver.Counter
	// counterBytes is about what the changed counters will add to the batch.
	counterBytes int
}

func newTransaction(batch tables.Batch, earlier map[driver.Key]driver.Counter) *transaction {
	return &transaction{
		batch: batch, records: map[string][]byte{}, counters: map[driver.Key]driver.Counter{}, earlier: earlier,
	}
}

func (t *transaction) size() int { return t.batch.Size() + t.counterBytes }

// record returns nil for an absent record. The value is valid until the next call.
func (t *transaction) record(id []byte) ([]byte, error) {
	if encoded, changed := t.records[string(id)]; changed {
		return encoded, nil
	}
	return t.stored.Get(id)
}

// setRecord deletes the record if encoded is nil.
func (t *transaction) setRecord(id, encoded []byte) {
	t.records[string(id)] = encoded
	if encoded == nil {
		t.batch.Delete(id)
	} else {
		t.batch.Set(id, encoded)
	}
}

// counter returns entries that other writes may hold too. They may be appended
// to, but not overwritten. An absent counter is [driver.ErrNoItem].
func (t *transaction) counter(key driver.Key) (driver.Counter, error) {
	if counter, found := t.counters[key]; found {
		return counter, nil
	}
	if counter, found := t.earlier[key]; found {
		return counter, nil
	}
	return readCounter(t.stored, key)
}

func (t *transaction) setCounter(key driver.Key, counter driver.Counter) {
	if _, counted := t.counters[key]; !counted {
		t.counterBytes += len(key.Partition) + len(key.Sort) + counterSize(counter)
	}
	t.counters[key] = counter
}

// writeCounters adds the changed counters to the batch.
func (t *transaction) writeCounters() {
	for key, counter := range t.counters {
		t.batch.Set(encodeKey(key), encodeCounter(counter))
	}
}
