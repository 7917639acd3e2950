package codegen

import (
	"context"
	"fmt"
	"strconv"

	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// An edit may leave a version out of the proof only if that version has issued
// nothing, and never will. But a process that is cut off, or a write that arrives
// late, can use a version long after an edit.
//
// So each version has a marker, which is written once and decides that race. A
// generator writes usedMark before the version's first number. An edit writes its
// own position in the log, and thereby discards the version.
const usedMark = "used"

// nonceBytes makes a stored value one that no other caller writes.
const nonceBytes = 9

// outdatedError means that the version in hand must not issue, and that the
// request should go to a later one.
type outdatedError struct {
	// discardedBy is the position of the next version, if it is known.
	discardedBy int64
}

func (*outdatedError) Error() string { return "the rule has changed" }

// markUsed fails with an outdatedError if an edit has discarded the version.
func (r *activeRule) markUsed(ctx context.Context) error {
	if r.used.Load() {
		return nil
	}
	key := r.name.Marker(int64(r.layout.rule.Version))
	mark, err := r.engine.store.Get(ctx, key)
	if err == nil && mark == nil {
		var result storeclient.Insertion
		result, err = r.engine.store.Insert(ctx, key, []byte(usedMark))
		mark = result.Existing
	}
	if err != nil {
		return err
	}
	if discardedBy, err := strconv.ParseInt(string(mark), 10, 64); err == nil {
		return &outdatedError{discardedBy}
	}
	r.used.Store(true)
	return nil
}

func (e *engine) isUsed(ctx context.Context, version *loggedSave) (bool, error) {
	mark, err := e.store.Get(ctx, version.name.Marker(int64(version.Rule.Version)))
	return string(mark) == usedMark, err
}

// discardPrevious discards the version that a save replaces. It reports false if
// that version was used first.
func (e *engine) discardPrevious(ctx context.Context, next *loggedSave) (bool, error) {
	key := next.name.Marker(int64(next.Rule.Version - 1))
	result, err := e.store.Insert(ctx, key, strconv.AppendInt(nil, next.Position, 10))
	return result.Existing == nil, err
}

// successor returns a later version than the outdated one.
func (g *Generator) successor(ctx context.Context, old *activeRule, outdated *outdatedError) (*activeRule, error) {
	read, err := g.loadRule(ctx, old.layout.rule.RuleCode)
	switch {
	case err != nil:
		return nil, err
	case read.rule.position > old.position:
		return read.rule, nil
	case outdated.discardedBy <= old.position:
		return nil, fmt.Errorf("a counter of rule %s stands below its startAt", old.name)
	}
	// The process that discarded the version has yet to publish the next, or died.
	next, err := g.ruleAsSaved(ctx, old, outdated.discardedBy)
	if err != nil {
		return nil, err
	}
	return g.cacheRule(next, read.began).rule, nil
}
