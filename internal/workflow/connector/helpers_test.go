package connector_test

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
	_ "time/tzdata"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/workflow/connector"
)

// must fails the test, by a panic, on an error that the test is not about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type memoryTokens struct {
	mu     sync.Mutex
	tokens map[string]string
}

func (m *memoryTokens) Current(context.Context) (map[string]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tokens, nil
}

func (m *memoryTokens) Renew(ctx context.Context, stale map[string]string,
	refresh func(context.Context, map[string]string) (map[string]string, error),
) (map[string]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if maps.Equal(stale, m.tokens) {
		renewed, err := refresh(ctx, m.tokens)
		if err != nil {
			return nil, err
		}
		m.tokens = renewed
	}
	return m.tokens, nil
}

func preset(name string) *connector.Connector {
	definition, _ := connector.Preset(name)
	return must(connector.Parse(definition))
}

var platforms = map[string]func(shoptest.Options) *shoptest.Shop{
	"taobao":      shoptest.NewTaobao,
	"woocommerce": shoptest.NewWooCommerce,
}

func open(t *testing.T, shop *shoptest.Shop) (*shoptest.Shop, *connector.Session) {
	t.Cleanup(shop.Close)
	return shop, &connector.Session{
		Connector: preset(shop.Preset), BaseURL: shop.URL, Params: shop.Params(), Credentials: shop.Credentials(),
		Local: true, Tokens: &memoryTokens{},
	}
}

func onEachPlatform(t *testing.T, test func(*testing.T, *shoptest.Shop, *connector.Session)) {
	for name, start := range platforms {
		t.Run(name, func(t *testing.T) {
			shop, session := open(t, start(shoptest.Options{Zone: must(time.LoadLocation("Asia/Kathmandu"))}))
			test(t, shop, session)
		})
	}
}

var firstJSONBlock = regexp.MustCompile("(?s)```json\n(.*?)```")

// example returns the made-up platform in the docs, under a merge patch.
func example(patch string) []byte {
	page := must(os.ReadFile("../../../docs/workflows/connectors.md"))
	return must(jsonpatch.MergePatch(firstJSONBlock.FindSubmatch(page)[1], []byte(patch)))
}

const (
	exampleToken = "tok/en+s3cr3t=\"é &"
	exampleOrder = `{"no":"A1","state":"PAID","placed":"2026-03-01T10:00:00Z","changed":"2026-03-01T11:00:00Z",` +
		`"cents":1990,"items":[{"id":1,"sku":"TEA","count":2}]}`
)

// serve opens a session with the example connector, on a server of the test's own.
func serve(t testing.TB, patch string, handler http.HandlerFunc) *connector.Session {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &connector.Session{
		Connector: must(connector.Parse(example(patch))), BaseURL: server.URL, Local: true,
		Params: map[string]string{"store": "7"}, Credentials: map[string]string{"token": exampleToken},
		Tokens: &memoryTokens{},
	}
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

var anHourAgo = time.Now().Add(-time.Hour).Truncate(time.Second).UTC()

func window(by connector.By, from time.Time, length time.Duration) connector.Query {
	return connector.Query{Type: "orders", By: by, From: from, To: from.Add(length), Page: 1, Size: 50, WantTotal: true}
}

var anyWindow = window(connector.Modified, anHourAgo, 2*time.Hour)

func ids(page connector.Page) []string {
	var ids []string
	for _, record := range page.Records {
		ids = append(ids, record.ID)
	}
	return ids
}

func wantFailure(t *testing.T, err error, class failure.Class, cause failure.Cause, inDoubt bool) {
	t.Helper()
	failed, ok := errors.AsType[*failure.Error](err)
	if !ok || failed == nil || failed.Class != class || failed.Cause != cause || failed.InDoubt != inDoubt {
		t.Fatalf("got %#v, want class %d, cause %s, in doubt %t", err, class, cause, inDoubt)
	}
	for _, private := range []string{shoptest.SecretMark, shoptest.BuyerName, shoptest.BuyerPhone, "127.0.0.1"} {
		if strings.Contains(failed.Reason, private) {
			t.Errorf("the reason %q holds %q", failed.Reason, private)
		}
	}
}

func wantReason(t *testing.T, err error, class failure.Class, cause failure.Cause, inDoubt bool, reason string) {
	t.Helper()
	wantFailure(t, err, class, cause, inDoubt)
	wantError(t, err, reason)
}
