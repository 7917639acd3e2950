package orderpull_test

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// watcher checks what must hold at every write, in every test.
type watcher struct {
	t *testing.T

	mu     sync.Mutex
	stored map[rowstore.Key]gjson.Result
}

func watch(t *testing.T, rig *workflowtest.Rig) {
	w, around := &watcher{t: t, stored: map[rowstore.Key]gjson.Result{}}, rig.Table.Around
	rig.Table.Around = func(ctx context.Context, operation string, item rowstore.Item, apply func() error) error {
		return around(ctx, operation, item, func() error {
			w.mu.Lock()
			defer w.mu.Unlock()
			err := apply()
			if err == nil && operation == "PutItem" {
				w.check(item)
			}
			return err
		})
	}
	t.Cleanup(func() {
		wantHidden(t, "the log, an alert or a step", fmt.Sprint(rig.Log, rig.Alerts(), rig.Faults()), private...)
		if faults := rig.Faults(); len(faults) > 0 {
			t.Errorf("faults: %v", faults)
		}
	})
}

var (
	credentials = []string{shoptest.SecretMark, workflowtest.SigningSecret}
	private     = append([]string{shoptest.BuyerName, shoptest.BuyerPhone}, credentials...)
)

func wantHidden(t *testing.T, where, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if at := strings.Index(text, secret); at >= 0 {
			t.Errorf("%s shows %s: %.300s", where, secret, text[max(at-150, 0):])
		}
	}
}

func (w *watcher) check(item rowstore.Item) {
	was, is := w.stored[item.Key], gjson.ParseBytes(item.Value)
	w.stored[item.Key] = is
	wantHidden(w.t, "a row", item.Key.Partition+is.Raw, credentials...)
	switch kind, _, _ := strings.Cut(item.Key.Partition, "#"); kind {
	case "task":
		wantHidden(w.t, "a task", is.Raw, private...)
	case "tokens":
		var sealed struct {
			Sealed []byte `json:"sealed"`
		}
		if err := json.Unmarshal(item.Value, &sealed); err != nil {
			w.t.Error(err)
		}
		wantHidden(w.t, "the tokens' row", string(sealed.Sealed), credentials...)
	case "pulled":
		renumbered := was.Get("number").Str != "" && is.Get("number").Str != was.Get("number").Str
		if renumbered || is.Get("modified").Int() < was.Get("modified").Int() {
			w.t.Errorf("the order %s became %s", was.Raw, is.Raw)
		}
	case "shop":
		for stream := range was.Get("cursors").Map() {
			w.checkCursor(is.Get("tenant").Str, was.Get("cursors."+stream), is.Get("cursors."+stream))
		}
		for stream, cursor := range is.Get("cursors").Map() {
			if !was.Get("cursors." + stream).Exists() {
				w.checkCursor(is.Get("tenant").Str, gjson.Result{}, cursor)
			}
		}
	}
}

func (w *watcher) checkCursor(tenant string, was, is gjson.Result) {
	from, to := was.Get("at").Int(), is.Get("at").Int()
	window := w.stored[rowstore.KeyOf("task", "order-pull", tenant, is.Get("taskId").Str)].Get("settings")
	if to < from {
		w.t.Errorf("the cursor moved back from %s to %s", was.Raw, is.Raw)
	} else if to > from && (window.Get("to").Int() < to || from > 0 && window.Get("from").Int() > from) {
		w.t.Errorf("the cursor moved from %s to %s, but the window on record is %q", was.Raw, is.Raw, window.Raw)
	}
}
