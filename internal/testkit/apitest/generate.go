package apitest

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/codegen/codegen/pkg/codegen"
)

type batchData struct {
	Codes     []string `json:"codes"`
	Sequences []int64  `json:"sequences"`
	ResetKey  string   `json:"resetKey"`
	Replayed  bool     `json:"replayed"`
}

func testCodesCountUp(t *testing.T, target Target) {
	strict := target.NewRule(t, 4, Strict)
	target.Do(t, Generate, strict.Request()).WantText(t, strict.Code+"0001")
	reply := target.Do(t, Generate, strict.Request())
	reply.WantText(t, strict.Code+"0002")
	reply.WantHeader(t, "Cache-Control", "no-store")

	leased := target.NewRule(t, 4)
	target.Do(t, Generate, leased.Request()).WantText(t, leased.Code+"0001")
}

func testDateAndSeparator(t *testing.T, target Target) {
	code := uniqueCode()
	segments := `[{"type":"PREFIX","value":"` + code + `"},{"type":"DATE","format":"yyyyMMdd"},` +
		`{"type":"SEQUENCE","resetBy":"DAY","paddingLen":4}]`
	rule := target.create(t, code, ruleBody(code, segments, Strict, `"separator":"-"`, `"timeZone":"Asia/Shanghai"`))

	target.Do(t, Generate, rule.Request(`"bizDate":"2026-07-14"`)).WantText(t, code+"-20260714-0001")
	target.Do(t, Generate, rule.Request(`"bizDate":"2026-07-14T15:59:59Z"`)).WantText(t, code+"-20260714-0002")
	target.Do(t, Generate, rule.Request(`"bizDate":"2026-07-14T16:00:00Z"`)).WantText(t, code+"-20260715-0001")
}

func testBodyAsClientsSendIt(t *testing.T, target Target) {
	rule := target.NewRule(t, 4, Strict)
	target.Do(t, Generate, rule.Request(), "Content-Type: application/json").WantText(t, rule.Code+"0001")
	target.Do(t, Generate, "\uFEFF"+rule.Request()+"\r\n", "Content-Type: text/plain").WantText(t, rule.Code+"0002")
	nulls := rule.Request(`"bizParams":null`, `"bizDate":null`, `"idempotencyKey":null`)
	target.Do(t, Generate, nulls).WantText(t, rule.Code+"0003")
}

func testTextStaysText(t *testing.T, target Target) {
	code := uniqueCode()
	prefix := `<b>单"\&+%` + code
	rule := target.create(t, code, ruleBody(code, serial(prefix, 4), Strict))

	reply := target.Do(t, Generate, rule.Request())
	reply.WantText(t, prefix+"0001")
	reply.WantHeader(t, "X-Content-Type-Options", "nosniff")
}

func testBatch(t *testing.T, target Target) {
	rule := target.NewRule(t, 5, Strict)
	request := rule.Request(`"count":3`, `"idempotencyKey":"k"`)
	want := []string{rule.Code + "00001", rule.Code + "00002", rule.Code + "00003"}
	for _, replayed := range []bool{false, true} {
		got := target.Do(t, Batch, request).Data[batchData](t)
		if !slices.Equal(got.Codes, want) || !slices.Equal(got.Sequences, []int64{1, 2, 3}) ||
			got.ResetKey != "GLOBAL" || got.Replayed != replayed {
			t.Errorf("got %+v, want %v with replayed %v", got, want, replayed)
		}
	}

	largest := target.Do(t, Batch, rule.Request(`"count":10000`)).Data[batchData](t).Codes
	if len(largest) != 10000 || largest[9999] != rule.Code+"10003" {
		t.Errorf("got %d codes, want 10000 that end at 10003", len(largest))
	}
}

func testIdempotencyKey(t *testing.T, target Target) {
	for _, strategy := range []string{"lock", "segment"} {
		rule := target.NewRule(t, 4, `"seqStrategy":"`+strategy+`"`)
		keyed := rule.Request(`"idempotencyKey":"order 1"`)
		first := rule.Code + "0001"

		target.Do(t, Generate, rule.Request(), "Idempotency-Key: order 1").WantText(t, first)
		target.Do(t, Generate, keyed).WantText(t, first)
		target.Do(t, Generate, keyed, "Idempotency-Key: order 1").WantText(t, first)
		target.Do(t, Generate, keyed, "Idempotency-Key: order 2").
			WantError(t, 400, codegen.ErrBadRequest, "Idempotency-Key", "idempotencyKey")
		target.Do(t, Batch, rule.Request(`"count":2`), "Idempotency-Key: order 1").
			WantError(t, 422, codegen.ErrKeyReused)
		other := target.Do(t, Generate, rule.Request(), "Idempotency-Key: order 2")
		if other.Status != 200 || other.Body == first {
			t.Errorf("%s: another key got %d %s", strategy, other.Status, other.Body)
		}
	}
}

func testConcurrentStrictCalls(t *testing.T, target Target) {
	rule := target.NewRule(t, 4, Strict)
	got, want := make([]string, 50), make([]string, 50)
	var callers sync.WaitGroup
	for i := range got {
		want[i] = fmt.Sprintf("%s%04d", rule.Code, i+1)
		callers.Go(func() {
			reply, err := target.Send(t.Context(), Generate, rule.Request())
			if err != nil {
				t.Error(err)
			}
			got[i] = reply.Body
		})
	}
	callers.Wait()
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want exactly 1 to 50", got)
	}
}

func testRangeAndLength(t *testing.T, target Target) {
	code := uniqueCode()
	segments := `[{"type":"PREFIX","value":"` + code + `"},` +
		`{"type":"SEQUENCE","resetBy":"GLOBAL","startAt":9999,"paddingLen":4,"maxValue":99999}]`
	short := target.create(t, code, ruleBody(code, segments, Strict, fmt.Sprintf(`"totalLength":%d`, len(code)+4)))
	target.Do(t, Generate, short.Request()).WantText(t, code+"9999")
	target.Do(t, Generate, short.Request()).WantError(t, 422, codegen.ErrCodeTooLong, "totalLength")

	small := target.NewRule(t, 1, Strict)
	target.Do(t, Batch, small.Request(`"count":9`)).Data[batchData](t)
	target.Do(t, Generate, small.Request()).WantError(t, 409, codegen.ErrExhausted)
}
