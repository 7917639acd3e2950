package main

import (
	"os"
	"sync"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/pkg/codegen"
)

const olderCopy = "older copy of a store that has been used since"

// putBack writes a copy of a store over its directory.
type putBack = func(tree, *testing.T, string)

// rollback is a store that was copied after its first code, and put back after its third.
type rollback struct {
	series
	data string
	// latest is a copy of the directory from just before that.
	latest string
}

func (p program) rollBack(t *testing.T, end ending, put putBack) rollback {
	t.Helper()
	data, invoices := p.newSeries(t, end)
	old := readTree(t, data)
	s := p.serve(t, "--data", data)
	invoices.expect(t, s, 2, 3)
	end(s, t)
	latest := copyOf(t, data)
	put(old, t, data)
	return rollback{invoices, data, latest}
}

func testCopyPutBack(t *testing.T, p program) {
	for way, put := range map[string]putBack{
		"removed and copied back": tree.replaceAll,
		"copied over":             tree.writeInPlace,
		"replaced file by file":   tree.replaceEach,
		"mirrored in place":       tree.mirrorInPlace,
	} {
		for ended, end := range endings {
			t.Run(way+"/"+ended+"/margin", func(t *testing.T) { recoverByMargin(t, p, p.rollBack(t, end, put)) })
			t.Run(way+"/"+ended+"/merge", func(t *testing.T) { recoverByMerge(t, p, p.rollBack(t, end, put)) })
		}
	}
}

func recoverByMargin(t *testing.T, p program, r rollback) {
	p.succeeds(t, olderCopy, "check", "--data", r.data)
	r.expectRefusal(t, p, r.data, olderCopy)
	// Once it has been noticed, the store itself remembers.
	r.expectRefusal(t, p.withNewState(t), r.data, olderCopy)

	p.succeeds(t, "Skipped up to 100", "recover", "--data", r.data, "--margin", "100")
	s := p.serve(t, "--data", r.data)
	r.expect(t, s, 1)
	// The newer tables may have outlived the copy, so the margin starts after 1 or after 3.
	if got := s.Do(t, apitest.Generate, r.Request()).Body; got != r.Code+"0102" && got != r.Code+"0104" {
		t.Errorf("got %s, want the first number after the margin", got)
	}
}

// recoverByMerge runs before any server has seen the rollback.
func recoverByMerge(t *testing.T, p program, r rollback) {
	p.succeeds(t, "The old store is retired", "recover", "--data", r.data, "--from-data", r.latest)
	r.issue(t, p, r.data, 4, 3, 2, 1)
}

// Where the mark is gone, as in a new container, only the files' own identity shows a copy.
func testCopyPutBackWithNoMark(t *testing.T, p program) {
	for way, put := range map[string]putBack{
		"removed and copied back": tree.replaceAll,
		"replaced file by file":   tree.replaceEach,
	} {
		for ended, end := range endings {
			t.Run(way+"/"+ended, func(t *testing.T) {
				r := p.rollBack(t, end, put)
				r.expectRefusal(t, p.withNewState(t), r.data, "codegen recover")
			})
		}
	}
}

func testReplacedWhileServed(t *testing.T, p program) {
	for name, replace := range map[string]func(t *testing.T, data, copied string){
		"a copy renamed over the main file": func(t *testing.T, data, copied string) {
			must(t, os.Rename(mainFile(copied), mainFile(data)))
		},
		"a copy renamed over the directory": func(t *testing.T, data, copied string) {
			must(t, os.Rename(data, data+".old"))
			must(t, os.Rename(copied, data))
		},
		"the main file removed": func(t *testing.T, data, _ string) { must(t, os.Remove(mainFile(data))) },
		"the directory removed": func(t *testing.T, data, _ string) { must(t, os.RemoveAll(data)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data, invoices := p.newSeries(t, (*service).stop)
			first := p.serve(t, "--data", data)
			invoices.expect(t, first, 2)
			replace(t, data, copyOf(t, data))

			var asking sync.WaitGroup
			defer asking.Wait()
			asking.Go(func() { invoices.expectHaltWithinASecond(t, first) })
			invoices.expectNoSecondServer(t, p, data)
			asking.Wait()
			first.expectFailure(t, "was removed, replaced or overwritten")
			invoices.expectNoSecondServer(t, p, data)
		})
	}
}

func (r series) expectHaltWithinASecond(t *testing.T, s *service) {
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		late := time.Since(began) > time.Second
		if reply, err := s.Send(t.Context(), apitest.Generate, r.Request()); err != nil || reply.Status != 200 {
			return
		} else if late {
			t.Errorf("the server issued %s, a second after its files were replaced", reply.Body)
			return
		}
	}
}

// expectNoSecondServer accepts a server that does not start, or one that does not issue.
func (r series) expectNoSecondServer(t *testing.T, p program, data string) {
	t.Helper()
	s := p.start(t, "--data", data)
	if s.URL == "" {
		s.expectFailure(t, "codegen: ")
		return
	}
	s.Do(t, apitest.Generate, r.Request()).WantError(t, 503, codegen.ErrUnavailable)
	s.stop(t)
}
