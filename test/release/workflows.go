package release

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
)

// workflowsRecording is what the released workflows had done and answered when their rows were saved.
type workflowsRecording struct {
	Now     time.Time      `json:"now"`
	Tenant  string         `json:"tenant"`
	Webhook string         `json:"webhook"`
	Shops   []recordedShop `json:"shops"`
	// Numbers holds the codes that had been taken, by idempotency key. Some had not reached a row.
	Numbers    map[string]string `json:"numbers"`
	Deliveries []struct {
		Key      string         `json:"key"`
		Accepted bool           `json:"accepted"`
		Body     jsontext.Value `json:"body"`
	} `json:"deliveries"`
	Reads []struct {
		Target string         `json:"target"`
		Answer jsontext.Value `json:"answer"`
	} `json:"reads"`
}

// deployment is today's billing and order pull, on the released rows.
type deployment struct {
	t        *testing.T
	recorded workflowsRecording
	rig      *workflowtest.Rig
	// functions and shops are keyed by name.
	functions map[string]*workflowtest.Function
	shops     map[string]*shoptest.Shop
	// addresses replaces the recording's loopback addresses with this run's.
	addresses *strings.Replacer
}

// deploy calls load with the rows, in the form of [WorkflowsTable].
func deploy(t *testing.T, load func(rows []byte) rowstore.Table) *deployment {
	t.Helper()
	recorded := decode[workflowsRecording](t, Read(t, workflowsAnswers), json.RejectUnknownMembers(true))
	rig, err := workflowtest.New(OpenEmbedded(t, EmbeddedStore))
	must(t, err)
	t.Cleanup(rig.Close)
	rig.Pass(recorded.Now.Sub(rig.Now()))
	d := &deployment{t: t, recorded: recorded, rig: rig, shops: map[string]*shoptest.Shop{}}

	addresses := []string{recorded.Webhook, rig.Webhook(recorded.Tenant).URL}
	for _, shop := range recorded.Shops {
		d.shops[shop.Name] = shop.start(t, rig.Now)
		addresses = append(addresses, shop.URL, d.shops[shop.Name].URL)
		secret, err := json.Marshal(shop.Secret)
		must(t, err)
		rig.SetSecret(recorded.Tenant, shop.Name, string(secret))
	}
	d.addresses = strings.NewReplacer(addresses...)
	rig.Host.Table = load([]byte(d.addresses.Replace(string(Read(t, WorkflowsTable)))))

	bill, err := rig.Deploy(billing.New(rig.Host, rig.Generator, rig.Sender, 0).API())
	must(t, err)
	pull, err := rig.Deploy(orderpull.New(rig.Host, rig.Generator, rig.Sender, true).API())
	must(t, err)
	d.functions = map[string]*workflowtest.Function{"billing": bill, "order-pull": pull}
	return d
}

// ask calls a route, whose second part names the workflow.
func (d *deployment) ask[T any](target string, body any) T {
	d.t.Helper()
	function := d.functions[strings.Split(target, "/")[2]]
	data, err := workflowtest.Ask[T](d.t.Context(), function, d.recorded.Tenant, target, body)
	if err != nil {
		d.t.Fatalf("%s: %v", target, err)
	}
	return data
}

// list returns a list that fits one page. The target must have a query.
func (d *deployment) list[T any](target string) []T {
	d.t.Helper()
	page := d.ask[struct {
		List   []T    `json:"list"`
		Cursor string `json:"cursor"`
	}](target+"&limit=200", nil)
	if page.Cursor != "" {
		d.t.Fatalf("%s has more than one page", target)
	}
	return page.List
}

// tasks returns the ids of a workflow's tasks in a state.
func (d *deployment) tasks(workflow, state string) (ids []string) {
	d.t.Helper()
	type summary struct {
		ID string `json:"id"`
	}
	for _, found := range d.list[summary]("/base/" + workflow + "/task/page?state=" + state) {
		ids = append(ids, found.ID)
	}
	return ids
}

// settle runs the schedules until no task is pending. Before each tick it moves
// the clock past any lease, lock or pause.
func (d *deployment) settle() {
	d.t.Helper()
	var pending []string
	for range 10 {
		d.rig.Pass(5 * time.Minute)
		// Order pull goes first, because it feeds billing.
		for _, workflow := range []string{"order-pull", "billing"} {
			must(d.t, d.functions[workflow].Tick(d.t.Context(), task.Retries))
			must(d.t, d.functions[workflow].Tick(d.t.Context(), task.New))
		}
		pending = append(d.tasks("billing", "pending"), d.tasks("order-pull", "pending")...)
		if len(pending) == 0 {
			return
		}
	}
	d.t.Fatalf("these tasks never finish: %q; faults: %v", pending, d.rig.Faults())
}
