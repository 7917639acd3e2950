package boltstore

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// The first byte of an item's value gives its kind.
const (
	recordKind  = 'r'
	counterKind = 'c'
)

// errMalformed is for an item that passed its checksum, and yet cannot be decoded.
var errMalformed = fmt.Errorf("an item of the embedded store is %w", ErrDamaged)

// isItem reports whether a key and a value can be decoded.
func isItem(key, value []byte) bool {
	if storerules.CheckKey(decodeKey(key)) != nil || len(value) == 0 {
		return false
	}
	if value[0] == counterKind {
		_, err := decodeCounter(value)
		return err == nil
	}
	_, text, err := decodeRecord(value)
	return err == nil && len(text) > 0 && utf8.Valid(text)
}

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

// encodeRecord writes the kind, the revision as a varint, then the value.
func encodeRecord(record driver.Record) []byte {
	encoded := append(make([]byte, 0, 1+binary.MaxVarintLen64+len(record.Value)), recordKind)
	return append(binary.AppendVarint(encoded, record.Revision), record.Value...)
}

// decodeRecord returns a value that is part of encoded.
func decodeRecord(encoded []byte) (revision int64, value []byte, err error) {
	if len(encoded) == 0 || encoded[0] != recordKind {
		return 0, nil, errMalformed
	}
	return cutVarint(encoded[1:])
}

// counterSize is about the length of an encoded counter.
func counterSize(counter driver.Counter) int {
	size := 1 + 4*binary.MaxVarintLen64
	for _, entry := range counter.Recent {
		size += 1 + len(entry)
	}
	return size
}

// encodeCounter writes the kind; N, Floor and the number of entries as varints;
// each entry after its length; and Start unless it is 0.
func encodeCounter(counter driver.Counter) []byte {
	encoded := append(make([]byte, 0, counterSize(counter)), counterKind)
	encoded = binary.AppendVarint(encoded, counter.N)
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
	if len(encoded) == 0 || encoded[0] != counterKind {
		return driver.Counter{}, errMalformed
	}
	rest := bytes.Clone(encoded[1:])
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
		return driver.Counter{}, errMalformed
	}
	return counter, nil
}

func cutVarint(encoded []byte) (value int64, rest []byte, err error) {
	value, size := binary.Varint(encoded)
	if size <= 0 {
		return 0, nil, errMalformed
	}
	return value, encoded[size:], nil
}

// cutLength reads a varint that cannot exceed the number of bytes after it.
func cutLength(encoded []byte) (length int, rest []byte, err error) {
	value, rest, err := cutVarint(encoded)
	if err != nil || value < 0 || value > int64(len(rest)) {
		return 0, nil, errMalformed
	}
	return int(value), rest, nil
}
