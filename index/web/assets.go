package web

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the assets
	"encoding/hex"
	"net/http"
	"time"
)

var (
	//go:embed assets/base.css
	baseStyles string
	//go:embed assets/games.css
	gameStyles string
	//go:embed assets/puzzles.css
	puzzleStyles string
	//go:embed assets/pages.js
	script string
	//go:embed assets/icon.svg
	icon string
)

// asset is a file that pages link to.
type asset struct {
	path, mediaType, version string
	content                  []byte
}

// loadAssets returns the assets by name.
func loadAssets() map[string]asset {
	assets := map[string]asset{}
	add := func(name, mediaType, content string) {
		sum := sha256.Sum256([]byte(content))
		assets[name] = asset{"/assets/" + name, mediaType, hex.EncodeToString(sum[:6]), []byte(content)}
	}
	add("pages.css", "text/css; charset=utf-8", baseStyles+gameStyles+puzzleStyles)
	add("pages.js", "text/javascript; charset=utf-8", script)
	add("icon.svg", "image/svg+xml", icon)
	return assets
}

// url changes with the content, so that browsers can keep what it names for good.
func (a asset) url() string { return a.path + "?v=" + a.version }

func (a asset) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	setSafetyHeaders(w.Header())
	w.Header().Set("Content-Type", a.mediaType)
	if r.URL.Query().Get("v") == a.version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(a.content))
}
