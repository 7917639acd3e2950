// Command bench measures the service, prints one table, and fails if a row
// misses its target. Run it from within the repository, with `make bench`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// group is rows that are measured together. Each is in the files named measure_*.go.
type group struct {
	name    string
	measure func(context.Context) ([]row, error)
}

var groups = []group{
	{"calls", measureCalls},
	{"counter", measureFullCounter},
	{"leases", measureLeaseWrites},
	{"churn", measureChurn},
	{"save", measureSave},
	{"contention", measureContention},
	{"library", measureLibrary},
	{"http-leased", measureLeasedHTTP},
	{"http-strict", measureStrictHTTP},
	{"idle", measureIdleConnections},
	{"embedded", measureEmbedded},
	{"lambda-warm", measureWarmLambda},
	{"lambda-cold", measureColdLambda},
	{"export", measureExport},
	{"scale", measureScale},
	{"billing", measureBilling},
	{"pull", measurePull},
}

func main() {
	only := flag.String("only", "", "comma-separated `groups` to run, of: "+groupNames())
	chart := flag.String("chart", "", "draw the rows that have a baseline and a target in this SVG `file`")
	flag.Parse()
	// The first interrupt lets a group stop its servers; a second ends the run at once.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	if err := run(ctx, *only, *chart); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, only, chart string) error {
	selected, err := selectGroups(only)
	if err != nil {
		return err
	}
	var rows []row
	var failures []error
	for _, g := range selected {
		fmt.Fprintln(os.Stderr, "measuring", g.name)
		measured, err := g.measure(ctx)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", g.name, err))
			continue
		}
		rows = append(rows, measured...)
	}
	if chart != "" {
		failures = append(failures, os.WriteFile(chart, drawChart(rows), 0o644))
	}
	return errors.Join(append(failures, report(os.Stdout, rows))...)
}

func selectGroups(only string) (selected []group, err error) {
	if only == "" {
		return groups, nil
	}
	for name := range strings.SplitSeq(only, ",") {
		at := slices.IndexFunc(groups, func(g group) bool { return g.name == name })
		if at < 0 {
			return nil, fmt.Errorf("no group is named %q; choose from %s", name, groupNames())
		}
		selected = append(selected, groups[at])
	}
	return selected, nil
}

func groupNames() string {
	names := make([]string, len(groups))
	for i, g := range groups {
		names[i] = g.name
	}
	return strings.Join(names, ", ")
}
