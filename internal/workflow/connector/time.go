package connector

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
	"github.com/codegen/codegen/pkg/codegen"
)

// timeRules says how a platform writes times, and how it treats the ends of a window.
type timeRules struct {
	Format     string              `json:"format"`
	Zone       *template           `json:"zone"`
	ParsedIn   *template           `json:"parsedIn"`
	Resolution strictjson.Duration `json:"resolution"`
	From       string              `json:"from"`
	To         string              `json:"to"`

	// layout is Format as a Go layout. It is empty if Format counts units since 1970.
	layout string
	// unit is the smallest step that Format can show.
	unit time.Duration
}

const (
	inclusive = "inclusive"
	exclusive = "exclusive"
)

var (
	epochUnits    = map[string]time.Duration{"unix": time.Second, "unixMillis": time.Millisecond}
	patternSyntax = regexp.MustCompile(`^(yyyy[-/.]?MM[-/.]?dd|dd[-/.]MM[-/.]yyyy|MM[-/.]dd[-/.]yyyy)` +
		`[ T]?HH:?mm:?ss(\.SSS)?( ?XXX)?$`)
	patternLayout = strings.NewReplacer(
		"yyyy", "2006", "MM", "01", "dd", "02", "HH", "15", "mm", "04", "ss", "05", "SSS", "000", "XXX", "Z07:00",
	)
)

func (c *Connector) prepareTime() error {
	t := &c.definition.Time
	t.Format = cmp.Or(t.Format, "yyyy-MM-ddTHH:mm:ssXXX")
	t.Resolution = cmp.Or(t.Resolution, strictjson.Duration(time.Second))
	t.unit = epochUnits[t.Format]
	if t.unit == 0 {
		if !patternSyntax.MatchString(t.Format) {
			return invalid("time.format",
				"must be unix, unixMillis, or a pattern such as yyyy-MM-dd HH:mm:ss or yyyy-MM-ddTHH:mm:ss.SSSXXX")
		}
		t.layout, t.unit = patternLayout.Replace(t.Format), time.Second
		if strings.Contains(t.Format, "SSS") {
			t.unit = time.Millisecond
		}
	}
	if time.Duration(t.Resolution)%t.unit != 0 {
		return invalid("time.resolution", "must be a multiple of %v, the least that time.format shows", t.unit)
	}
	for _, bound := range [][2]string{{"from", t.From}, {"to", t.To}} {
		if bound[1] != inclusive && bound[1] != exclusive && len(c.definition.Streams) > 0 {
			return invalid("time."+bound[0],
				"must be inclusive or exclusive, as the platform treats that end of a window")
		}
	}
	params := []string{"params"}
	err := cmp.Or(c.checkReads("time.zone", t.Zone, params), c.checkReads("time.parsedIn", t.ParsedIn, params))
	if err != nil {
		return err
	}
	// Check the zones now, unless they need a shop's params. CheckShop does it then.
	for _, required := range c.params {
		if required {
			return nil
		}
	}
	_, err = c.clock(nil)
	return err
}

// clock reads and writes the times of one shop.
type clock struct {
	timeRules
	zone *time.Location
	// parsedIn is the zone in which the platform parses a window's bounds, even
	// though they are written in another. It shifts a time that does not exist there.
	parsedIn *time.Location
}

func (c *Connector) utcClock() clock { return clock{c.definition.Time, time.UTC, time.UTC} }

func (c *Connector) clock(params map[string]string) (clock, error) {
	rules := c.definition.Time
	zone, err := c.zone("time.zone", rules.Zone, params)
	parsedIn, parsedInErr := c.zone("time.parsedIn", rules.ParsedIn, params)
	return clock{rules, zone, parsedIn}, cmp.Or(err, parsedInErr)
}

