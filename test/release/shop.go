package release

import (
	"crypto/md5"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/shoptest"
)

// recordedShop is how a fake shop stood when the workflows' rows were saved.
type recordedShop struct {
	Name   string `json:"name"`
	Preset string `json:"preset"`
	URL    string `json:"url"`
	// Seed makes the shop issue the same credentials and tokens again.
	Seed   uint64            `json:"seed"`
	Secret map[string]string `json:"secret"`
	Orders []struct {
		ID      string    `json:"id"`
		Created time.Time `json:"created"`
		Lines   []struct {
			ID       string `json:"id"`
			SKU      string `json:"sku"`
			Quantity int64  `json:"quantity"`
		} `json:"lines"`
	} `json:"orders"`
	// Writes are the requests that changed the shop. Only Taobao got any.
	Writes []struct {
		Time time.Time         `json:"time"`
		Form map[string]string `json:"form"`
	} `json:"writes"`
}

// start returns a fake shop in the recorded state.
func (r recordedShop) start(t *testing.T, now func() time.Time) *shoptest.Shop {
	t.Helper()
	newShop := shoptest.NewWooCommerce
	if r.Preset == "taobao" {
		newShop = shoptest.NewTaobao
	}
	clock := now
	shop := newShop(shoptest.Options{Seed: r.Seed, Now: func() time.Time { return clock() }})
	t.Cleanup(shop.Close)
	if !maps.Equal(shop.Credentials(), r.Secret) {
		t.Fatalf("the fake shop %s no longer derives the recorded credentials from its seed", r.Name)
	}

	for _, recorded := range r.Orders {
		order := shoptest.Order{ID: recorded.ID, Created: recorded.Created}
		for _, line := range recorded.Lines {
			order.Lines = append(order.Lines, shoptest.Line{ID: line.ID, SKU: line.SKU, Quantity: line.Quantity})
		}
		shop.Place(order)
	}
	for _, write := range r.Writes {
		clock = func() time.Time { return write.Time }
		r.postToTaobao(t, shop.URL, write.Form)
	}
	clock = now
	return shop
}

// postToTaobao signs a recorded request anew, because Taobao refuses an old timestamp.
func (r recordedShop) postToTaobao(t *testing.T, baseURL string, fields map[string]string) {
	t.Helper()
	shanghai := time.FixedZone("", 8*60*60)
	form := url.Values{"timestamp": {time.Now().In(shanghai).Format(time.DateTime)}}
	for name, value := range fields {
		form.Set(name, value)
	}
	var signed strings.Builder
	for _, name := range slices.Sorted(maps.Keys(form)) {
		signed.WriteString(name + form.Get(name))
	}
	secret := r.Secret["appSecret"]
	form.Set("sign", fmt.Sprintf("%X", md5.Sum([]byte(secret+signed.String()+secret))))

	response, err := http.PostForm(baseURL+"/router/rest", form)
	must(t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode != http.StatusOK || strings.Contains(string(reply), "error_response") {
		t.Fatalf("the fake shop refused the recorded %s: %s", fields["method"], reply)
	}
}
