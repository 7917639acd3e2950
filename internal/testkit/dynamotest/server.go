package dynamotest

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/codegen/codegen/internal/testkit/nodeserver"
)

// EndpointVariable names the environment variable that replaces dynalite with
// a server that is already running.
const EndpointVariable = "DYNAMODB_ENDPOINT"

const startTimeout = time.Minute

//go:embed dynalite.js
var launcher string

// Start returns the URL in DYNAMODB_ENDPOINT if that is set. Otherwise it starts
// an empty dynalite on loopback, which runs until stop is called or this process
// ends. The working directory must be within the repository.
func Start() (endpoint string, stop func(), err error) {
	if endpoint := os.Getenv(EndpointVariable); endpoint != "" {
		return endpoint, func() {}, nil
	}
	dynalite := filepath.Join("tools", "node_modules", "dynalite")
	root, err := nodeserver.Find(dynalite)
	if err != nil {
		return "", nil, err
	}
	if root == "" {
		return "", nil, errors.New("dynalite is not installed: run `make test` or `npm ci --prefix tools` " +
			"in the repository, or set " + EndpointVariable + " to a running server")
	}
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	return nodeserver.Start(ctx, "dynalite", exec.Command("node", "-e", launcher, filepath.Join(root, dynalite)))
}
