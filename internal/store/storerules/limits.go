package storerules

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// The limits that [driver.Store] states.
const (
	MaxKeyBytes    = 1024
	MaxValueBytes  = 350 << 10
	MaxTrimEntries = 64
	// PageBytes is the size at which a query stops.
	PageBytes = 1 << 20
)

// CheckKey returns a permanent error unless both parts of the key are valid.
func CheckKey(key driver.Key) error {
	if err := checkKeyPart("partition key", key.Partition); err != nil {
		return err
	}
	return checkKeyPart("sort key", key.Sort)
}

func checkKeyPart(name, part string) error {
	if part == "" || len(part) > MaxKeyBytes {
		return fmt.Errorf("%s has %d bytes: it must have 1 to %d", name, len(part), MaxKeyBytes)
	}
	if !utf8.ValidString(part) || strings.ContainsRune(part, 0) {
		return fmt.Errorf("%s %q must be UTF-8 text with no NUL", name, part)
	}
	return nil
}

// CheckRecord returns a permanent error unless the key and value are valid.
func CheckRecord(key driver.Key, value []byte) error {
	if len(value) == 0 || len(value) > MaxValueBytes {
		return fmt.Errorf("record value has %d bytes: it must have 1 to %d", len(value), MaxValueBytes)
	}
	if !utf8.Valid(value) {
		return errors.New("record value must be UTF-8 text")
	}
	return CheckKey(key)
}

// CheckQuery returns a permanent error unless the query is valid.
func CheckQuery(query driver.Query) error {
	if query.Limit < 0 {
		return fmt.Errorf("query limit is %d: it must be 0 or more", query.Limit)
	}
	if query.After == "" {
		return checkKeyPart("partition key", query.Partition)
	}
	return CheckKey(driver.Key{Partition: query.Partition, Sort: query.After})
}

// CheckScan returns a permanent error unless the key is zero or valid.
func CheckScan(after driver.Key) error {
	if after == (driver.Key{}) {
		return nil
	}
	return CheckKey(after)
}

// CheckTrimming returns a permanent error unless the key and trimming are valid.
func CheckTrimming(key driver.Key, trimming driver.Trimming) error {
	if trimming.Entries < 1 || trimming.Entries > MaxTrimEntries {
		return fmt.Errorf("trimming drops %d entries: it must drop 1 to %d", trimming.Entries, MaxTrimEntries)
	}
	return CheckKey(key)
}

// CheckFormat returns a permanent error unless the data is in this release's format.
func CheckFormat(version int64) error {
	if version > driver.FormatVersion {
		return fmt.Errorf("the data has format version %d, and this release reads up to %d: upgrade codegen",
			version, driver.FormatVersion)
	} else if version < driver.FormatVersion {
		return fmt.Errorf("the data has format version %d, which no release has used and this one would misread: "+
			"start with a new store", version)
	}
	return nil
}
