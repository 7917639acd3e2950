package codegen

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// manageBudget, with a last requestBudget to commit in, stays within the
// 25 s of a deployed function.
const manageBudget = 16 * time.Second

// catalog is a tenant's log of saves, as far as this process has read it.
//
// Taking the next position in the log is what commits a save, so saves never
// race. Each is then settled: published under its rule's own key, where
// generators read it, or found void. Only the last can be unsettled, and whoever
// reads the log next finishes that first.
type catalog struct {
	engine *engine
	tenant string
	using  turn

	// saves holds all that are not void, oldest first, as do the lists in byCode.
	saves  []*logged
	byCode map[string][]*logged
	// byID holds the latest save of each rule.
	byID map[Int]*logged
	// created holds the ids, oldest first.
	created   []Int
	highestID Int

	position  int64
	unsettled *logged
	lastVoid  bool
}

// withCatalog runs use on the tenant's catalog, brought up to date.
func (g *Generator) withCatalog(ctx context.Context, use func(context.Context, *catalog) error) error {
	ctx, cancel := context.WithTimeout(ctx, manageBudget)
	defer cancel()
	// A catalog that was read from a replaced store is dropped here.
	if _, err := g.identity(ctx); err != nil {
		return err
	}
	c, known := g.catalogs.Get(g.tenant)
	if !known {
		c = &catalog{engine: g.engine, tenant: g.tenant, using: newTurn(), byCode: map[string][]*logged{}, byID: map[Int]*logged{}}
		g.catalogs.Add(g.tenant, c)
	}
	if err := c.using.take(ctx); err != nil {
		return err
	}
	defer c.using.release()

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
	for record, err := range c.engine.records(ctx, saveKey(c.tenant, c.position), 0) {
		if err == nil {
			err = c.read(record.Value)
		}
		if err != nil {
			return err
		}
	}
	return c.settle(ctx)
}

func (c *catalog) read(value []byte) error {
	next, err := decodeLogged(c.tenant, value)
	if err != nil {
		return err
	}
	if next.Position != c.position+1 {
		return fmt.Errorf("save %d of %s has been removed from the store", c.position+1, describeTenant(c.tenant))
	}
	if c.unsettled != nil && !next.AfterVoid {
		c.apply(c.unsettled)
	}
	c.position, c.unsettled = next.Position, next
	return nil
}

func (c *catalog) settle(ctx context.Context) (err error) {
	last, stands := c.unsettled, true
	if last == nil {
		return nil
	}
	if last.Seals {
		if stands, err = c.engine.seal(ctx, last); err != nil {
			return err
		}
	}
	if stands {
		if err := c.engine.put(ctx, driver.Record{Key: last.name.ruleKey(), Revision: last.Position, Value: last.encoded}); err != nil {
			return err
		}
		c.apply(last)
	}
	c.unsettled, c.lastVoid = nil, !stands
	return nil
}

func (c *catalog) apply(next *logged) {
	id, code := next.Rule.ID, next.name.code
	if latest := c.latest(code); next.Renewal && latest != nil {
		*latest = *next
		return
	}
	if c.byID[id] == nil {
		c.created = append(c.created, id)
	}
	if previous := c.latest(code); previous != nil {
		previous.sealed = next.Seals
	}
	c.saves, c.byCode[code] = append(c.saves, next), append(c.byCode[code], next)
	c.byID[id], c.highestID = next, max(c.highestID, id)
}

// commit stores the save that decide returns, if it returns one. When another
// process saves first, or the save turns out void, decide is asked again.
func (c *catalog) commit(ctx context.Context, decide func() (*save, error)) error {
	for attempt := 0; ; attempt++ {
		began := c.engine.now()
		saved, err := decide()
		if saved == nil || err != nil {
			return err
		}
		if stands, err := c.append(ctx, saved, began); stands || err != nil {
			return err
		}
		if err := c.engine.backoff(ctx, attempt); err != nil {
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
		renewal.Renewal, renewal.Seals = true, false
		change(&renewal)
		return &renewal, nil
	})
}

// append tries to take the log's next position. A caller that hangs up does not
// stop it, as that could leave the save committed but not in effect.
func (c *catalog) append(ctx context.Context, saved *save, at time.Time) (stands bool, err error) {
	saved.Position, saved.AfterVoid, saved.Nonce = c.position+1, c.lastVoid, c.engine.randomBytes(nonceBytes)
	value, err := saved.encode()
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestBudget)
	defer cancel()
	result, err := c.engine.insert(ctx, saveKey(c.tenant, saved.Position), value)
	if err == nil && result.rival == nil {
		if err = c.read(value); err == nil {
			err = c.settle(ctx)
		}
	}
	if errors.Is(err, ErrUnavailable) {
		err = &Error{Code: ErrUnavailable, Message: "the store did not answer in time; read the rule to settle whether it was saved", Cause: err}
	}
	if err != nil || result.rival != nil || c.lastVoid {
		return false, err
	}

	// This process obeys at once.
	rule, err := c.engine.activate(c.tenant, saved)
	if err == nil {
		c.engine.cacheRule(rule, at)
	}
	return true, err
}

// latest returns the last save of a rule code, which may be a deletion, or nil.
func (c *catalog) latest(code string) *logged {
	saves := c.byCode[foldRuleCode(code)]
	if saves == nil {
		return nil
	}
	return saves[len(saves)-1]
}

// versions returns every save of a rule code, version 1 first.
func (c *catalog) versions(code string) (saves []*save, err error) {
	for _, version := range c.byCode[foldRuleCode(code)] {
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
