package alert

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/observe/logging"
	"github.com/codegen/codegen/internal/testkit/logtest"
	"github.com/codegen/codegen/internal/workflow/task"
)

func TestParkedTasksReachBothKindsOfWebhook(t *testing.T) {
	parked := task.Alert{
		Workflow: "billing",
		Tenant:   "acme",
		TaskID:   "bill/return/1\nPARKED: x",
		Cause:    failure.Refused,
		Reason:   "answered HTTP 400",
	}
	asLogged, err := json.Marshal(parked)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"/hook": `{"stage":"prod","parked":[` + string(asLogged) + `]}`,
		robotPath: `codegen prod: parked tasks` + "\n" +
			`PARKED: billing task "bill/return/1\nPARKED: x", tenant "acme", cause refused: "answered HTTP 400"`,
	} {
		bodies := make(chan []byte, 1)
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			bodies <- body
			fmt.Fprint(w, `{"errcode":0}`)
		})
		var log logtest.Log
		logging.New(&log).Warn("task failed", "taskId", "other")
		logging.New(&log).Warn("task parked", "parked", parked)
		forwarder := Forwarder{
			Stage:   "prod",
			Setting: func(context.Context) (string, error) { return address + path, nil },
			Log:     logging.New(t.Output()),
		}
		if err := forwarder.Handle(t.Context(), log.Subscription(t)); err != nil || len(bodies) == 0 {
			t.Fatalf("%s got no message: %v", path, err)
		}

		var robot struct {
			Text map[string]string `json:"text"`
		}
		body := <-bodies
		if err := json.Unmarshal(body, &robot); err != nil || cmp.Or(robot.Text["content"], string(body)) != want {
			t.Errorf("%s got %s, want %s", path, body, want)
		}
	}
}
