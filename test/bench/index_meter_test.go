package main

import (
	"testing"

	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
)

func TestIndexMeter(t *testing.T) {
	m := newIndexMeter()
	put := func(attributes string) string { return `{"Item":{"sk":{"S":"-"},` + attributes + `}}` }
	const queued = `"queueName":{"S":"q"},"queueRank":{"S":"1"}`
	const listed = `"listingName":{"S":"l"},"listingRank":{"S":"1"}`
	for _, step := range []struct {
		what, operation, request string
		status, units            int
	}{
		{"joining both", "PutItem", put(queued + "," + listed), 200, 2},
		{"a change that is not projected", "PutItem", put(queued + "," + listed + `,"v":{"S":"x"}`), 200, 0},
		{"a refused write", "PutItem", put(listed), 400, 0},
		{"a move in one", "PutItem", put(`"queueName":{"S":"q"},"queueRank":{"S":"2"},` + listed), 200, 2},
		{"leaving one", "PutItem", put(listed), 200, 1},
		{"a new label", "PutItem", put(listed + `,"label":{"S":"x"}`), 200, 1},
		{"a deletion", "DeleteItem", `{"Key":{"sk":{"S":"-"}}}`, 200, 1},
	} {
		before := m.writeUnits()
		m.observe(dynamoproxy.Call{
			Operation: step.operation, Partition: "p", Request: []byte(step.request), Status: step.status,
		})
		if got := m.writeUnits() - before; got != step.units {
			t.Errorf("%s cost %d units, want %d", step.what, got, step.units)
		}
	}
}
