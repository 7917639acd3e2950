package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/test/release"
)

func TestEmbeddedStore(t *testing.T) {
	runEach(t, map[string]func(*testing.T, program){
		"NoStore":             testNoStore,
		"InitKeepsAStore":     testInitKeepsAStore,
		"CopyPutBack":         testCopyPutBack,
		"CopyWithNoMark":      testCopyPutBackWithNoMark,
		"ReplacedWhileServed": testReplacedWhileServed,
		"NoFalseAlarm":        testNoFalseAlarm,
		"NewStateDirectory":   testNewStateDirectory,
		"NoHome":              testNoHome,
		"MarkDir":             testMarkDir,
		"Move":                testMove,
		"MoveToOtherMachine":  testMoveToAnotherMachine,
		"AdoptRefusals":       testAdoptRefusals,
		"RecoverFromACopy":    testRecoverFromACopy,
		"Damage":              testDamage,
		"DamageWhileServed":   testDamageWhileServed,
		"Format2/Store":       testFormat2Store,
		"Format2/Backup":      testFormat2Backup,
	})
}

// series is a strict rule, whose nth code is asked for with the key "key-n".
type series struct{ apitest.Rule }

// ending is a way for a server to end.
type ending = func(*service, *testing.T)

func killed(s *service, _ *testing.T) { s.kill() }

var endings = map[string]ending{"stopped": (*service).stop, "killed": killed}

// newSeries returns the directory of a store that has issued the first code.
func (p program) newSeries(t *testing.T, end ending) (data string, invoices series) {
	t.Helper()
	data = p.newStore(t)
	s := p.serve(t, "--data", data)
	invoices = series{s.NewRule(t, 4, apitest.Strict)}
	invoices.expect(t, s, 1)
	end(s, t)
	return data, invoices
}

func (r series) request(n int) string { return r.Request(fmt.Sprintf(`"idempotencyKey":"key-%d"`, n)) }

// expect sends the key of each number, and wants that number.
func (r series) expect(t *testing.T, s *service, numbers ...int) {
	t.Helper()
	for _, n := range numbers {
		s.Do(t, apitest.Generate, r.request(n)).WantText(t, fmt.Sprintf("%s%04d", r.Code, n))
	}
}

// issue serves a directory just long enough to expect some numbers. It returns the server's log.
func (r series) issue(t *testing.T, p program, data string, numbers ...int) string {
	t.Helper()
	s := p.serve(t, "--data", data)
	r.expect(t, s, numbers...)
	s.stop(t)
	return s.log.String()
}

// expectRefusal checks that a server starts on a directory, but issues nothing and says why.
func (r series) expectRefusal(t *testing.T, p program, data, reason string) {
	t.Helper()
	s := p.serve(t, "--data", data)
	s.Do(t, apitest.Generate, r.request(9999)).WantError(t, 503, codegen.ErrUnavailable)
	expectMention(t, s.line(t), reason)
	s.stop(t)
}

func mainFile(data string) string { return filepath.Join(data, "codegen.db") }

func testNoStore(t *testing.T, p program) {
	empty, zeroBytes, backups := t.TempDir(), t.TempDir(), t.TempDir()
	must(t, os.WriteFile(mainFile(zeroBytes), nil, 0o600))
	for data, mention := range map[string]string{
		filepath.Join(empty, "mistyped"): "holds no store. Check the path",
		empty:                            "holds no store. Check the path",
		zeroBytes:                        "it is empty. If a store or a backup was meant to be here",
		mainFile(zeroBytes):              "is a file",
	} {
		p.refuses(t, mention, "--data", data)
		p.fails(t, mention, "check", "--data", data)
		p.fails(t, mention, "adopt", "--data", data)
		p.fails(t, mention, "recover", "--data", data, "--margin", "5")
		p.fails(t, mention, "backup", filepath.Join(backups, "backup.db"), "--data", data)
	}
	p.refuses(t, "it is empty", "--data", zeroBytes, "--samples")
	expectTree(t, zeroBytes, tree{"codegen.db": ""})
	expectFiles(t, empty, 0)
	expectFiles(t, backups, 0)
	for _, verb := range []string{"init", "check", "adopt"} {
		p.fails(t, "--data DIR", verb)
	}
}

func testInitKeepsAStore(t *testing.T, p program) {
	data, _ := p.newSeries(t, killed)
	before := readTree(t, data)
	p.fails(t, "left as it is", "init", "--data", data)
	expectTree(t, data, before)

	must(t, os.Remove(mainFile(data)))
	p.fails(t, "but no codegen.db", "init", "--data", data)
	p.refuses(t, "but no codegen.db", "--data", data, "--samples")
}

// expectReleasedData checks an old key of the fixture, and the next number.
func expectReleasedData(t *testing.T, p program, data, next string) {
	t.Helper()
	s := p.serve(t, "--data", data)
	p.succeeds(t, "INV-2025-00001", "lookup", "INV", "before-the-restores", "--endpoint", s.URL)
	p.succeeds(t, next, "generate", "INV", "--date", "2026-07-15", "--endpoint", s.URL)
	s.stop(t)
}

func testFormat2Store(t *testing.T, p program) {
	data := release.Unpack(t, release.EmbeddedStore)
	released := readTree(t, data)
	p.succeeds(t, "only its structure was checked", "check", "--data", data)
	p.succeeds(t, "Wrote", "backup", filepath.Join(t.TempDir(), "backup.db"), "--data", data)
	expectTree(t, data, released)

	expectReleasedData(t, p, data, "INV-2026-00022")
	expectReleasedData(t, p, data, "INV-2026-00023")
	p.succeeds(t, `"format": 3`, "check", "--data", data, "--json")

	// The file from before the upgrade is now an old copy, alone or among the newer tables.
	invoices := series{apitest.Rule{Code: "INV"}}
	invoices.expectRefusal(t, p, release.Unpack(t, release.EmbeddedStore), olderCopy)
	released.writeInPlace(t, data)
	invoices.expectRefusal(t, p.withNewState(t), data, olderCopy)
}

func testFormat2Backup(t *testing.T, p program) {
	invoices := series{apitest.Rule{Code: "INV"}}
	merged, old := release.Unpack(t, release.Backup), release.Unpack(t, release.EmbeddedStore)
	p.succeeds(t, "The old store is retired", "recover", "--data", merged, "--from-data", old)
	expectReleasedData(t, p, merged, "INV-2026-00022")
	invoices.expectRefusal(t, p, old, "retired")

	skipped := release.Unpack(t, release.Backup)
	invoices.expectRefusal(t, p, skipped, "come from a backup")
	output := p.succeeds(t, "Skipped up to 1000", "recover", "--data", skipped, "--margin", "1000")
	if strings.Contains(output, "WARN") {
		t.Error("an ordinary recovery gave a warning")
	}
	expectReleasedData(t, p, skipped, "INV-2026-010")
}
