package codegen

import (
	"context"
	"encoding/json/v2"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// retiredStore is stamped on the rules of a store that another has taken over.
const retiredStore = "retired"

// lineage records which store the data belongs in. A restored copy has another
// identity, and old counters that would repeat codes.
//
// Every save carries its stamp, so that issuing needs no further read.
type lineage struct {
	stamp
	// Changes counts the recoveries and retirements so far.
	Changes int64 `json:"changes,omitzero"`
	// Earlier holds the identities of the stores whose data this one has in full.
	Earlier []string `json:"earlier,omitzero"`
	// Replacement is the store that a retired one was merged into.
	Replacement string `json:"heir,omitzero"`
}

// stamp is the part of the lineage that every save carries.
type stamp struct {
	Store   string   `json:"store"`
	Margins []margin `json:"margins,omitzero"`
}

// CheckStore returns ErrUnavailable, saying why, if the store is a restored copy
// that needs [Generator.Recover], or has been retired by one. Such a store can
// be read, but issues and saves nothing.
func (g *Generator) CheckStore(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, storeclient.RequestTimeout)
	defer cancel()
	if _, err := g.currentStamp(ctx); err != nil {
		return AsError(err)
	}
	return nil
}

func (e *engine) currentStamp(ctx context.Context) (stamp, error) {
	recorded, err := e.readLineage(ctx)
	if err != nil {
		return stamp{}, err
	}
	return recorded.stamp, e.checkStamp(ctx, recorded.stamp)
}

func (r *activeRule) checkStore(ctx context.Context) error { return r.engine.checkStamp(ctx, r.stamp) }

func (e *engine) checkStamp(ctx context.Context, recorded stamp) error {
	switch identity, err := e.store.Identity(ctx); {
	case err != nil || identity == recorded.Store:
		return err
	case recorded.Store == retiredStore:
		return ErrUnavailable.Errorf(
			"this store has been retired by `codegen recover`; use the one that was recovered from it")
	}
	return ErrUnavailable.Errorf("this store is a restored copy, whose old counters would repeat codes; " +
		"it issues and saves nothing until `codegen recover` has been run on it, " +
		"or `codegen adopt` if it is a data directory that was only moved")
}

// readLineage writes the first one if the store is new.
func (e *engine) readLineage(ctx context.Context) (recorded lineage, err error) {
	value, err := e.store.Get(ctx, keyspace.StoreLineage())
	if err == nil && value == nil {
		recorded.Store, err = e.store.Identity(ctx)
		if err == nil {
			err = e.writeLineage(ctx, recorded)
		}
		if err == nil {
			value, err = e.store.Get(ctx, keyspace.StoreLineage())
		}
	}
	if err == nil {
		err = json.Unmarshal(value, &recorded)
	}
	return recorded, err
}

// writeLineage takes effect only if it has more Changes than the last.
func (e *engine) writeLineage(ctx context.Context, next lineage) error {
	value, err := json.Marshal(next)
	if err != nil {
		return err
	}
	return e.store.Put(ctx, driver.Record{Key: keyspace.StoreLineage(), Revision: next.Changes, Value: value})
}
