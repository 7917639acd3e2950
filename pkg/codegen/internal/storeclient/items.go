package storeclient

import (
	"bytes"
	"context"
	"errors"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Get returns a record's value, or nil if the record is absent.
func (c *Client) Get(ctx context.Context, key driver.Key) ([]byte, error) {
	value, err := c.fetch(ctx, func() ([]byte, error) { return c.Driver.Get(ctx, key) })
	return value, Ignoring(driver.ErrNoItem, err)
}

// Put stores a record, unless one with the same or a higher revision is there.
func (c *Client) Put(ctx context.Context, record driver.Record) error {
	return Ignoring(driver.ErrConditionFailed, c.Retry(ctx, func() error { return c.Driver.Put(ctx, record) }))
}

// Delete removes a record, unless it is absent or holds another value.
func (c *Client) Delete(ctx context.Context, key driver.Key, value []byte) error {
	return Ignoring(driver.ErrConditionFailed, c.Retry(ctx, func() error { return c.Driver.Delete(ctx, key, value) }))
}

// Insertion is the outcome of [Client.Insert].
type Insertion struct {
	// Existing is the value that was there first, or nil if the insert took place.
	Existing []byte
	// InFlight is set when a copy of the write may still arrive.
	InFlight bool
}

// Insert stores a value if its key is free. The value must be one that no other
// caller writes: that is how Insert tells its own earlier attempt, whose reply
// was lost, from another caller's write.
func (c *Client) Insert(ctx context.Context, key driver.Key, value []byte) (Insertion, error) {
	var result Insertion
	for {
		err := c.Retry(ctx, func() error {
			err := c.Driver.Put(ctx, driver.Record{Key: key, Value: value})
			result.InFlight = result.InFlight || errors.Is(err, driver.ErrTransient)
			return err
		})
		if !errors.Is(err, driver.ErrConditionFailed) {
			return result, err
		}
		stored, err := c.Get(ctx, key)
		if err != nil || bytes.Equal(stored, value) {
			return result, err
		}
		if stored != nil {
			result.Existing = stored
			return result, nil
		}
		// The record that refused the put has been deleted since.
	}
}

// Counter returns a counter, or [driver.ErrNoItem].
func (c *Client) Counter(ctx context.Context, key driver.Key) (driver.Counter, error) {
	return c.fetch(ctx, func() (driver.Counter, error) { return c.Driver.Counter(ctx, key) })
}