func (c *Connector) zone(field string, t *template, params map[string]string) (*time.Location, error) {
	name, problem := t.Render(c.scope(c.utcClock(), values{"params": params}))
	if problem != nil {
		return nil, problem
	}
	zone, err := loadZone(cmp.Or(jsontemplate.Text(name), "UTC"))
	if err != nil {
		if expressions := t.Expressions(); len(expressions) > 0 && len(params) > 0 {
			field = expressions[0].Reads()[0]
		}
		return nil, invalid(field, "must be an IANA name, such as Asia/Shanghai or UTC")
	}
	return zone, nil
}

// zones caches each *time.Location by name, since loading one reads a file.
var zones sync.Map

func loadZone(name string) (*time.Location, error) {
	if zone, found := zones.Load(name); found {
		return zone.(*time.Location), nil
	}
	if err := codegen.CheckTimeZone(name); err != nil {
		return nil, err
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}

func (c clock) format(instant time.Time) any {
	if c.layout == "" {
		return instant.UnixMilli() / c.unit.Milliseconds()
	}
	return instant.In(c.zone).Format(c.layout)
}

// parse reads a time in the connector's format. It also takes RFC 3339, which many
// platforms reply in whatever format they want in requests.
func (c clock) parse(text string) (time.Time, error) {
	if c.layout != "" {
		if instant, err := time.ParseInLocation(c.layout, text, c.zone); err == nil {
			return instant, nil
		}
	} else if count, err := strconv.ParseInt(text, 10, 50); err == nil {
		return time.UnixMilli(count * c.unit.Milliseconds()), nil
	}
	return time.Parse(time.RFC3339, text)
}

// bounds returns what to send for the window [from, to). When clocks change, a
// local time can mean two instants or none. Such a bound is moved outward to one
// that is unambiguous, so that the window loses no record.
func (c clock) bounds(from, to time.Time) (lower, upper any) {
	step := time.Duration(c.Resolution)
	if c.From == exclusive {
		from = from.Add(-step)
	}
	if c.To == inclusive {
		to = to.Add(-step)
	}
	// Taobao, for one, refuses a window whose bounds are equal.
	if from.Equal(to) {
		to = to.Add(step)
	}
	if c.layout == "" || strings.HasSuffix(c.Format, "XXX") {
		return c.format(from), c.format(to)
	}
	for _, unclearSpan := range []func(time.Time) (time.Time, time.Time, bool){c.repeatedSpan, c.skippedSpan} {
		if start, _, found := unclearSpan(from); found {
			from = start.Add(-step)
		}
		if _, end, found := unclearSpan(to); found {
			to = end
		}
	}
	return c.format(from), c.format(to)
}

// repeatedSpan reports whether the instant's local time occurs twice, because
// clocks go back. The span covers both occurrences of the repeated times.
func (c clock) repeatedSpan(instant time.Time) (start, end time.Time, repeated bool) {
	return spanAtChange(instant, c.zone, func(before, after time.Duration) (from, to time.Duration) {
		return after - before, before - after
	})
}

// skippedSpan reports whether the instant, as it is written, is a time that does
// not exist in parsedIn because clocks go forward there. The span covers all such instants.
func (c clock) skippedSpan(instant time.Time) (start, end time.Time, skipped bool) {
	own := offset(instant.In(c.zone))
	return spanAtChange(instant, c.parsedIn, func(before, after time.Duration) (from, to time.Duration) {
		return before - own, after - own
	})
}

// spanAtChange reports whether an instant lies in a span around the zone's last or
// next change of offset. Given the offsets before and after a change, reach
// returns where the span begins and ends, relative to that change.
func spanAtChange(
	instant time.Time, zone *time.Location, reach func(before, after time.Duration) (from, to time.Duration),
) (start, end time.Time, found bool) {
	previous, next := instant.In(zone).ZoneBounds()
	for _, change := range []time.Time{previous, next} {
		from, to := reach(offset(change.Add(-time.Second)), offset(change))
		start, end = change.Add(from), change.Add(to)
		if !instant.Before(start) && instant.Before(end) {
			return start, end, true
		}
	}
	return start, end, false
}

func offset(at time.Time) time.Duration {
	_, seconds := at.Zone()
	return time.Duration(seconds) * time.Second
}
