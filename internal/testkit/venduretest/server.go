// Package venduretest runs a real Vendure on loopback, as a separate process.
// `make vendure` installs it.
package venduretest

import (
	"context"
	"crypto/rand"
	"errors"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/codegen/codegen/internal/testkit/nodeserver"
)

const (
	// Preset names the connector that fits the shop.
	Preset = "vendure"

	startTimeout = 3 * time.Minute
)

// Shop is a running Vendure. It is safe for concurrent use.
type Shop struct {
	// URL is the shop's base URL.
	URL string

	stop             func()
	admin            *client
	password         string
	variantIDs       map[string]string
	shippingMethodID string
}

const username = "superadmin"

// Start returns a shop that sells [SKUs] and has no orders. It runs until Close
// or the end of this process. The working directory must be within the repository.
func Start(ctx context.Context) (*Shop, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	s := &Shop{password: rand.Text()}
	if err := s.launch(ctx); err != nil {
		return nil, err
	}
	var err error
	s.admin, err = s.logIn(ctx)
	if err == nil {
		err = s.stock(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the process, and the data with it.
func (s *Shop) Close() { s.stop() }

// Credentials returns what the preset needs.
func (s *Shop) Credentials() map[string]string {
	return map[string]string{"username": username, "password": s.password}
}

func (s *Shop) launch(ctx context.Context) error {
	installation := filepath.Join("tools", "vendure")
	root, err := nodeserver.Find(filepath.Join(installation, "node_modules", "@vendure", "core"))
	if err != nil {
		return err
	}
	if root == "" {
		return errors.New("no Vendure is installed: run `make vendure` in the repository")
	}
	node := exec.Command("node", "server.mjs")
	node.Dir = filepath.Join(root, installation)
	node.Env = append(node.Environ(),
		"VENDURE_DISABLE_TELEMETRY=true",
		"TZ=UTC",
		"SUPERADMIN_USERNAME="+username,
		"SUPERADMIN_PASSWORD="+s.password,
	)
	s.URL, s.stop, err = nodeserver.Start(ctx, "Vendure", node)
	return err
}
