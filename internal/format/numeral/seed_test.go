package numeral_test

import "flag"

// rapid would draw a new seed for each run. -rapid.seed still overrides this one.
func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
