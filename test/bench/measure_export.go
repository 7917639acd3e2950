package main

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	exportedEntries = 1_000_000
	exportBatch     = 100
)

// measureExport runs the real command, as a process of its own, against a server in this one.
func measureExport(ctx context.Context) ([]row, error) {
	directory, err := os.MkdirTemp("", "codegen-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(directory)
	binary := filepath.Join(directory, "codegen")
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, commandPackage)
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	return withEmbedded(ctx, func(generator *codegen.Generator) ([]row, error) {
		request := codegen.Request{RuleCode: strictRule.RuleCode, BizDate: "2026-07-15"}
		for range exportedEntries / exportBatch {
			if _, err := generator.GenerateBatch(ctx, request, exportBatch); err != nil {
				return nil, err
			}
		}
		service := httptest.NewServer(server.NewHandler(api.New(generator, slog.Default(), api.RightManage), ""))
		defer service.Close()
		tenth, err := runExport(ctx, binary, service.URL, exportedEntries/10)
		if err != nil {
			return nil, err
		}
		whole, err := runExport(ctx, binary, service.URL, exportedEntries)
		return []row{
			{
				what: "Export of 1,000,000 ledger entries: the command's memory",
				ours: whole.megabytes, unit: " MB", target: below(100),
			},
			{
				what: "Export: time per entry, of 1,000,000 against 100,000",
				ours: whole.microseconds, baseline: tenth.microseconds, unit: " us", target: atMost(1.5),
			},
		}, err
	})
}

type exportCost struct{ megabytes, microseconds float64 }

type lineCounter int

func (c *lineCounter) Write(data []byte) (int, error) {
	*c += lineCounter(bytes.Count(data, []byte("\n")))
	return len(data), nil
}

// runExport samples memory with ps, since the peak that Linux reports for a
// child includes its parent's.
func runExport(ctx context.Context, binary, endpoint string, entries int) (cost exportCost, err error) {
	var lines lineCounter
	export := exec.CommandContext(ctx, binary, "ledger", strictRule.RuleCode,
		"--csv", "--to", strconv.Itoa(entries), "--endpoint", endpoint, "--tenant=")
	export.Stdout, export.Stderr = &lines, os.Stderr
	start := time.Now()
	if err := export.Start(); err != nil {
		return cost, err
	}
	done := make(chan error)
	go func() { done <- export.Wait() }()
	for samples := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-samples:
			// A sample may miss the process as it ends; having none at all fails below.
			ps := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(export.Process.Pid))
			resident, _ := ps.Output()
			kibibytes, _ := strconv.ParseFloat(string(bytes.TrimSpace(resident)), 64)
			cost.megabytes = max(cost.megabytes, kibibytes*1024/1e6)
		case err := <-done:
			cost.microseconds = float64(time.Since(start).Microseconds()) / float64(entries)
			if err == nil && (int(lines) != entries+1 || cost.megabytes == 0) {
				err = fmt.Errorf("got %d lines for %d entries, and %v MB from ps", lines, entries, cost.megabytes)
			}
			return cost, err
		}
	}
}
