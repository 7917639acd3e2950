package main

import "testing"

func testMove(t *testing.T, p program) {
	for ended, end := range endings {
		t.Run(ended, func(t *testing.T) {
			original, invoices := p.newSeries(t, end)
			moved := copyOf(t, original)
			p.succeeds(t, "codegen adopt", "check", "--data", moved)
			p.succeeds(t, "Adopted", "adopt", "--data", moved)
			p.succeeds(t, "needs no adopting", "adopt", "--data", moved)

			// The original refuses at once, before the moved store has issued anything.
			invoices.expectRefusal(t, p, original, olderCopy)
			s := p.serve(t, "--data", moved)
			invoices.expect(t, s, 2, 1)
			s.stop(t)
			expectNoWarning(t, invoices.issue(t, p, moved, 3))
		})
	}
}

// Most people learn of adopt from a server that refuses the moved store.
func testMoveToAnotherMachine(t *testing.T, p program) {
	original, invoices := p.newSeries(t, (*service).stop)
	moved, other := copyOf(t, original), p.withNewState(t)
	invoices.expectRefusal(t, other, moved, "codegen adopt")
	other.succeeds(t, "Adopted", "adopt", "--data", moved)
	expectNoWarning(t, invoices.issue(t, other, moved, 2, 1))
}

func testAdoptRefusals(t *testing.T, p program) {
	original, invoices := p.newSeries(t, (*service).stop)
	older, restored := copyOf(t, original), t.TempDir()
	p.succeeds(t, "Wrote", "backup", mainFile(restored), "--data", original)
	p.fails(t, "come from a backup", "adopt", "--data", restored)

	s := p.serve(t, "--data", original)
	p.fails(t, "stop its server", "adopt", "--data", original)
	p.fails(t, "another copy of this store is being served", "adopt", "--data", older)
	invoices.expect(t, s, 2)
	s.stop(t)
	p.fails(t, olderCopy, "adopt", "--data", older)
	invoices.expectRefusal(t, p, older, olderCopy)
	invoices.expectRefusal(t, p, restored, "come from a backup")
}

// An old store on a read-only disk has to be copied before it can be merged.
func testRecoverFromACopy(t *testing.T, p program) {
	original, invoices := p.newSeries(t, (*service).stop)
	older, restored := copyOf(t, original), t.TempDir()
	p.succeeds(t, "Wrote", "backup", mainFile(restored), "--data", original)
	invoices.issue(t, p, original, 2)
	p.fails(t, olderCopy, "recover", "--data", restored, "--from-data", older)

	// With its two directories swapped, the command must not leave a copy that issues.
	latest := copyOf(t, original)
	p.fails(t, "needs no recovery", "recover", "--data", original, "--from-data", latest)
	invoices.expectRefusal(t, p, latest, "codegen adopt")

	p.succeeds(t, "The old store is retired", "recover", "--data", restored, "--from-data", latest)
	p.succeeds(t, "needs no recovery", "recover", "--data", restored, "--from-data", latest)
	invoices.issue(t, p, restored, 3, 2, 1)
	invoices.expectRefusal(t, p, latest, "retired")
	invoices.expectRefusal(t, p, original, olderCopy)
}
