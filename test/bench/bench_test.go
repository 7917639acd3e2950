package main

import (
	"encoding/json/v2"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
)

func TestReportFailsOnlyOnAMiss(t *testing.T) {
	for _, c := range []struct {
		row
		missed bool
	}{
		{row{ours: 5}, false},
		{row{ours: 1.15, target: atMost(1.15)}, false},
		{row{ours: 1.151, target: atMost(1.15)}, true},
		{row{ours: 1024, target: below(1024)}, true},
		{row{ours: 94.9, target: atLeast(95)}, true},
		{row{ours: math.NaN(), target: atMost(1)}, true},
		{row{ours: 40, baseline: 100, target: atMost(0.5)}, false},
		{row{ours: 40, baseline: 100, target: atLeast(2)}, true},
	} {
		var table strings.Builder
		err := report(&table, []row{c.row})
		if (err != nil) != c.missed || strings.Contains(table.String(), "MISS") != c.missed {
			t.Errorf("got error %v, want missed to be %v, for\n%s", err, c.missed, &table)
		}
	}
}

func TestOnly(t *testing.T) {
	if selected, err := selectGroups("churn,calls"); err != nil || len(selected) != 2 || selected[0].name != "churn" {
		t.Errorf("got %v, %v; want the two groups", selected, err)
	}
	if _, err := selectGroups("chrun"); err == nil {
		t.Error("a misspelt group would pass with an empty table")
	}
}

func TestItemSize(t *testing.T) {
	for encoded, want := range map[string]int{
		`{"pk":{"S":"订单"}}`:                       2 + 6,
		`{"n":{"N":"12345"}}`:                     1 + 3 + 1,
		`{"n":{"N":"1200"}}`:                      1 + 1 + 1,
		`{"l":{"L":[]}}`:                          1 + 3,
		`{"l":{"L":[{"B":"AAEC"},{"B":"AA=="}]}}`: 1 + 3 + (1 + 3) + (1 + 1),
	} {
		var decoded item
		if err := json.Unmarshal([]byte(encoded), &decoded); err != nil || decoded.size() != want {
			t.Errorf("%s has the size %d (%v), want %d", encoded, decoded.size(), err, want)
		}
	}
	if err := json.Unmarshal([]byte(`{"m":{"M":{}}}`), new(item)); err == nil {
		t.Error("a type with no size rule was accepted")
	}
}

func TestMeterBillsTheLargerSize(t *testing.T) {
	m := newWriteMeter()
	update := func(reply string) {
		m.observe(dynamoproxy.Call{
			Operation: "UpdateItem",
			Partition: "C#",
			Request:   []byte(`{"Key":{"sk":{"S":"a"}}}`),
			Reply:     []byte(reply),
		})
	}
	sized := func(bytes int) string {
		return fmt.Sprintf(`{"Attributes":{"v":{"S":%q}}}`, strings.Repeat("x", bytes-1))
	}
	update(sized(1024))
	update(sized(1025))
	update(`{}`)
	if got, want := m.read(), (meterReading{writeUnits: 1 + 2 + 2, largestCounter: 1025}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
