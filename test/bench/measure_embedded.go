package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

// loadSeconds is how long a server takes random keys before its memory is read.
const loadSeconds = 8

// footprint is what a server on a store of some size takes.
type footprint struct{ bytesPerKey, peakMegabytes, startSeconds float64 }

// measureEmbedded grows one store from a million random keys to ten million.
func measureEmbedded(ctx context.Context) ([]row, error) {
	if err := needPrograms("wrk", "wrk"); err != nil {
		return nil, err
	}
	var owned resources
	defer owned.close()
	server, err := startCodegenServer(ctx, &owned, storedKeys)
	if err != nil {
		return nil, err
	}
	small, err := server.footprint(ctx, &owned)
	if err == nil {
		err = server.addKeys(ctx, 9*storedKeys)
	}
	if err == nil {
		err = server.start(ctx, &owned)
	}
	if err != nil {
		return nil, err
	}
	large, err := server.footprint(ctx, &owned)
	const oneMillion, tenMillion = "Embedded store, a million random keys: ", "Embedded store, ten million: "
	return []row{
		{what: oneMillion + "disk per key", ours: small.bytesPerKey, unit: " B", target: atMost(200)},
		{what: tenMillion + "disk per key", ours: large.bytesPerKey, unit: " B", target: atMost(200)},
		{
			what: tenMillion + "peak memory under load (baseline: a million)",
			ours: large.peakMegabytes, baseline: small.peakMegabytes, unit: " MB", target: atMost(flat),
		},
		{what: oneMillion + "start after kill -9", ours: small.startSeconds, unit: " s", target: below(2)},
		{what: tenMillion + "start after kill -9", ours: large.startSeconds, unit: " s", target: below(2)},
	}, err
}

// footprint loads the server, kills it, and times its next start. It leaves it killed.
func (s *codegenServer) footprint(ctx context.Context, owned *resources) (f footprint, err error) {
	request := strictTraffic.request()
	sample := s.under(ctx, load{clients: httpClients, request: request, keys: randomKeys})
	for range loadSeconds {
		if _, err := sample(); err != nil {
			return f, err
		}
	}
	if f.peakMegabytes, err = s.megabytes("VmHWM:"); err != nil {
		return f, err
	}
	// This counts the journal, and any files that a compaction has yet to delete.
	size, sizeErr := directorySize(s.data)
	counters, _, countErr := s.client.Counters(ctx, request.RuleCode, "", 1, wire.MaxPageSize)
	if err := cmp.Or(sizeErr, countErr, s.process.Kill()); err != nil {
		return f, err
	}
	var keys codegen.Int
	for _, counter := range counters {
		keys += counter.Last
	}
	f.bytesPerKey = float64(size) / float64(keys)

	began := time.Now()
	if err := s.start(ctx, owned); err != nil {
		return f, err
	}
	_, err = s.client.Generate(ctx, request)
	f.startSeconds = time.Since(began).Seconds()
	return f, cmp.Or(err, s.process.Kill())
}

func directorySize(directory string) (size int64, err error) {
	err = filepath.Walk(directory, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		} else if !errors.Is(err, fs.ErrNotExist) { // A compaction may have just deleted it.
			return err
		}
		return nil
	})
	return size, err
}

// megabytes reads a figure of the server's memory from Linux.
func (s *codegenServer) megabytes(label string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Pid))
	if err != nil {
		return 0, err
	}
	var kibibytes float64
	err = scanAfter(string(status), label, &kibibytes)
	return kibibytes * 1024 / 1e6, err
}
