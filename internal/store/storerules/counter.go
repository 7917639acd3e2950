// Package storerules holds the parts of the [driver.Store] contract that do
// not depend on where data is kept: the limits on arguments, and the
// conditions on counters.
package storerules

import (
	"bytes"
	"slices"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Add applies the addition to the counter, which then holds addition.Entry
// itself, or leaves the counter alone and returns [driver.ErrConditionFailed].
func Add(counter *driver.Counter, addition driver.Addition) error {
	isEntry := func(entry []byte) bool { return bytes.Equal(entry, addition.Entry) }
	if counter.Floor > addition.MaxFloor ||
		counter.N > addition.MaxN ||
		len(counter.Recent) >= addition.Capacity ||
		slices.ContainsFunc(counter.Recent, isEntry) {
		return driver.ErrConditionFailed
	}
	counter.N += addition.Count
	counter.Recent = append(counter.Recent, addition.Entry)
	return nil
}

// Trim applies the trimming to the counter, or leaves the counter alone and
// returns [driver.ErrConditionFailed].
func Trim(counter *driver.Counter, trimming driver.Trimming) error {
	if counter.Floor != trimming.OldFloor {
		return driver.ErrConditionFailed
	}
	counter.Floor = trimming.NewFloor
	// DynamoDB ignores the removal of list elements that are not there.
	counter.Recent = counter.Recent[min(trimming.Entries, len(counter.Recent)):]
	return nil
}
