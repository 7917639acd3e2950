package boltstore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

var errDamaged = errors.New("the embedded store holds a damaged item")

// encodeKey joins the parts with NUL. Neither part holds one, so a partition's
// keys are adjacent and in the order of their sort keys.
func encodeKey(key driver.Key) []byte {
	encoded := make([]byte, 0, len(key.Partition)+1+len(key.Sort))
	encoded = append(encoded, key.Partition...)
	encoded = append(encoded, 0)
	return append(encoded, key.Sort...)
}

func decodeKey(encoded []byte) driver.Key {
	partition, sort, _ := strings.Cut(string(encoded), "\x00")
	return driver.Key{Partition: partition, Sort: sort}
}

// encodeRecord writes the revision as a varint, then the value.
func encodeRecord(record driver.Record) []byte {
	encoded := make([]byte, 0, binary.MaxVarintLen64+len(record.Value))
	return append(binary.AppendVarint(encoded, record.Revision), record.Value...)
}

// decodeRecord returns a value that is part of encoded.
func decodeRecord(encoded []byte) (revision int64, value []byte, err error) {
	return cutVarint(encoded)
}

// encodeCounter writes N, Floor and the number of entries as varints, then each
// entry after its length, then Start unless it is 0.
func encodeCounter(counter driver.Counter) []byte {
	size := 4 * binary.MaxVarintLen64
	for _, entry := range counter.Recent {
		size += 1 + len(entry)
	}
	encoded := binary.AppendVarint(make([]byte, 0, size), counter.N)
	encoded = binary.AppendVarint(encoded, counter.Floor)
	encoded = binary.AppendVarint(encoded, int64(len(counter.Recent)))
	for _, entry := range counter.Recent {
		encoded = append(binary.AppendVarint(encoded, int64(len(entry))), entry...)
	}
	if counter.Start != 0 {
		encoded = binary.AppendVarint(encoded, counter.Start)
	}
	return encoded
}

// decodeCounter returns a counter that shares no memory with encoded.
func decodeCounter(encoded []byte) (counter driver.Counter, err error) {
	rest := bytes.Clone(encoded)
	if counter.N, rest, err = cutVarint(rest); err != nil {
		return driver.Counter{}, err
	}
	if counter.Floor, rest, err = cutVarint(rest); err != nil {
		return driver.Counter{}, err
	}
	entries, rest, err := cutLength(rest)
	if err != nil {
		return driver.Counter{}, err
	}
	counter.Recent = make([][]byte, entries, entries+1) // Add appends one.
	for i := range counter.Recent {
		var length int
		if length, rest, err = cutLength(rest); err != nil {
			return driver.Counter{}, err
		}
		counter.Recent[i], rest = rest[:length:length], rest[length:]
	}
	if len(rest) > 0 {
		counter.Start, rest, err = cutVarint(rest)
	}
	if err != nil || len(rest) > 0 {
		return driver.Counter{}, errDamaged
	}
	return counter, nil
}

func cutVarint(encoded []byte) (value int64, rest []byte, err error) {
	value, size := binary.Varint(encoded)
	if size <= 0 {
		return 0, nil, errDamaged
	}
	return value, encoded[size:], nil
}

// cutLength reads a varint that cannot exceed the number of bytes after it.
func cutLength(encoded []byte) (length int, rest []byte, err error) {
	value, rest, err := cutVarint(encoded)
	if err != nil || value < 0 || value > int64(len(rest)) {
		return 0, nil, errDamaged
	}
	return int(value), rest, nil
}
