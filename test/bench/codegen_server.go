package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"uuid"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

// codegenServer is `codegen serve` on an embedded store.
type codegenServer struct {
	binary, data, marks, port string
	client                    *client.Client
	wrk                       wrk
	process                   *os.Process
}

// startCodegenServer serves a new store that has so many random keys of strictRule.
func startCodegenServer(ctx context.Context, owned *resources, keys int) (*codegenServer, error) {
	binary, buildErr := owned.build(ctx, commandPackage)
	data, dataErr := owned.directory()
	marks, marksErr := owned.directory()
	sender, wrkErr := newWrk(owned)
	port, portErr := freePort()
	caller, clientErr := client.New(urlOf(port), client.Options{})
	if err := cmp.Or(buildErr, dataErr, marksErr, wrkErr, portErr, clientErr); err != nil {
		return nil, err
	}
	s := &codegenServer{binary: binary, data: data, marks: marks, port: port, client: caller, wrk: sender}
	if err := s.addKeys(ctx, keys); err != nil {
		return nil, err
	}
	return s, s.start(ctx, owned)
}

// addKeys creates the store and its rules if need be, and issues a code to each of
// so many new UUIDs. The server must not be running.
func (s *codegenServer) addKeys(ctx context.Context, keys int) (err error) {
	store, err := boltstore.Open(s.data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	generator, err := newGenerator(store, nil)
	if err != nil {
		return err
	}
	for _, rule := range []codegen.Rule{leasedRule, strictRule, shopRule} {
		if _, err := generator.CreateRule(ctx, rule); err != nil && !errors.Is(err, codegen.ErrRuleExists) {
			return err
		}
	}
	var issued atomic.Int64
	callers, ctx := errgroup.WithContext(ctx)
	for range manyClients {
		callers.Go(func() (err error) {
			for err == nil && issued.Add(1) <= int64(keys) {
				request := codegen.Request{RuleCode: strictRule.RuleCode, IdempotencyKey: uuid.NewV4().String()}
				_, err = generator.Generate(ctx, request)
			}
			return err
		})
	}
	return callers.Wait()
}

// start returns once the server is listening, which is when it can issue.
func (s *codegenServer) start(ctx context.Context, owned *resources) error {
	server := isolated(ctx, s.binary, "serve", "--data", s.data, "--mark-dir", s.marks,
		"--time-zone", "UTC", "--addr", net.JoinHostPort(loopback, s.port))
	err := owned.serve(server, listening(s.port))
	s.process = server.Process
	return err
}

// under measures replies a second. It takes a code before and after each sample,
// to check that every reply took a number.
func (s *codegenServer) under(ctx context.Context, l load) throughputSampler {
	return func() (throughput, error) {
		before, beforeErr := s.client.GenerateBatch(ctx, l.request, 1)
		replies, result, loadErr := s.wrk.send(ctx, s.port, l)
		after, afterErr := s.client.GenerateBatch(ctx, l.request, 1)
		if err := cmp.Or(beforeErr, loadErr, afterErr); err != nil {
			return throughput{}, err
		}
		if after.ResetKey != before.ResetKey {
			// The day changed during the sample, so take another.
			return s.under(ctx, l)()
		}
		// Each client leaves a request unanswered at the end of a sample, both this one and the one before.
		taken := int64(after.Sequences[0]-before.Sequences[0]) - 1
		if taken < replies || taken > replies+int64(l.clients)+manyClients {
			return throughput{}, fmt.Errorf("%s: %d numbers were taken for %d replies",
				l.request.RuleCode, taken, replies)
		}
		return result, nil
	}
}
