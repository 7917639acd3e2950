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

// job is the settings of a task. It holds ids only.
type job struct {
	Shop     string `json:"shop"`
	Snapshot string `json:"snapshot"`
	Type     string `json:"type,omitzero"`
	window
	// Total is what the window's count found, or -1 if the platform gives none.
	Total int `json:"total,omitzero"`
	// Rerun is part of its descendants' ids, so that work which is on record is done again.
	Rerun   string `json:"rerun,omitzero"`
	OrderID string `json:"orderId,omitzero"`
	// Listed is the modified time that a list gave the record.
	Listed rowstore.Millis `json:"listed,omitzero"`
	// Woken marks a ship task that a merged order's task has added.
	Woken     bool   `json:"woken,omitzero"`
	ActionKey string `json:"actionKey,omitzero"`
}

func (s *storedShop) job(businessType string) job {
	return job{Shop: s.Settings.Shop, Snapshot: s.Snapshot, Type: businessType}
}

// spec describes the job's task. The parts tell it from others of its kind and stream.
func (j job) spec(tenant, kind string, parts ...any) task.Spec {
	return task.Spec{Tenant: tenant, ID: taskID(kind, j.Shop, j.Type, j.Rerun, taskID(parts...)), Kind: kind, Group: j.Shop, Settings: j}
}

// worker is one attempt at a task.
type worker struct {
	*Service
	run     *task.Run
	job     job
	shop    *settings
	session *connector.Session
}

func (s *Service) as(work func(*worker, context.Context) error) func(context.Context, *task.Run) error {
	return func(ctx context.Context, run *task.Run) error {
		j, err := task.Read[job](run.Settings)
		if err != nil {
			return err
		}
		w := &worker{Service: s, run: run, job: j}
		// Whoever retries a task may first have mended the shop.
		if run.Restarts > 0 {
			shop, err := s.findShop(ctx, run.Tenant, j.Shop)
			if err != nil {
				return err
			}
			w.job.Snapshot = shop.Snapshot
		}
		if w.shop, err = s.snapshot(ctx, run.Tenant, j.Shop, w.job.Snapshot); err != nil {
			return err
		}
		if _, pulled := w.shop.Streams[j.Type]; j.Type != "" && !pulled {
			return failure.Permanent.Errorf(failure.Settings, "the shop no longer pulls %s", j.Type)
		}
		// A record that is in hand needs nothing more of the platform.
		if run.Kind != orderKind {
			if w.session, err = s.session(ctx, run.Tenant, w.shop); err != nil {
				return err
			}
		}
		return work(w, ctx)
	}
}

func (w *worker) stream() Stream { return w.shop.Streams[w.job.Type] }

func (w *worker) offered() connector.Stream {
	offered, _ := w.shop.connector.Stream(w.job.Type)
	return offered
}

// heed slows all of the shop's workers down when the platform throttles one.
func (w *worker) heed(ctx context.Context, err error) error {
	if failed, known := errors.AsType[*failure.Error](err); known && failed.Class == failure.Throttled {
		// The task waits whether or not the others can be told.
		_ = w.limiter(w.run.Tenant, w.job.Shop).hold(ctx, max(failed.Wait, time.Second))
	}
	return err
}

func (s *Service) session(ctx context.Context, tenant string, shop *settings) (*connector.Session, error) {
	credentials, err := s.credentials(ctx, tenant, shop.Credentials)
	if err != nil {
		return nil, err
	}
	limit, gap := s.limiter(tenant, shop.Shop), time.Duration(float64(time.Second)/shop.CallsPerSecond)
	session := &connector.Session{
		Connector: shop.connector, BaseURL: shop.BaseURL, Params: shop.Params, Credentials: credentials, Local: s.sender.Local,
		Admit: func(ctx context.Context) error { return limit.admit(ctx, gap) },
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
			`the secret %s must be a JSON object of text values, such as {"token":"..."}`, s.sender.Vault.FullName(tenant, name))
	}
	return credentials, nil
}
