package allocator

import (
	"bytes"
	"encoding/hex"
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/format/numeral"
)

var (
	sampleTime    = time.UnixMilli(0x01_9f_63_80_41_00)
	sampleNonce   = []byte("12345678\xff")
	sampleAddress = Address([]byte("abcdefghijklmn"))
)

// storedEntries holds one entry of each kind, under its bytes in hexadecimal: the
// kind with the time and nonce or with the address, then the count and the version.
var storedEntries = map[string]Entry{
	"219f63804100" + "3132333435363738ff" + "01" + "01": {
		Kind: Issued, Count: 1, Version: 1, At: sampleTime, nonce: sampleNonce,
	},
	"40" + "6162636465666768696a6b6c6d6e" + "8001" + "02": {
		Kind: IssuedToRequest, Count: 128, Version: 2, Request: sampleAddress,
	},
	"619f63804100" + "3132333435363738ff" + "c0843d" + "ff7f": {
		Kind: Leased, Count: 1_000_000, Version: 1<<14 - 1, At: sampleTime, nonce: sampleNonce,
	},
	"80" + "6162636465666768696a6b6c6d6e" + "7f" + "03": {
		Kind: LeasedToRequest, Count: 127, Version: 3, Request: sampleAddress,
	},
	// A recovery's margin belongs to no version.
	"a0" + "6162636465666768696a6b6c6d6e" + "05" + "00": {
		Kind: Skipped, Count: 5, Request: sampleAddress,
	},
	"c0" + "6162636465666768696a6b6c6d6e" + "808090bbbad6adf00d" + "01": {
		Kind: Imported, Count: numeral.Max + 1, Version: 1, Request: sampleAddress,
	},
}

func TestEntriesKeepTheirStoredBytes(t *testing.T) {
	for want, entry := range storedEntries {
		encoded := entry.Encode()
		if got := hex.EncodeToString(encoded); got != want {
			t.Errorf("%+v is encoded as %s, want %s", entry, got, want)
		}
		// In a ledger page, the next entry follows with nothing between.
		decoded, length, err := decodeEntry(bytes.Repeat(encoded, 2))
		if err != nil || length != len(encoded) || !reflect.DeepEqual(decoded, entry) {
			t.Errorf("%s is decoded as %+v of length %d, %v; want %+v", want, decoded, length, err, entry)
		}
	}
}

func TestTheLargestLeaseFitsTheSizeThatCapacityAssumes(t *testing.T) {
	entry := Entry{Kind: Leased, Count: 1<<21 - 1, Version: 1<<14 - 1, At: sampleTime, nonce: sampleNonce}
	if got := len(entry.Encode()); got != maxEntryBytes {
		t.Errorf("got %d bytes, want %d", got, maxEntryBytes)
	}
}

func TestDamagedEntriesAreRefused(t *testing.T) {
	var damaged [][]byte
	for _, entry := range []Entry{
		{Kind: Missing, Count: 1, At: sampleTime, nonce: sampleNonce},
		{Kind: Imported + 1, Count: 1},
		{Kind: Skipped, Count: 0},
		{Kind: Skipped, Count: numeral.Max + 2},
		{Kind: Skipped, Count: 1, Version: numeral.Max + 2},
	} {
		damaged = append(damaged, entry.Encode())
	}
	for _, entry := range storedEntries {
		whole := entry.Encode()
		for length := range whole {
			damaged = append(damaged, whole[:length])
		}
	}
	for _, data := range damaged {
		if got, _, err := decodeEntry(data); !errors.Is(err, errBadEntry) {
			t.Errorf("%x is decoded as %+v, %v", data, got, err)
		}
	}
}

func FuzzDecodeEntry(f *testing.F) {
	for _, entry := range storedEntries {
		f.Add(entry.Encode())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		entry, length, err := decodeEntry(data)
		if err != nil {
			return
		}
		// A walk through a page relies on both to make progress.
		if length < 1 || length > len(data) || entry.Count < 1 {
			t.Fatalf("%x is decoded as %+v of length %d", data, entry, length)
		}
		again, _, err := decodeEntry(entry.Encode())
		if err != nil || !reflect.DeepEqual(again, entry) {
			t.Fatalf("%x is decoded as %+v, which comes back as %+v, %v", data, entry, again, err)
		}
	})
}
