package cli

import (
	"net/http"
	"strings"
	"testing"
)

func TestAWorkflowThatIsOffSaysHowToTurnItOn(t *testing.T) {
	c := newShell(t, "")
	c.run(exitRefused, "billing orders").says("billing workflow is off", `"billing": true`, "WORKFLOWS=billing")
	c.run(exitRefused, "billing submit", c.file("o.json", "{}")).says("billing workflow is off")
	if out := c.run(exitRefused, "pull retry a b"); strings.Count(out.stderr, `"orderPull": true`) != 1 {
		t.Errorf("it should be said once: %s", out.stderr)
	}
	c.intercept.Store(new(func(w http.ResponseWriter, _ *http.Request) bool {
		http.Error(w, `{"message":"Not Found"}`, http.StatusNotFound)
		return true
	}))
	c.run(exitRefused, "pull shop tmall").says("order-pull workflow is off")
}
