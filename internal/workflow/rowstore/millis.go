package rowstore

import "time"

// Millis is a time in epoch milliseconds.
type Millis int64

// At returns a time in epoch milliseconds.
func At(t time.Time) Millis { return Millis(t.UnixMilli()) }

// Time returns the same moment as a [time.Time].
func (m Millis) Time() time.Time { return time.UnixMilli(int64(m)) }

// Add returns a later or an earlier time.
func (m Millis) Add(d time.Duration) Millis { return m + Millis(d.Milliseconds()) }
