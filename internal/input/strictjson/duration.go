package strictjson

import (
	"encoding/json/v2"
	"strconv"
	"strings"
	"time"
)

// Duration is written as text such as "90s", "1h30m" or "7d". It is never negative.
type Duration time.Duration

// Day is 24 hours.
const Day = Duration(24 * time.Hour)

// UnmarshalJSON reads what [time.ParseDuration] does, and whole days.
func (d *Duration) UnmarshalJSON(data []byte) error {
	var text string
	_ = json.Unmarshal(data, &text) // Anything but a string is refused below.
	count, inDays := strings.CutSuffix(text, "d")
	parsed, err := time.ParseDuration(text)
	if days, daysErr := strconv.ParseUint(count, 10, 16); inDays {
		parsed, err = time.Duration(days)*time.Duration(Day), daysErr
	}
	if err != nil || parsed < 0 {
		return &Error{Problem: `must be a duration such as "30s", "5m", "2h" or "7d"`}
	}
	*d = Duration(parsed)
	return nil
}

// MarshalText writes [Duration.String].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// String uses the largest unit that divides the duration.
func (d Duration) String() string {
	for i, unit := range []Duration{Day, Duration(time.Hour), Duration(time.Minute)} {
		if d > 0 && d%unit == 0 {
			return strconv.FormatInt(int64(d/unit), 10) + "dhm"[i:i+1]
		}
	}
	return time.Duration(d).String()
}
