package console

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"path"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/api/wire"
)

func TestAssetsNeedNoTokenAndAreRevalidated(t *testing.T) {
	v := visit(t, emptyAPI(t), tabToken)
	v.token = ""
	// A link on another site may lead to the page.
	v.ask("GET /", "", "Sec-Fetch-Site", "cross-site").is(200, "<html").has("Content-Type", "text/html; charset=utf-8")
	assets, err := assetsByPath()
	if err != nil {
		t.Fatal(err)
	}
	for name, asset := range assets {
		got := v.ask("GET "+name, "").is(200, string(asset.content)).isLockedDown()
		got.has("Cache-Control", "no-cache").has("Content-Type", asset.contentType)
		v.ask("GET "+name, "", "If-None-Match", got.header.Get("ETag")).is(304)
		extension := path.Ext(name)
		isProse := strings.Contains(strings.ToUpper(name), "LICEN") || extension == ".txt" || extension == ".md"
		if asset.contentType == textType && !isProse {
			t.Errorf("%s is served as plain text; add its extension to contentTypes", name)
		}
	}
	for _, name := range []string{"/console/", "/console/index.html", "/console/assets/", "/console/../assets.go"} {
		v.ask("GET "+name, "").is(404, `"code":404`).isLockedDown()
	}
	v.ask("POST /", "").is(405).has("Allow", "GET, HEAD")
}

func TestEveryRecipeCanBeCreatedAsServed(t *testing.T) {
	v := visit(t, emptyAPI(t), "")
	var recipes []struct {
		Title string         `json:"title"`
		Rule  jsontext.Value `json:"rule"`
	}
	got := v.ask("GET "+recipesPath, "").is(200,
		`"title":"Daily order number"`, `"example":"ORD202607150001"`, `"note":"Each ? stands for a random character."`)
	if err := json.Unmarshal([]byte(got.body), &recipes); err != nil || len(recipes) < 15 {
		t.Fatalf("got %d recipes and %v", len(recipes), err)
	}
	for _, recipe := range recipes {
		v.ask("POST "+wire.CreateRulePath, string(recipe.Rule)).is(200)
	}
}

func TestConfigNamesTheAddressThatTheBrowserUsed(t *testing.T) {
	v := visit(t, emptyAPI(t), tabToken)
	v.ask("GET "+configPath, "").is(200, `{"endpoint":"`+v.url+`","auth":"token","tenant":"acme"}`).
		isLockedDown().has("Cache-Control", "no-store")
	v.ask("GET "+configPath, "", "Host", "codes.invalid", "X-Forwarded-Proto", "https").
		is(200, `"https://codes.invalid"`)
	v.ask("POST "+configPath, "").is(405)
}

func TestAllButAssetsIsGuarded(t *testing.T) {
	service := emptyAPI(t)
	locked, open := visit(t, service, tabToken), visit(t, service, "")
	open.ask("POST "+wire.CreateRulePath, invoiceRule).is(200)
	for _, target := range []string{configPath, workflowsPath, ledgerPath + "?ruleCode=INV", wire.ListRulesPath} {
		line := "GET " + target
		locked.ask(line, "", "Sec-Fetch-Site", "same-origin").is(200)
		locked.ask(line, "", "Authorization", "").is(401)
		locked.ask(line, "", "Authorization", "Bearer guess").is(401)
		locked.ask(line, "", "Sec-Fetch-Site", "same-site").is(403)
		open.ask(line, "").is(200)
		open.ask(line, "", "Origin", "https://other.invalid").is(403)
		open.ask(line, "", "Host", "rebound.invalid").is(403)
	}
}

// Under nosniff, a browser ignores a script or a style sheet of any other type.
func TestContentTypes(t *testing.T) {
	for name, want := range map[string]string{
		"a.min.js": "text/javascript",
		"a.mjs":    "text/javascript",
		"a.css":    "text/css",
		"a.svg":    "image/svg+xml",
		"LICENSE":  "text/plain",
	} {
		if got := newAsset(name, nil).contentType; !strings.HasPrefix(got, want) {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}
