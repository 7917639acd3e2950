package orderpull

import (
	"context"
	"errors"
	"time"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/pkg/codegen"
)

// job is the input of a task, stored as its settings. It holds only ids and times.
type job struct {
	Shop     string `json:"shop"`
	Snapshot string `json:"snapshot"`
	Type     string `json:"type,omitzero"`
	window
	// Total is what the window's count found, or -1 if the platform gives none.
	Total int `json:"total,omitzero"`
	// Rerun is set for a backfill or a retried count. It goes into the ids of the
	// tasks that follow, so that work which was done before is done again.
	Rerun   string `json:"rerun,omitzero"`
	OrderID string `json:"orderId,omitzero"`
	// Listed is the modified time that a list gave the record.
	Listed rowstore.Millis `json:"listed,omitzero"`
	// Woken marks a ship task that was added because all of its merged orders are
	// complete. It need not wake the others in turn.
	Woken     bool   `json:"woken,omitzero"`
	ActionKey string `json:"actionKey,omitzero"`
}

func (s *storedShop) job(businessType string) job {
	return job{Shop: s.Settings.Shop, Snapshot: s.Snapshot, Type: businessType}
}

// spec describes the job's task. The parts distinguish its id from those of other
// tasks of the same kind and stream.
func (j job) spec(tenant, kind string, parts ...any) task.Spec {
	id := taskID(kind, j.Shop, j.Type, j.Rerun, taskID(parts...))
	return task.Spec{Tenant: tenant, ID: id, Kind: kind, Group: j.Shop, Settings: j}
}

// worker is one attempt at a task.
type worker struct {
	*Service
	run     *task.Run
	job     job
	shop    *compiledShop
	session *connector.Session
}

// withWorker adapts a worker's method to [task.Kind].
func (s *Service) withWorker(work func(*worker, context.Context) error) func(context.Context, *task.Run) error {
	return func(ctx context.Context, run *task.Run) error {
		w, err := s.newWorker(ctx, run)
		if err != nil {
			return err
		}
		return work(w, ctx)
	}
}

func (s *Service) newWorker(ctx context.Context, run *task.Run) (*worker, error) {
	job, err := task.Read[job](run.Settings)
	if err != nil {
		return nil, err
	}
	// Whoever retried the task may have fixed the shop first, so use its latest settings.
	if run.Restarts > 0 {
		latest, err := s.findShop(ctx, run.Tenant, job.Shop)
		if err != nil {
			return nil, err
		}
		job.Snapshot = latest.Snapshot
	}
	shop, err := s.snapshot(ctx, run.Tenant, job.Shop, job.Snapshot)
	if err != nil {
		return nil, err
	}
	if _, pulled := shop.Streams[job.Type]; job.Type != "" && !pulled {
		return nil, failure.Permanent.Errorf(failure.Settings, "the shop no longer pulls %s", job.Type)
	}
	w := &worker{Service: s, run: run, job: job, shop: shop}
	// An order task never calls the platform, so it needs no credentials.
	if run.Kind != orderKind {
		w.session, err = s.session(ctx, run.Tenant, shop)
	}
	return w, err
}

func (w *worker) stream() Stream { return w.shop.Streams[w.job.Type] }

// offered is what the connector can do for the job's business type.
func (w *worker) offered() connector.Stream {
	offered, _ := w.shop.connector.Stream(w.job.Type)
	return offered
}

// backOffIfThrottled pauses all of the shop's workers if err says that the platform
// is throttling. It returns err.
func (w *worker) backOffIfThrottled(ctx context.Context, err error) error {
	if failed, known := errors.AsType[*failure.Error](err); known && failed.Class == failure.Throttled {
		// This task waits even if the pause cannot be stored for the others.
		_ = w.limiter(w.run.Tenant, w.job.Shop).pause(ctx, max(failed.Wait, time.Second))
	}
	return err
}

func (s *Service) session(ctx context.Context, tenant string, shop *compiledShop) (*connector.Session, error) {
	credentials, err := s.credentials(ctx, tenant, shop.Credentials)
	if err != nil {
		return nil, err
	}
	limiter := s.limiter(tenant, shop.Shop)
	gap := time.Duration(float64(time.Second) / shop.CallsPerSecond)
	session := &connector.Session{
		Connector:   shop.connector,
		BaseURL:     shop.BaseURL,
		Params:      shop.Params,
		Credentials: credentials,
		Local:       s.sender.Local,
		Admit:       func(ctx context.Context) error { return limiter.admit(ctx, gap) },
	}
	if origin := session.TokenOrigin(); origin != nil {
		session.Tokens, err = s.tokenStore(tenant, origin)
	}
	return session, err
}

func (s *Service) credentials(ctx context.Context, tenant, name string) (credentials codegen.Params, _ error) {
	if name == "" {
		return nil, nil
	}
	secret, err := s.sender.Vault.Read(ctx, tenant, name)
	if err != nil {
		return nil, err
	}
	// The decoder's error could quote the secret.
	if strictjson.Decode([]byte(secret), &credentials) != nil {
		return nil, failure.Permanent.Errorf(failure.Credentials,
			`the secret %s must be a JSON object of text values, such as {"token":"..."}`,
			s.sender.Vault.FullName(tenant, name))
	}
	return credentials, nil
}
