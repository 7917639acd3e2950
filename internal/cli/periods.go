package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

// periodsToName is the most periods that an error message lists.
const periodsToName = 10

// periodsOf returns the reset keys that have a counter, newest first.
func periodsOf(ctx context.Context, service *client.Client, ruleCode string) ([]string, error) {
	counters, err := service.AllCounters(ctx, ruleCode, "")
	return periodsIn(counters), err
}

func periodsIn(counters []codegen.CounterInfo) (periods []string) {
	seen := map[string]bool{}
	for _, counter := range counters {
		if !seen[counter.ResetKey] {
			seen[counter.ResetKey] = true
			periods = append(periods, counter.ResetKey)
		}
	}
	return periods
}

// chosenCounters returns the counters that the arguments RULE [PERIOD] select. A period
// or counter that does not exist is an error, since otherwise a typo would pass an audit.
func (in *invocation) chosenCounters(counterID string) ([]codegen.CounterInfo, error) {
	ruleCode, period := in.arg(0), strings.ToUpper(in.arg(1))
	counters, err := in.service.AllCounters(in.ctx, ruleCode, period)
	if err != nil {
		return nil, err
	}
	if period != "" && len(counters) == 0 {
		return nil, in.noSuchPeriod(ruleCode, period)
	}
	if counterID != "" {
		counters = slices.DeleteFunc(counters, func(c codegen.CounterInfo) bool { return c.CounterID != counterID })
		if len(counters) == 0 {
			return nil, fmt.Errorf("there is no counter %q; `codegen counters %s` lists them",
				counterID, strings.Join(in.args, " "))
		}
	}
	return counters, nil
}

func (in *invocation) noSuchPeriod(ruleCode, period string) error {
	periods, err := periodsOf(in.ctx, in.service, ruleCode)
	if err != nil {
		return err
	}
	if len(periods) == 0 {
		return fmt.Errorf("%s has no period %q; it has issued nothing yet", ruleCode, period)
	}
	if len(periods) > periodsToName {
		periods = append(periods[:periodsToName], fmt.Sprintf("and %d more", len(periods)-periodsToName))
	}
	return fmt.Errorf("%s has no period %q; it has %s", ruleCode, period, strings.Join(periods, ", "))
}

func oldestFirst(counters []codegen.CounterInfo) []string {
	periods := periodsIn(counters)
	slices.Reverse(periods)
	return periods
}
