package release

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/pkg/codegen"
)

// Recording is what the released code answered about one store.
type Recording struct {
	// Identity is that of the store when it was written.
	Identity string `json:"identity"`
	// Now is what the clock showed during the calls.
	Now time.Time `json:"now"`

	// These four lists were sent in this order, to one Generator.
	Reads    []Call `json:"reads"`
	Replays  []Call `json:"replays"`
	Unserved []Call `json:"unserved"`
	Next     []Call `json:"next"`
	// Alerts are those that Next raised.
	Alerts jsontext.Value `json:"alerts"`

	// AfterMargin was sent to the backup, once it was recovered with Margin and Through.
	AfterMargin []Call `json:"afterMargin"`
	Margin      int64  `json:"margin"`
	Through     string `json:"through"`
}

// ReadRecording takes [EmbeddedAnswers] or [TableAnswers].
func ReadRecording(t *testing.T, name string) *Recording {
	t.Helper()
	return decode[*Recording](t, Read(t, name), json.RejectUnknownMembers(true))
}

// CheckServes checks that a store answers and goes on as it did in the release.
func (r *Recording) CheckServes(t *testing.T, store codegen.Store) {
	var alerts []codegen.Alert
	g := r.newGenerator(t, store, func(_ context.Context, alert codegen.Alert) { alerts = append(alerts, alert) })
	must(t, g.CheckStore(t.Context()))
	t.Run("rules, counters, ledgers and audits match", func(t *testing.T) { repeat(t, g, r.Reads) })
	t.Run("keys replay", func(t *testing.T) { repeat(t, g, r.Replays) })
	t.Run("an unserved key takes one number", func(t *testing.T) { repeat(t, g, r.Unserved) })
	t.Run("counters go on, and used formats stay taken", func(t *testing.T) { repeat(t, g, r.Next) })
	t.Run("no alert is raised twice", func(t *testing.T) { wantAnswer(t, "alerts", alerts, r.Alerts) })
}

// CheckRefuses checks that a store issues nothing, for a reason that holds a text.
func (r *Recording) CheckRefuses(t *testing.T, store codegen.Store, reason string) {
	t.Helper()
	_, err := r.newGenerator(t, store, nil).Generate(t.Context(), codegen.Request{RuleCode: "INV"})
	if !errors.Is(err, codegen.ErrUnavailable) || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v, want a refusal that says %q", err, reason)
	}
}

// CheckRecoveryByMargin checks a restored copy whose original is lost.
func (r *Recording) CheckRecoveryByMargin(t *testing.T, restored codegen.Store) {
	r.CheckRefuses(t, restored, "restored")
	g := r.newGenerator(t, restored, nil)
	_, err := g.Recover(t.Context(), codegen.Recovery{Margin: r.Margin, Through: r.Through})
	must(t, err)
	repeat(t, g, r.AfterMargin)
}

// CheckRecoveryByMerge checks that a restored copy takes over from its original, and loses nothing.
func (r *Recording) CheckRecoveryByMerge(t *testing.T, restored, original codegen.Store) {
	r.CheckRefuses(t, restored, "restored")
	_, err := r.newGenerator(t, restored, nil).Recover(t.Context(), codegen.Recovery{From: original, FromIdle: true})
	must(t, err)
	r.CheckRefuses(t, original, "retired")
	r.CheckServes(t, restored)
}

func (r *Recording) newGenerator(
	t *testing.T, store codegen.Store, onAlert func(context.Context, codegen.Alert),
) *codegen.Generator {
	t.Helper()
	g, err := codegen.New(store, codegen.Options{
		TimeZone: "Asia/Shanghai",
		Now:      func() time.Time { return r.Now },
		OnAlert:  onAlert,
	})
	must(t, err)
	return g.As("李会计")
}

// repeat sends the calls again, and compares the outcomes with the recorded ones.
func repeat(t *testing.T, g *codegen.Generator, calls []Call) {
	t.Helper()
	if len(calls) == 0 {
		t.Fatal("the recording has no calls")
	}
	for i, call := range calls {
		request := call.Request
		question := fmt.Sprintf("call %d, %s %s %s", i+1, call.Method, request.RuleCode, request.IdempotencyKey)
		got, err := call.send(t.Context(), g)
		switch {
		case call.Error != 0:
			if !errors.Is(err, call.Error) {
				t.Errorf("%s: got %+v (%v), want the error %s", question, got, err, call.Error.Name())
			}
		case err != nil:
			t.Errorf("%s: %v (%v)", question, err, errors.Unwrap(err))
		default:
			wantAnswer(t, question, got, call.Answer)
		}
	}
}
