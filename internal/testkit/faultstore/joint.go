package faultstore

import (
	"context"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Joint returns the Store as a [driver.JointStore], if its Inner is one.
func (s Store) Joint() driver.Store {
	if inner, ok := s.Inner.(driver.JointStore); ok {
		return jointStore{s, inner}
	}
	return s
}

type jointStore struct {
	Store
	inner driver.JointStore
}

func (s jointStore) PutAndAdd(
	ctx context.Context, record driver.Record, key driver.Key, addition driver.Addition,
) (driver.Counter, error) {
	return s.intercept(ctx, "PutAndAdd", key, func(ctx context.Context) (driver.Counter, error) {
		return s.inner.PutAndAdd(ctx, record, key, addition)
	})
}

func (s jointStore) PutAndTrim(
	ctx context.Context, record driver.Record, key driver.Key, trimming driver.Trimming,
) error {
	return s.write(ctx, "PutAndTrim", key, func(ctx context.Context) error {
		return s.inner.PutAndTrim(ctx, record, key, trimming)
	})
}
