package codegen

import (
	"cmp"
	"context"
	"hash/crc32"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
	"github.com/codegen/codegen/pkg/codegen/internal/wallclock"
)

// The most of each that a process keeps. What is evicted is read again.
const (
	cachedRules     = 20_000
	cachedPastRules = 1_000
	cachedCatalogs  = 2_000
)

// Store is where a [Generator] keeps its rules and counters: a boltstore for one
// process, or a dynamostore for any number of them. Package driver has the details.
type Store = driver.Store

// Options are the settings of a [Generator].
type Options struct {
	// TimeZone is the IANA zone given to new rules that name none. If it is
	// empty, each rule must name its own. On a host with no zone files, import
	// time/tzdata.
	TimeZone string
	// Logger gets what no caller is told, such as a store that is down while
	// cached rules serve. The default is [slog.Default].
	Logger *slog.Logger
	// OnAlert is told when a counter passes its rule's WarnAt, and when it runs
	// out: once each, in one of the processes that set it. It runs within a
	// request, so it must not block.
	OnAlert func(context.Context, Alert)
	// Now replaces the clock, for tests.
	Now func() time.Time
}

// Generator issues codes and manages rules for one tenant. It is safe for
// concurrent use, and any number of them may share a [Store]. Keep one for the
// life of the process: it holds the cached rules and the leased numbers.
type Generator struct {
	*engine
	tenant string
	// tenantHash spreads tenants over the rules' slots.
	tenantHash uint
	actor      string
}

// engine is the state that a Generator shares with those derived from it.
type engine struct {
	store     *storeclient.Client
	allocator *allocator.Allocator
	timeZone  string
	logger    *slog.Logger
	onAlert   func(context.Context, Alert)
	now       func() time.Time
	// nowMicros is now in Unix microseconds, which is faster to read.
	nowMicros func() int64

	fastPaths [ruleSlots]atomic.Pointer[fastPath]
	// recentRules holds some of rules, to be found without its lock.
	recentRules [ruleSlots]atomic.Pointer[cachedRule]
	sources     [sourceSets][slotsPerSet]atomic.Pointer[source]
	rules       *lru.Cache[keyspace.Rule, *cachedRule]
	pastRules   *lru.Cache[driver.Key, *activeRule]
	catalogs    *lru.Cache[string, *catalog]
}

// New returns a Generator for the default tenant. It makes no call to the store.
func New(store Store, options Options) (*Generator, error) {
	if options.TimeZone != "" {
		if err := CheckTimeZone(options.TimeZone); err != nil {
			return nil, err
		}
	}
	e := &engine{
		timeZone:  options.TimeZone,
		logger:    cmp.Or(options.Logger, slog.Default()),
		onAlert:   options.OnAlert,
		now:       time.Now,
		nowMicros: wallclock.Micros,
		rules:     newCache[keyspace.Rule, *cachedRule](cachedRules, markEvicted),
		pastRules: newCache[driver.Key, *activeRule](cachedPastRules, nil),
		catalogs:  newCache[string, *catalog](cachedCatalogs, nil),
	}
	if options.Now != nil {
		e.now = options.Now
		e.nowMicros = func() int64 { return options.Now().UnixMicro() }
	}
	e.store = storeclient.New(store, e.now)
	e.store.OnReplaced = e.forget
	e.allocator = allocator.New(e.store, e.logger)
	return &Generator{engine: e}, nil
}

// forget drops all that was read from a store that has been replaced.
func (e *engine) forget() {
	e.rules.Purge()
	e.pastRules.Purge()
	e.catalogs.Purge()
	e.allocator.Forget()
	for slot := range e.fastPaths {
		e.fastPaths[slot].Store(nil)
	}
}

// isWordOr reports whether text has only ASCII letters, digits, _ and the others
// given. Regular expressions are avoided here, as compiling them slows a cold start.
func isWordOr(others, text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		isWord := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
		return !isWord && !strings.ContainsRune(others, r)
	})
}

// CheckTenant returns ErrBadRequest unless a name has at most 64 ASCII letters,
// digits and _ - . : @.
func CheckTenant(name string) error {
	if len(name) > 64 || !isWordOr(".:@-", name) {
		return ErrBadRequest.Errorf(
			"the tenant id is %.80q; it may have at most 64 ASCII letters, digits and _ - . : @", name)
	}
	return nil
}

// ForTenant returns a Generator whose rules, counters and keys are apart from
// those of every other tenant. The name must pass [CheckTenant], and its case
// matters. The empty name is the default tenant.
func (g *Generator) ForTenant(name string) (*Generator, error) {
	if name == g.tenant {
		return g, nil
	}
	if err := CheckTenant(name); err != nil {
		return nil, err
	}
	hash := uint(crc32.ChecksumIEEE([]byte(name)))
	return &Generator{engine: g.engine, tenant: name, tenantHash: hash, actor: g.actor}, nil
}

// As returns a Generator that records actor as the author of its changes.
func (g *Generator) As(actor string) *Generator {
	acting := *g
	acting.actor = strings.ToValidUTF8(actor, "\uFFFD")
	return &acting
}

func (g *Generator) ruleNamed(code string) keyspace.Rule { return keyspace.RuleNamed(g.tenant, code) }

func newCache[K comparable, V any](size int, onEvict func(K, V)) *lru.Cache[K, V] {
	cache, err := lru.NewWithEvict(size, onEvict)
	if err != nil {
		panic(err) // only for a size below 1
	}
	return cache
}
