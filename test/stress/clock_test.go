package stress

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

// clock stands still between steps.
type clock struct{ nanoseconds atomic.Int64 }

func (c *clock) now() time.Time    { return time.Unix(0, c.nanoseconds.Load()).UTC() }
func (c *clock) set(now time.Time) { c.nanoseconds.Store(now.UnixNano()) }

func daily(code string, strategy codegen.Strategy) codegen.Rule {
	return ruletest.Rule(code, strategy,
		ruletest.Text(code), ruletest.Date("yyyyMMdd"), ruletest.Sequence(digits, codegen.Day))
}

func TestTheClockStepsBackAndForthOverMidnight(t *testing.T) {
	t.Parallel()
	random, store := newRandom(t, 0), memstore.New()
	midnight := time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)
	var clocks [2]clock
	clocks[0].set(midnight)
	clocks[1].set(midnight)
	targets := []apitest.Target{
		serve(t, newGenerator(t, store, clocks[0].now, usualRules(daily)...)),
		serve(t, newGenerator(t, store, clocks[1].now)),
	}

	l := newLoad(t, targets).start(usualStreams...)
	distances := []time.Duration{time.Nanosecond, 50 * time.Millisecond, time.Second, 10 * time.Second, time.Hour}
	for range 40 {
		// The processes step apart, so they often disagree about the day.
		process, distance := random.IntN(len(clocks)), distances[random.IntN(len(distances))]
		if !clocks[process].now().Before(midnight) {
			distance = -distance
		}
		clocks[process].set(midnight.Add(distance))
		for _, s := range []stream{plainStream, leasedStream} {
			body := fmt.Sprintf(`{"ruleCode":%q}`, s.ruleCode)
			reply := targets[process].Do(t, apitest.Generate, body)
			if now := clocks[process].now(); !strings.HasPrefix(reply.Body, s.ruleCode+now.Format("20060102")) {
				t.Fatalf("got %s at %v", reply.Body, now)
			}
			l.record(s, body, reply)
		}
		l.await(10, http.StatusOK, usualStreams...)
	}
	l.stop()

	for _, s := range usualStreams {
		for _, day := range []string{"20261231", "20270101"} {
			received, highest := 0, 0
			for _, code := range l.codes[s] {
				if strings.HasPrefix(code, s.ruleCode+day) {
					received, highest = received+1, max(highest, numberIn(code))
				}
			}
			last := int(audit(t, targets[0], s.ruleCode, day).Last)
			if received == 0 || highest > last || s != leasedStream && received != last {
				t.Errorf("%+v received %d codes of %s, up to %d; its counter is at %d",
					s, received, day, highest, last)
			}
		}
	}
	l.wantReplays(targets[0], keyedStream)
}
