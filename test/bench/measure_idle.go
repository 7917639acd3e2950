package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

const idleConnections = 1000

// measureIdleConnections has each connection take the largest batch, and stay open.
func measureIdleConnections(ctx context.Context) ([]row, error) {
	var owned resources
	defer owned.close()
	server, err := startCodegenServer(ctx, &owned, 0)
	if err != nil {
		return nil, err
	}
	before, err := server.megabytes("VmRSS:")
	if err != nil {
		return nil, err
	}
	body := fmt.Sprintf(`{"ruleCode":%q,"count":%d}`, leasedRule.RuleCode, codegen.MaxBatch)
	for range idleConnections {
		// A transport of its own keeps each connection open, and unshared.
		caller := &http.Client{Transport: &http.Transport{}}
		owned.onClose(caller.CloseIdleConnections)
		response, err := caller.Post(urlOf(server.port)+wire.BatchPath, "application/json", strings.NewReader(body))
		if err != nil {
			return nil, err
		}
		_, err = io.Copy(io.Discard, response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil || response.StatusCode != http.StatusOK {
			return nil, errors.Join(fmt.Errorf("a batch got status %d", response.StatusCode), err)
		}
	}
	atOnce, atOnceErr := server.megabytes("VmRSS:")
	time.Sleep(3 * time.Second)
	later, laterErr := server.megabytes("VmRSS:")
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", server.process.Pid))
	if err == nil && len(open) < idleConnections {
		err = fmt.Errorf("the server has only %d files open", len(open))
	}
	const what = "1,000 idle connections, after 10,000 codes each: "
	return []row{
		{what: what + "memory added, at once", ours: atOnce - before, unit: " MB", target: below(60)},
		{what: what + "the whole server's, 3 s later", ours: later, unit: " MB", target: below(60)},
	}, cmp.Or(atOnceErr, laterErr, err)
}
