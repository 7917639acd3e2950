package codegen

import (
	"context"
	"fmt"
	"time"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// manageTimeout, and one more RequestTimeout to commit in, stay within the
// 25 s of a deployed function.
const manageTimeout = 16 * time.Second

// catalog is a tenant's log of saves, as far as this process has read it.
//
// Taking the next position in the log is what commits a save, so saves never
// race. Each is then settled: either copied to its rule's own key, where
// generators read it, or aborted (see [saveHeader.DiscardsPrevious]). Only the last
// can be unsettled, and whoever reads the log next settles that first.
type catalog struct {
	engine *engine
	tenant string
	mu     storeclient.Mutex

	// saves holds all that were not aborted, oldest first, as do the lists in byCode.
	saves  []*loggedSave
	byCode map[string][]*loggedSave
	// byID holds the latest save of each rule.
	byID map[Int]*loggedSave
	// created holds the ids, oldest first.
	created   []Int
	highestID Int

	// position is that of the last save read.
	position    int64
	unsettled   *loggedSave
	lastAborted bool
}

// withCatalog runs use on the tenant's catalog, brought up to date.
func (g *Generator) withCatalog(ctx context.Context, use func(context.Context, *catalog) error) error {
	ctx, cancel := context.WithTimeout(ctx, manageTimeout)
	defer cancel()
	// A catalog that was read from a replaced store is dropped here.
	if _, err := g.store.Identity(ctx); err != nil {
		return AsError(err)
	}
	c, known := g.catalogs.Get(g.tenant)
	if !known {
		c = &catalog{
			engine: g.engine, tenant: g.tenant, mu: storeclient.NewMutex(),
			byCode: map[string][]*loggedSave{}, byID: map[Int]*loggedSave{},
		}
		g.catalogs.Add(g.tenant, c)
	}
	if err := c.mu.Lock(ctx); err != nil {
		return AsError(err)
	}
	defer c.mu.Unlock()

	err := c.catchUp(ctx)
	if err == nil {
		err = use(ctx, c)
	}
	if err != nil {
		return AsError(err)
	}
	return nil
}

func (c *catalog) catchUp(ctx context.Context) error {
	for record, err := range c.engine.store.Records(ctx, keyspace.Save(c.tenant, c.position), 0) {
		if err == nil {
			err = c.read(record.Value)
		}
		if err != nil {
			return err
		}
	}
	return c.settle(ctx)
}

// read takes the next save in the log. That shows what became of the one before.
func (c *catalog) read(value []byte) error {
	next, err := decodeLoggedSave(c.tenant, value)
	if err != nil {
		return err
	}
	if next.Position != c.position+1 {
		return fmt.Errorf("save %d of %s has been removed from the store", c.position+1, describeTenant(c.tenant))
	}
	if c.unsettled != nil && !next.AfterAborted {
		c.apply(c.unsettled)
	}
	c.position, c.unsettled = next.Position, next
	return nil
}

func (c *catalog) settle(ctx context.Context) (err error) {
	last, tookEffect := c.unsettled, true
	if last == nil {
		return nil
	}
	if last.DiscardsPrevious {
		if tookEffect, err = c.engine.discardPrevious(ctx, last); err != nil {
			return err
		}
	}
	if tookEffect {
		published := driver.Record{Key: last.name.Latest(), Revision: last.Position, Value: last.encoded}
		if err := c.engine.store.Put(ctx, published); err != nil {
			return err
		}
		c.apply(last)
	}
	c.unsettled, c.lastAborted = nil, !tookEffect
	return nil
}

// apply adds a save that took effect.
func (c *catalog) apply(next *loggedSave) {
	id, code := next.Rule.ID, next.name.Code
	if latest := c.latest(code); next.Renewal && latest != nil {
		*latest = *next
		return
	}
	if c.byID[id] == nil {
		c.created = append(c.created, id)
	}
	if previous := c.latest(code); previous != nil {
		previous.discarded = next.DiscardsPrevious
	}
	c.saves, c.byCode[code] = append(c.saves, next), append(c.byCode[code], next)
	c.byID[id], c.highestID = next, max(c.highestID, id)
}

// commit stores the save that decide returns, if it returns one. When another
// process saves first, or the save is aborted, decide is asked again.
func (c *catalog) commit(ctx context.Context, decide func() (*save, error)) error {
	for attempt := 0; ; attempt++ {
		began := c.engine.now()
		saved, err := decide()
		if saved == nil || err != nil {
			return err
		}
		if tookEffect, err := c.append(ctx, saved, began); tookEffect || err != nil {
			return err
		}
		if err := c.engine.store.Backoff(ctx, attempt); err != nil {
			return err
		}
		if err := c.catchUp(ctx); err != nil {
			return err
		}
	}
}

// renew logs a rule's latest save again, as the same version.
func (c *catalog) renew(ctx context.Context, code string, change func(*save)) error {
	return c.commit(ctx, func() (*save, error) {
		latest, err := c.latest(code).load()
		if err != nil {
			return nil, err
		}
		renewal := *latest
		renewal.Renewal, renewal.DiscardsPrevious = true, false
		change(&renewal)
		return &renewal, nil
	})
}

// append tries to take the log's next position. A caller that hangs up does not
// stop it, as that could leave the save committed but not in effect.
func (c *catalog) append(ctx context.Context, saved *save, at time.Time) (tookEffect bool, err error) {
	saved.Position, saved.AfterAborted = c.position+1, c.lastAborted
	saved.Nonce = c.engine.store.RandomBytes(nonceBytes)
	value, err := saved.encode()
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeclient.RequestTimeout)
	defer cancel()
	result, err := c.engine.store.Insert(ctx, keyspace.Save(c.tenant, saved.Position), value)
	if err == nil && result.Existing == nil {
		if err = c.read(value); err == nil {
			err = c.settle(ctx)
		}
	}
	if isUnavailable(err) {
		err = &Error{
			Code:    ErrUnavailable,
			Message: "the store did not answer in time; read the rule to settle whether it was saved",
			Cause:   err,
		}
	}
	if err != nil || result.Existing != nil || c.lastAborted {
		return false, err
	}

	// This process follows the save at once, without waiting for its cache to expire.
	rule, err := c.engine.activate(c.tenant, saved)
	if err == nil {
		c.engine.cacheRule(rule, at)
	}
	return true, err
}

// latest returns the last save of a rule code, which may be a deletion, or nil.
func (c *catalog) latest(code string) *loggedSave {
	saves := c.byCode[keyspace.NormalizeCode(code)]
	if saves == nil {
		return nil
	}
	return saves[len(saves)-1]
}

// versions returns every save of a rule code, version 1 first.
func (c *catalog) versions(code string) (saves []*save, err error) {
	for _, version := range c.byCode[keyspace.NormalizeCode(code)] {
		saved, err := version.load()
		if err != nil {
			return nil, err
		}
		saves = append(saves, saved)
	}
	return saves, nil
}

func (c *catalog) live(id Int) (*save, error) {
	if latest := c.byID[id]; latest != nil && !latest.Deleted {
		return latest.load()
	}
	return nil, c.noSuchID(id)
}

func (c *catalog) liveByCode(code string) (*save, error) {
	if latest := c.latest(code); latest != nil && !latest.Deleted {
		return latest.load()
	}
	return nil, ruleNotFound(c.tenant, code)
}

func (c *catalog) noSuchID(id Int) error {
	return ErrRuleNotFound.Errorf("%s has no rule with the id %d", describeTenant(c.tenant), id)
}
