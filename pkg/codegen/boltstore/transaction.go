package boltstore

import (
	"go.etcd.io/bbolt"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// transaction is what the writes of one batch see. Many of them change the same
// counter, so it is decoded and encoded once for them all.
type transaction struct {
	records, counters *bbolt.Bucket
	changed           map[driver.Key]driver.Counter
}

func newTransaction(tx *bbolt.Tx) *transaction {
	return &transaction{tx.Bucket(recordsBucket), tx.Bucket(countersBucket), map[driver.Key]driver.Counter{}}
}

// counter returns entries that other writes may hold too. They may be appended
// to, but not overwritten.
func (t *transaction) counter(key driver.Key) (counter driver.Counter, found bool, err error) {
	if counter, found = t.changed[key]; found {
		return counter, true, nil
	}
	stored := t.counters.Get(encodeKey(key))
	if stored == nil {
		return driver.Counter{}, false, nil
	}
	counter, err = decodeCounter(stored)
	return counter, true, err
}

// flush writes the changed counters.
func (t *transaction) flush() error {
	for key, counter := range t.changed {
		if err := t.counters.Put(encodeKey(key), encodeCounter(counter)); err != nil {
			return err
		}
	}
	return nil
}
