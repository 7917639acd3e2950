package orderpull

import (
	"context"
	"encoding/json/jsontext"
	"errors"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/workflow/inputrules"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/webhook"
	"github.com/codegen/codegen/pkg/codegen"
)

// ordersType is the default business type, and the only one that is shipped.
const ordersType = "orders"

// Settings say how one shop is pulled. They hold no credential.
type Settings struct {
	Shop string `json:"shop"`
	Name string `json:"name,omitzero"`
	// Paused stops new windows. The cursors stay where they are, so nothing is missed.
	Paused bool `json:"paused,omitzero"`
	// Connector is the name of a preset, or a definition.
	Connector jsontext.Value `json:"connector"`
	BaseURL   string         `json:"baseUrl,omitzero"`
	Params    codegen.Params `json:"params,omitzero"`
	// Credentials names a secret that holds a JSON object.
	Credentials    string  `json:"credentials,omitzero"`
	CallsPerSecond float64 `json:"callsPerSecond,omitzero"`
	// Streams is keyed by business type: orders, refunds, returns or exchanges.
	Streams  map[string]Stream `json:"streams"`
	Webhook  *webhook.Target   `json:"webhook,omitzero"`
	Shipping *Shipping         `json:"shipping,omitzero"`
}

// Stream says how one business type is pulled. What is left out is filled in
// when the shop is saved.
type Stream struct {
	RuleCode string `json:"ruleCode"`
	// BizParams holds a fixed value for each of the rule's fields.
	BizParams codegen.Params `json:"bizParams,omitzero"`

	Every *strictjson.Duration `json:"every,omitzero"`
	// Delay keeps a window's end behind the present, since a platform's newest
	// records may not be in its lists yet.
	Delay *strictjson.Duration `json:"delay,omitzero"`
	// Overlap is how far a window reaches back into the one before.
	Overlap       *strictjson.Duration `json:"overlap,omitzero"`
	LongestWindow *strictjson.Duration `json:"longestWindow,omitzero"`
	// History is how far back the first pull goes.
	History  *strictjson.Duration `json:"history,omitzero"`
	PageSize int                  `json:"pageSize,omitzero"`
	// Details fetches each record separately, instead of taking it from the list.
	Details *bool `json:"details,omitzero"`

	Sweep   *Sweep `json:"sweep,omitzero"`
	Billing *Feed  `json:"billing,omitzero"`
}

// Sweep lists a recent span again at intervals, to find records that the platform showed late.
type Sweep struct {
	Every    strictjson.Duration `json:"every"`
	LookBack strictjson.Duration `json:"lookBack"`
}

// Feed says which records go to billing.
type Feed struct {
	OrderType string `json:"orderType"`
	// Statuses lists those in which a record is billed. It is required, since an
	// order is billed only once, and that must not happen while it is unpaid.
	Statuses []string `json:"statuses"`
	// CreatedFrom leaves out older records, which another system may have billed.
	CreatedFrom rowstore.Millis `json:"createdFrom,omitzero"`
}

// Shop is a shop's settings, and how far it has been pulled.
type Shop struct {
	Settings
	// Version, if it is sent, must be the one that is stored. The rest is read-only.
	Version    int               `json:"version,omitzero"`
	Cursors    map[string]Cursor `json:"cursors"`
	Updater    string            `json:"updater,omitzero"`
	UpdateTime rowstore.Millis   `json:"updateTime,omitzero"`
}

type storedShop struct {
	Shop
	Tenant string `json:"tenant"`
	// Snapshot names the copy of the settings that new tasks are given.
	Snapshot string `json:"snapshot"`
}

func shopKey(tenant, shop string) rowstore.Key {
	return rowstore.Key{Partition: "shop#" + tenant, Sort: shop}
}

func (s *Service) findShop(ctx context.Context, tenant, name string) (*storedShop, error) {
	if err := inputrules.Name.Check("shop", name); err != nil {
		return nil, err
	}
	row, err := rowstore.Get[storedShop](ctx, s.Table, shopKey(tenant, name))
	if err == nil && !row.Exists() {
		err = codegen.ErrNotFound.Errorf("no shop is called %q", name)
	}
	return &row.Value, err
}

// SaveShop creates a shop, or replaces its settings. Its cursors stay, and so do
// the settings of the tasks that exist.
func (s *Service) SaveShop(ctx context.Context, tenant, by string, shop Shop) (Shop, error) {
	compiled, err := s.compile(shop.Settings)
	if err == nil {
		err = s.checkReferences(ctx, tenant, compiled)
	}
	if err != nil {
		return Shop{}, err
	}
	snapshot := digest(compiled.Settings)
	copied := rowstore.New[Settings](s.Table, snapshotKey(tenant, shop.Shop, snapshot))
	copied.Value = compiled.Settings
	if err := copied.Save(ctx); err != nil && !errors.Is(err, rowstore.ErrConflict) {
		return Shop{}, err
	}

	row, err := rowstore.Get[storedShop](ctx, s.Table, shopKey(tenant, shop.Shop))
	if err != nil {
		return Shop{}, err
	}
	err = row.Update(ctx, func(stored *storedShop) (bool, error) {
		if err := inputrules.SameVersion("shop", shop.Version, stored.Version); err != nil {
			return false, err
		}
		stored.Tenant, stored.Settings, stored.Snapshot = tenant, compiled.Settings, snapshot
		stored.Updater, stored.UpdateTime = by, s.Time()
		stored.Version++
		return true, nil
	})
	return row.Value.Shop, err
}
