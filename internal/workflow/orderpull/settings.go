package orderpull

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/inputrules"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	second         = strictjson.Duration(time.Second)
	minute         = strictjson.Duration(time.Minute)
	longestHistory = 20 * 365 * strictjson.Day

	// Below slowestRate, a lane's workers would have to wait longer than longestWait.
	slowestRate = 0.5
	fastestRate = 10_000
)

// compiledShop is a shop's settings, checked and with every default filled in.
type compiledShop struct {
	Settings
	connector *connector.Connector
}

func (s *Service) compile(given Settings) (*compiledShop, error) {
	var check validate.Checker
	check.Add(inputrules.Name.Check("shop", given.Shop))
	check.Add(inputrules.Remark.Optional("name", given.Name))
	check.Add(inputrules.Secret.Optional("credentials", given.Credentials))
	check.That(len(given.Streams) > 0, `streams is required, such as {"orders":{"ruleCode":"ORDER_CODE"}}`)
	if err := check.First(); err != nil {
		return nil, err
	}
	parsed, err := parseConnector(given.Connector)
	if err != nil {
		return nil, err
	}
	if err := parsed.CheckShop(given.BaseURL, given.Params, s.sender.Local); err != nil {
		return nil, validate.Errorf("%v", err)
	}
	given.CallsPerSecond = cmp.Or(given.CallsPerSecond, max(parsed.CallsPerSecond(), slowestRate))
	if rate := given.CallsPerSecond; rate < slowestRate || rate > fastestRate {
		return nil, validate.Errorf("callsPerSecond must be from %v to %v", slowestRate, fastestRate)
	}
	given.Streams = maps.Clone(given.Streams)
	for _, name := range slices.Sorted(maps.Keys(given.Streams)) {
		offered, found := parsed.Stream(name)
		if !found {
			return nil, validate.Errorf("streams has %.48q, which the connector does not offer", name)
		}
		given.Streams[name], err = given.Streams[name].withDefaults(offered)
		if err != nil {
			return nil, validate.Within("streams."+name, err)
		}
	}
	if given.Shipping != nil {
		given.Shipping, err = given.Shipping.withDefaults(parsed)
	}
	return &compiledShop{given, parsed}, validate.Within("shipping", err)
}

// parseConnector takes a preset's name as a JSON string, or a whole definition.
func parseConnector(definition []byte) (*connector.Connector, error) {
	var name string
	if len(definition) == 0 || json.Unmarshal(definition, &name) == nil {
		var found bool
		definition, found = connector.Preset(name)
		if !found {
			return nil, validate.Errorf("connector must be one of %q, or a definition", connector.Presets())
		}
	}
	parsed, err := connector.Parse(definition)
	if err != nil {
		return nil, validate.Errorf("connector: %v", err)
	}
	return parsed, nil
}

// withDefaults returns the stream with its defaults filled in, and checks it
// against what the connector offers.
func (s Stream) withDefaults(offered connector.Stream) (Stream, error) {
	history := cmp.Or(strictjson.Duration(offered.History), longestHistory)
	s.Every = cmp.Or(s.Every, new(5*minute))
	s.Delay = cmp.Or(s.Delay, new(minute))
	s.Overlap = cmp.Or(s.Overlap, new(5*minute))
	s.LongestWindow = cmp.Or(s.LongestWindow, new(7*strictjson.Day))
	s.History = cmp.Or(s.History, new(min(90*strictjson.Day, history)))
	s.PageSize = cmp.Or(s.PageSize, min(offered.MaxPageSize, 100))
	s.Details = cmp.Or(s.Details, &offered.NeedsDetail)

	var check validate.Checker
	between := func(field string, value, least, most strictjson.Duration) {
		check.That(value >= least && value <= most, "%s is %v; it must be from %v to %v", field, value, least, most)
	}
	check.Add(inputrules.ID.Check("ruleCode", s.RuleCode))
	between("every", *s.Every, second, 30*strictjson.Day)
	between("delay", *s.Delay, 0, 30*strictjson.Day)
	between("overlap", *s.Overlap, 0, strictjson.Day)
	between("longestWindow", *s.LongestWindow, minute, longestHistory)
	between("history", *s.History, 0, history)
	check.That(s.PageSize >= 1 && s.PageSize <= offered.MaxPageSize,
		"pageSize must be from 1 to %d", offered.MaxPageSize)
	check.That(!*s.Details || offered.Detail, "details is true, but the connector cannot fetch one record")
	check.That(*s.Details || !offered.NeedsDetail, "details must be true, since the connector's lists are incomplete")
	if s.Sweep != nil {
		between("sweep.every", s.Sweep.Every, minute, longestHistory)
		between("sweep.lookBack", s.Sweep.LookBack, minute, history)
	}
	if s.Billing != nil {
		check.That(len(s.Billing.Statuses) > 0,
			"billing.statuses is required: those in which an order is ready to be billed")
	}
	return s, check.First()
}

// checkReferences checks the rules, plans and secrets that a shop names. A mistake
// in one would otherwise show only later, by parking every task.
func (s *Service) checkReferences(ctx context.Context, tenant string, shop *compiledShop) error {
	for _, name := range slices.Sorted(maps.Keys(shop.Streams)) {
		stream, place := shop.Streams[name], "streams."+name
		err := s.generator.CheckRule(ctx, tenant, stream.RuleCode, stream.BizParams)
		if err == nil {
			request := codegen.Request{RuleCode: stream.RuleCode, BizParams: stream.BizParams}
			err = s.generator.Check(ctx, tenant, request)
		}
		if err != nil {
			return failure.Of(err).Within(place + ".ruleCode")
		}
		if stream.Billing == nil {
			continue
		}
		if s.billing == nil {
			return validate.Errorf("%s.billing is set, but the billing workflow is off", place)
		}
		if err := s.billing.CheckType(ctx, tenant, stream.Billing.OrderType); err != nil {
			return validate.Within(place+".billing", err)
		}
	}
	if _, err := s.session(ctx, tenant, shop); err != nil {
		return err
	}
	return s.sender.Check(ctx, tenant, shop.Webhook)
}

func snapshotKey(tenant, shop, snapshot string) rowstore.Key {
	return rowstore.KeyOf("snapshot", tenant, shop, snapshot)
}

// snapshot returns a stored copy of a shop's settings. A copy never changes, so it is cached.
func (s *Service) snapshot(ctx context.Context, tenant, shop, name string) (*compiledShop, error) {
	cacheKey := [2]string{tenant, shop + "#" + name}
	if known, found := s.snapshots.Get(cacheKey); found {
		return known, nil
	}
	row, err := rowstore.Get[Settings](ctx, s.Table, snapshotKey(tenant, shop, name))
	if err != nil {
		return nil, err
	}
	if !row.Exists() {
		return nil, fmt.Errorf("snapshot %s of shop %s is missing", name, shop)
	}
	compiled, err := s.compile(row.Value)
	if err != nil {
		return nil, failure.Permanent.Errorf(failure.Settings, "the shop's settings no longer hold: %v", err)
	}
	s.snapshots.Add(cacheKey, compiled)
	return compiled, nil
}

// currentSettings returns a shop's present settings, and a job that refers to them.
func (s *Service) currentSettings(ctx context.Context, tenant, name string) (job, *compiledShop, error) {
	shop, err := s.findShop(ctx, tenant, name)
	if err != nil {
		return job{}, nil, err
	}
	compiled, err := s.snapshot(ctx, tenant, name, shop.Snapshot)
	return shop.job(""), compiled, err
}
