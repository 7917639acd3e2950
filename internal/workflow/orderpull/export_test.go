package orderpull

import (
	"context"
	"time"
)

// SetSleep replaces the waits in place, which no clock that stands still could end.
func (s *Service) SetSleep(sleep func(context.Context, time.Duration) error) { s.sleep = sleep }
