package fault

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	racedCodes    = 40
	racersPerCode = 8
)

// attempt is one caller's create. Its prefix tells its rule from its rivals'.
type attempt struct {
	prefix  string
	reply   apitest.Reply
	retried bool
}

func testRacingCreates(t *testing.T, c *cluster) {
	var races [racedCodes][racersPerCode]attempt
	c.underFaults(func() {
		c.runJobs(racedCodes*racersPerCode, func(caller caller, job int) (err error) {
			race, racer := job/racersPerCode, job%racersPerCode
			a := &races[race][racer]
			a.prefix = fmt.Sprintf("R%03d-", job)
			rule := numberedRule(racedCode(race), a.prefix, codegen.Strict)
			a.reply, a.retried, err = caller.send(apitest.CreateRule, rule)
			return err
		})
	})

	// Codes come first: reading rules would finish a save that was left half done.
	firstCodes := make([][]apitest.Reply, racedCodes)
	for race := range races {
		for _, process := range c.processes {
			body := fmt.Sprintf(`{"ruleCode":%q}`, racedCode(race))
			firstCodes[race] = append(firstCodes[race], process.Do(t, apitest.Generate, body))
		}
	}
	for race, attempts := range races {
		process := c.processes[race%processCount]
		rule := process.Do(t, apitest.GetRule+"?ruleCode="+racedCode(race), "").Data[codegen.Rule](t)
		if rule.Version != 1 {
			t.Errorf("rule %s was saved %d times", rule.RuleCode, rule.Version)
		}
		prefix := rule.Segments[0].(codegen.Prefix).Value
		for n, reply := range firstCodes[race] {
			reply.WantText(t, fmt.Sprintf("%s%0*d", prefix, digits, n+1))
		}
		audit := c.audit(racedCode(race))
		if want := (codegen.Tally{First: 1, Last: processCount, Issued: processCount}); audit.Tally != want {
			t.Errorf("the audit of %s has %+v, want %+v", rule.RuleCode, audit.Tally, want)
		}
		for _, a := range attempts {
			// After a 503, the winner's own retry finds the code taken.
			if a.prefix != prefix || a.retried && a.reply.Status != http.StatusOK {
				a.reply.WantError(t, http.StatusConflict, codegen.ErrRuleExists)
			} else if id := a.reply.Data[codegen.Int](t); id != rule.ID {
				t.Errorf("the creator of rule %d was given the id %d", rule.ID, id)
			}
		}
	}
	for _, process := range c.processes {
		page := process.Do(t, apitest.PageRules, "").Data[struct {
			Total int `json:"total"`
		}](t)
		if page.Total != racedCodes {
			t.Errorf("a process lists %d rules, want %d", page.Total, racedCodes)
		}
	}
}

func racedCode(race int) string { return fmt.Sprint("RACED_", race) }
