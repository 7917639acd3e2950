package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/thlib/go-timezone-local/tzlocal"

	"github.com/codegen/codegen/pkg/codegen"
)

// timeZone returns the zone that the flag names, or else the machine's. Rules
// store it by name, so an offset or "Local" will not do.
func timeZone(flag string) (string, error) {
	if flag != "" {
		if err := checkZone(flag); err != nil {
			return "", fmt.Errorf("--time-zone: %w; give an IANA name such as Asia/Shanghai", err)
		}
		return flag, nil
	}
	name, err := machineZone()
	if err != nil {
		return "", fmt.Errorf("cannot name this machine's time zone (%w); give --time-zone, such as Asia/Shanghai", err)
	}
	return name, nil
}

func machineZone() (string, error) {
	// tzlocal would take a TZ that is no IANA name, such as CST-8, for UTC.
	if name := strings.TrimPrefix(os.Getenv("TZ"), ":"); name != "" {
		return name, checkZone(name)
	}
	name, err := tzlocal.RuntimeTZ()
	if err != nil {
		return "", err
	}
	return name, checkZone(name)
}

// checkZone asks the library, which refuses names that only some hosts can load.
func checkZone(name string) error {
	if codegen.CheckTimeZone(name) != nil {
		return fmt.Errorf("unknown time zone %q", name)
	}
	return nil
}
