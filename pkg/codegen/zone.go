package codegen

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// isZoneName refuses the names that one host may load and another cannot, such as
// Local or posix/UTC.
func isZoneName(name string) bool {
	parts := strings.Split(name, "/")
	return name != "Local" && len(parts) <= 3 && !slices.ContainsFunc(parts, func(part string) bool {
		return part == "" || part[0] < 'A' || part[0] > 'Z' || !isWordOr("+-", part)
	})
}

var loadedZones sync.Map

// CheckTimeZone returns ErrBadRequest unless a rule can have this time zone.
func CheckTimeZone(name string) error {
	_, err := loadZone(name)
	return err
}

func loadZone(name string) (*time.Location, error) {
	if zone, ok := loadedZones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if isZoneName(name) {
		if zone, err := time.LoadLocation(name); err == nil {
			loadedZones.Store(name, zone)
			return zone, nil
		}
	}
	return nil, ErrBadRequest.Errorf(
		"timeZone is %.64q; it must be an IANA name, such as Asia/Shanghai or UTC", name)
}

// wallClock returns what a clock in the zone shows at an instant, as a time in
// UTC. Codes and reset keys depend on nothing else, so a stored reading prints
// the same after the zone's rules have changed.
func wallClock(instant time.Time, zone *time.Location) time.Time {
	_, offset := instant.In(zone).Zone()
	return time.UnixMilli(instant.UnixMilli() + int64(offset)*1000).UTC()
}
