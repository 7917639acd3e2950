package console

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/console/cookbook"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/pkg/codegen"
)

//go:embed assets
var embedded embed.FS

const (
	jsonType = "application/json"
	textType = "text/plain; charset=utf-8"
)

// contentTypes is used instead of package mime, which asks the system: some Windows
// machines report .js as plain text, and browsers then refuse to run it.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".mjs":  "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".json": jsonType,
	".svg":  "image/svg+xml",
	".png":  "image/png",
	".ico":  "image/x-icon",
}

type asset struct {
	content           []byte
	contentType, etag string
}

func newAsset(name string, content []byte) asset {
	digest := sha256.Sum256(content)
	return asset{
		content:     content,
		contentType: cmp.Or(contentTypes[path.Ext(name)], textType),
		etag:        fmt.Sprintf(`"%x"`, digest[:16]),
	}
}

// assetsByPath is built on the first request, so that it does not slow the start of
// commands that serve no console.
var assetsByPath = sync.OnceValues(func() (map[string]asset, error) {
	recipes, err := recipesJSON()
	if err != nil {
		return nil, err
	}
	assets := map[string]asset{recipesPath: newAsset(recipesPath, recipes)}
	err = fs.WalkDir(embedded, "assets", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		urlPath := prefix + strings.TrimPrefix(name, "assets/")
		if name == "assets/index.html" {
			urlPath = "/"
		}
		content, err := embedded.ReadFile(name)
		assets[urlPath] = newAsset(name, content)
		return err
	})
	return assets, err
})

func recipesJSON() ([]byte, error) {
	type servedRecipe struct {
		Title   string         `json:"title"`
		Note    string         `json:"note"`
		Rule    jsontext.Value `json:"rule"`
		Example string         `json:"example"`
	}
	recipes, err := cookbook.Recipes()
	if err != nil {
		return nil, err
	}
	list := make([]servedRecipe, len(recipes))
	for i, recipe := range recipes {
		list[i] = servedRecipe{
			Title:   recipe.Title,
			Note:    recipe.Note,
			Rule:    jsontext.Value(recipe.Rule),
			Example: recipe.Calls[0].Code,
		}
	}
	return json.Marshal(list)
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	assets, err := assetsByPath()
	asset, found := assets[r.URL.Path]
	switch {
	case err != nil:
		refuse(w, codegen.ErrInternal, "the console was built wrongly: %v", err)
	case !found:
		refuse(w, codegen.ErrNotFound, "the console has no file %.100q", r.URL.Path)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		server.Send(w, api.WrongMethod(r.Method, "GET, HEAD"))
	default:
		w.Header().Set("Content-Type", asset.contentType)
		// File names stay the same across releases, so browsers must revalidate each time.
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", asset.etag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(asset.content))
	}
}
