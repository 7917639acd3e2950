package allocator

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/codegen/codegen/internal/format/numeral"
)

// Kind says what became of an entry's numbers. Its values are stored.
type Kind byte

// The kinds of entry.
const (
	// Missing stands for numbers whose entries the ledger lacks. It is never stored.
	Missing Kind = iota
	// Issued numbers can be printed from the entry's time and rule version alone.
	Issued
	// IssuedToRequest numbers have a request record with the details.
	IssuedToRequest
	// Leased numbers went to a process as a block.
	Leased
	// LeasedToRequest numbers went straight to one request, under a leased rule.
	LeasedToRequest
	// Skipped and Imported numbers have a request record that says who and why.
	Skipped
	Imported
)

// HasRequest reports whether entries of this kind point to a request record.
func (k Kind) HasRequest() bool { return k == IssuedToRequest || k >= LeasedToRequest }

const (
	timeBytes  = 6
	kindShift  = 5
	nonceBytes = 9
	// maxEntryBytes holds for counts below 2^21 and versions below 2^14.
	maxEntryBytes = timeBytes + nonceBytes + 3 + 2
)

// Entry records one allocation. Its bytes are also its identity, which is how a
// repeated write is recognised. docs/internals/storage.md gives the encoding.
type Entry struct {
	Kind  Kind
	Count int64
	// Version is that of the rule.
	Version int64
	// Request is set if the kind has a request record. Otherwise At and nonce are.
	Request Address
	At      time.Time
	nonce   []byte
}

// newNonce holds 64 random bits. All bytes but the last are ASCII, because
// dynalite compares entries as text, and takes all invalid UTF-8 for the same.
func (a *Allocator) newNonce() []byte {
	nonce := a.store.RandomBytes(nonceBytes)
	for i := range nonce[:nonceBytes-1] {
		nonce[i] &= 0x7f
	}
	return nonce
}

// Encode returns the entry as a counter holds it.
func (e *Entry) Encode() []byte {
	encoded := make([]byte, 0, maxEntryBytes)
	if e.Kind.HasRequest() {
		encoded = append(append(encoded, 0), e.Request[:]...)
	} else {
		millis := binary.BigEndian.AppendUint64(nil, uint64(e.At.UnixMilli()))
		encoded = append(append(encoded, millis[8-timeBytes:]...), e.nonce...)
	}
	// Times before the year 3000 leave these bits free.
	encoded[0] |= byte(e.Kind) << kindShift
	encoded = binary.AppendUvarint(encoded, uint64(e.Count))
	return binary.AppendUvarint(encoded, uint64(e.Version))
}

var errBadEntry = errors.New("a stored ledger entry is damaged")

// decodeEntry reads the entry at the start of data, and returns its length.
func decodeEntry(data []byte) (e Entry, length int, err error) {
	if len(data) < timeBytes+nonceBytes { // Every kind's head has this length.
		return e, 0, errBadEntry
	}
	e.Kind = Kind(data[0] >> kindShift)
	switch e.Kind {
	case IssuedToRequest, LeasedToRequest, Skipped, Imported:
		length = 1 + copy(e.Request[:], data[1:])
	case Issued, Leased:
		var millis [8]byte
		copy(millis[8-timeBytes:], data)
		millis[8-timeBytes] &= 1<<kindShift - 1
		e.At = time.UnixMilli(int64(binary.BigEndian.Uint64(millis[:])))
		length = timeBytes + nonceBytes
		e.nonce = data[timeBytes:length]
	default:
		return e, 0, errBadEntry
	}

	count, countBytes := binary.Uvarint(data[length:])
	if countBytes <= 0 || count == 0 || count > numeral.Max+1 {
		return e, 0, errBadEntry
	}
	version, versionBytes := binary.Uvarint(data[length+countBytes:])
	if versionBytes <= 0 || version > numeral.Max+1 {
		return e, 0, errBadEntry
	}
	e.Count, e.Version = int64(count), int64(version)
	return e, length + countBytes + versionBytes, nil
}
