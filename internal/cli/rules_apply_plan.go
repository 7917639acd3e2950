package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/codegen/codegen/internal/cli/rulefile"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	actionCreate = "create"
	actionUpdate = "update"
	actionNone   = "unchanged"
)

// applyStep is what apply does to one rule.
type applyStep struct {
	RuleCode string            `json:"ruleCode"`
	Action   string            `json:"action"`
	Changes  []rulefile.Change `json:"changes"`
	NextCode string            `json:"nextCode"`
	Saved    bool              `json:"saved"`

	entry *rulefile.Entry
	// rule has the version that the changes were worked out from.
	rule codegen.Rule
}

// planApply saves nothing, and reports every rule that would be refused.
func (in *invocation) planApply(entries []*rulefile.Entry) (steps []*applyStep, err error) {
	if len(entries) == 0 {
		return nil, nil
	}
	rules, err := in.service.Rules(in.ctx, codegen.RuleFilter{})
	if err != nil {
		return nil, err
	}
	current := map[string]codegen.Rule{}
	for _, rule := range rules {
		current[strings.ToUpper(rule.RuleCode)] = rule
	}
	// The service's preview checks a rule only against saved rules. To check the
	// files' rules against each other, create them all in memory.
	together, err := newScratchGenerator()
	if err != nil {
		return nil, err
	}

	progress := newProgress(in.command, "Checking", int64(len(entries)))
	defer progress.Close()
	var problems []error
	seen := map[string]*rulefile.Entry{}
	for _, entry := range entries {
		_ = progress.Add(1)
		code := strings.ToUpper(entry.Rule.RuleCode)
		if first := seen[code]; first != nil {
			problems = append(problems, entry.Locate(fmt.Errorf("ruleCode is also given at %s", first.Place())))
			continue
		}
		seen[code] = entry
		step, err := draftStep(in.ctx, entry, current[code])
		if err == nil && step.Action != actionNone {
			if err = in.previewStep(step); err == nil {
				_, err = together.CreateRule(in.ctx, step.rule)
			}
		}
		if err != nil {
			problems = append(problems, entry.Locate(err))
		}
		if errors.Is(err, codegen.ErrUnavailable) || in.ctx.Err() != nil {
			break
		}
		steps = append(steps, step)
	}
	return steps, errors.Join(problems...)
}

func newScratchGenerator() (*codegen.Generator, error) {
	return codegen.New(memstore.New(), codegen.Options{TimeZone: "UTC"})
}

// draftStep compares an entry with the saved rule, which is zero if there is none.
func draftStep(ctx context.Context, entry *rulefile.Entry, current codegen.Rule) (*applyStep, error) {
	wanted, err := entry.Over(current)
	if err != nil {
		return nil, err
	}
	step := &applyStep{RuleCode: wanted.RuleCode, Action: actionCreate, entry: entry}
	if step.rule, err = asStored(ctx, wanted); err != nil {
		return nil, err
	}
	if wanted.TimeZone == "" {
		step.rule.TimeZone = current.TimeZone
	}
	step.rule.ID, step.rule.Version = current.ID, current.Version
	if current.ID == 0 {
		return step, nil
	}

	step.Action, step.rule.RuleCode = actionNone, current.RuleCode
	step.Changes, err = rulefile.Diff(current, step.rule)
	if err != nil || len(step.Changes) == 0 {
		return step, err
	}
	step.Action = actionUpdate
	if wanted.Version != current.Version {
		return nil, codegen.ErrVersionConflict.Errorf("version is %d, but the rule is now at version %d; "+
			"get it again, or take the version out to overwrite it",
			wanted.Version, current.Version)
	}
	if step.rule.ClosedThrough < current.ClosedThrough {
		return nil, codegen.ErrBadRequest.Errorf("closedThrough is %s already, and only moves forward",
			current.ClosedThrough)
	}
	return step, nil
}

// asStored fills in defaults and spelling, so that "day" is no change from "DAY".
func asStored(ctx context.Context, rule codegen.Rule) (codegen.Rule, error) {
	scratch, err := newScratchGenerator()
	if err != nil {
		return rule, err
	}
	return scratch.CreateRule(ctx, rule)
}

// previewStep has the service prove the rule against its own history and the other rules.
func (in *invocation) previewStep(step *applyStep) error {
	preview, err := in.service.PreviewRule(in.ctx, step.rule, codegen.Request{})
	step.NextCode = preview.Code
	// The service reports these errors only once the rule has passed its checks. The
	// rule can be saved, but has no next code to show.
	needsFields := errors.Is(err, codegen.ErrBadRequest) && strings.HasPrefix(err.Error(), "bizParams.")
	ranOut := errors.Is(err, codegen.ErrExhausted) || errors.Is(err, codegen.ErrCodeTooLong)
	if needsFields || ranOut || errors.Is(err, codegen.ErrPeriodClosed) {
		return nil
	}
	return err
}
