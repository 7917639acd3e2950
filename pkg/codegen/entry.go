package codegen

import (
	"encoding/binary"
	"errors"
	"time"
)

// entryKind says what became of an entry's numbers. Its values are stored.
type entryKind byte

const (
	// plainEntry numbers were issued, and the entry's time and rule version are
	// enough to print them.
	plainEntry entryKind = iota + 1
	// claimedEntry numbers were issued, and a claim has the details.
	claimedEntry
	// leasedEntry numbers went to a process as a block.
	leasedEntry
	// claimedLeaseEntry numbers went straight to a claim under a leasing rule.
	claimedLeaseEntry
	// skippedEntry and importedEntry numbers have a claim that says who and why.
	skippedEntry
	importedEntry
)

func (k entryKind) hasClaim() bool { return k == claimedEntry || k >= claimedLeaseEntry }

const (
	timeBytes  = 6
	kindShift  = 5
	nonceBytes = 9
	// maxEntryBytes holds for counts below 2^21 and versions below 2^14.
	maxEntryBytes = timeBytes + nonceBytes + 3 + 2
)

// entry records one allocation. Its bytes are also its identity, which is how
// a repeated write is recognised. docs/internals/storage.md gives the encoding.
type entry struct {
	kind    entryKind
	count   int64
	version int64
	// at and nonce belong to entries with no claim.
	at    time.Time
	nonce []byte
	claim claimAddress
}

// entryNonce holds 64 random bits. All bytes but the last are ASCII, because
// dynalite compares entries as text, and takes all invalid UTF-8 for the same.
func (e *engine) entryNonce() []byte {
	nonce := e.randomBytes(nonceBytes)
	for i := range nonce[:nonceBytes-1] {
		nonce[i] &= 0x7f
	}
	return nonce
}

func (e *entry) encode() []byte {
	encoded := make([]byte, 0, maxEntryBytes)
	if e.kind.hasClaim() {
		encoded = append(append(encoded, 0), e.claim[:]...)
	} else {
		millis := binary.BigEndian.AppendUint64(nil, uint64(e.at.UnixMilli()))
		encoded = append(append(encoded, millis[8-timeBytes:]...), e.nonce...)
	}
	// Times before the year 3000 leave these bits free.
	encoded[0] |= byte(e.kind) << kindShift
	encoded = binary.AppendUvarint(encoded, uint64(e.count))
	return binary.AppendUvarint(encoded, uint64(e.version))
}

var errBadEntry = errors.New("a stored ledger entry is damaged")

// decodeEntry reads the entry at the start of data, and returns its length.
func decodeEntry(data []byte) (e entry, length int, err error) {
	if len(data) < timeBytes+nonceBytes { // the head of any kind
		return e, 0, errBadEntry
	}
	switch e.kind = entryKind(data[0] >> kindShift); e.kind {
	case claimedEntry, claimedLeaseEntry, skippedEntry, importedEntry:
		length = 1 + copy(e.claim[:], data[1:])
	case plainEntry, leasedEntry:
		var millis [8]byte
		copy(millis[8-timeBytes:], data)
		millis[8-timeBytes] &= 1<<kindShift - 1
		e.at = time.UnixMilli(int64(binary.BigEndian.Uint64(millis[:])))
		length = timeBytes + nonceBytes
		e.nonce = data[timeBytes:length]
	default:
		return e, 0, errBadEntry
	}
	for _, field := range []*int64{&e.count, &e.version} {
		value, size := binary.Uvarint(data[length:])
		if size <= 0 || value == 0 && field == &e.count || value > maxNumber+1 {
			return e, 0, errBadEntry
		}
		*field, length = int64(value), length+size
	}
	return e, length, nil
}
