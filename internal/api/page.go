package api

import (
	"math"

	"github.com/codegen/codegen/internal/api/wire"
)

type paging struct{ number, size int64 }

func (q query) paging() (p paging, err error) {
	p = paging{number: 1, size: wire.DefaultPageSize}
	if q.has("pageNo") {
		if p.number, err = q.integer("pageNo", 1, math.MaxInt32); err != nil {
			return p, err
		}
	}
	if q.has("pageSize") {
		p.size, err = q.integer("pageSize", 1, wire.MaxPageSize)
	}
	return p, err
}
