package stack

import (
	"errors"
	"time"
)

// duration is a setting such as "90s".
type duration time.Duration

func (d *duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = duration(parsed)
	return err
}

// positiveDuration refuses zero, which the constructs would take to mean their default.
type positiveDuration time.Duration

func (p *positiveDuration) UnmarshalText(text []byte) error {
	err := (*duration)(p).UnmarshalText(text)
	if err == nil && *p <= 0 {
		return errors.New("not above zero")
	}
	return err
}
