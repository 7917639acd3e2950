package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

const (
	gaplessTable = "CREATE TABLE counter (name text PRIMARY KEY, n bigint NOT NULL); " +
		"INSERT INTO counter VALUES ('invoice', 0)"
	gaplessUpdate = "UPDATE counter SET n = n + 1 WHERE name = 'invoice' RETURNING n;"
	nobody        = 65534
)

// postgres is a temporary PostgreSQL cluster on loopback.
type postgres struct{ programs, directory, port, password string }

// findPostgres returns the directory of the programs, which Debian keeps off PATH.
func findPostgres() (string, error) {
	initdb := "initdb"
	if installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(installed) > 0 {
		initdb = installed[len(installed)-1]
	}
	if err := needPrograms("postgresql", initdb); err != nil {
		return "", err
	}
	initdb, err := exec.LookPath(initdb)
	return filepath.Dir(initdb), err
}

// startPostgres returns a sampler that takes gapless numbers from one row.
func startPostgres(ctx context.Context, owned *resources, programs string, clients int) (sampler, error) {
	directory, directoryErr := owned.directory()
	port, portErr := freePort()
	if err := cmp.Or(directoryErr, portErr); err != nil {
		return nil, err
	}
	p := postgres{programs, directory, port, rand.Text()}
	if err := p.create(ctx); err != nil {
		return nil, err
	}
	server := p.command(ctx, "postgres", "-D", "data", "-h", loopback, "-p", port, "-k", "",
		"-c", "fsync=on", "-c", "synchronous_commit=on")
	err := owned.serve(server, func() error {
		_, err := p.query(ctx, gaplessTable)
		return err
	})

	var total int64
	return func() (float64, error) {
		replies, perSecond, err := p.send(ctx, clients)
		if err != nil {
			return 0, err
		}
		total += replies
		counted, err := p.query(ctx, "SELECT n FROM counter")
		if err == nil && counted != strconv.FormatInt(total, 10) {
			err = fmt.Errorf("PostgreSQL counted %s for %d replies", counted, total)
		}
		return perSecond, err
	}, err
}

func (p postgres) create(ctx context.Context) error {
	if os.Geteuid() == 0 {
		if err := os.Chown(p.directory, nobody, nobody); err != nil {
			return err
		}
	}
	for name, text := range map[string]string{"password": p.password, "update.sql": gaplessUpdate} {
		// The directory is closed to other users.
		if err := os.WriteFile(filepath.Join(p.directory, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	_, err := outputOf(p.command(ctx, "initdb",
		"--pgdata=data", "--username=bench", "--pwfile=password", "--auth=scram-sha-256"))
	return err
}

func (p postgres) send(ctx context.Context, clients int) (replies int64, perSecond float64, err error) {
	output, err := outputOf(p.command(ctx, "pgbench", "--no-vacuum", "--protocol=prepared", "--file=update.sql",
		"--time=1", "--client="+strconv.Itoa(clients)))
	if err != nil {
		return 0, 0, err
	}
	err = cmp.Or(scanAfter(output, "actually processed:", &replies), scanAfter(output, "tps =", &perSecond))
	return replies, perSecond, err
}

func (p postgres) query(ctx context.Context, sql string) (string, error) {
	return outputOf(p.command(ctx, "psql", "--no-psqlrc", "--tuples-only", "--command", sql))
}

func (p postgres) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := isolated(ctx, filepath.Join(p.programs, program), args...)
	command.Dir = p.directory
	command.Env = append(command.Env,
		"PGHOST="+loopback, "PGPORT="+p.port, "PGUSER=bench", "PGPASSWORD="+p.password, "PGDATABASE=postgres")
	// PostgreSQL refuses to run as root.
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command
}
