package server_test

import (
	"crypto/rand"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

const getBackup = "GET /backup HTTP/1.1\r\nHost: localhost\r\n\r\n"

func backupHandler(t *testing.T, token string) *server.Handler {
	t.Helper()
	store, err := boltstore.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	// A backup is compressed, so only random text makes it large.
	for _, partition := range []string{"p", "q"} {
		large := driver.Record{Key: driver.Key{Partition: partition, Sort: "s"}}
		for len(large.Value) < 300<<10 {
			large.Value = append(large.Value, rand.Text()...)
		}
		if err := store.Put(t.Context(), large); err != nil {
			t.Fatal(err)
		}
	}
	return newHandler(t, token).WithBackup(store, quiet)
}

func TestBackupIsGuarded(t *testing.T) {
	open, locked := targetOf(t, backupHandler(t, "")), targetOf(t, backupHandler(t, "secret"))
	open.Do(t, "GET /backup", "", "Host: other.example").WantError(t, 403, codegen.ErrForbidden)
	open.Do(t, "GET /backup", "", "Sec-Fetch-Site: cross-site").WantError(t, 403, codegen.ErrForbidden)
	open.Do(t, "POST /backup", "").WantError(t, 405, codegen.ErrMethodNotAllowed)
	locked.Do(t, "GET /backup", "").WantError(t, 401, codegen.ErrUnauthorized)
	locked.Do(t, "GET /backup", "", "Authorization: Bearer secret").
		WantHeader(t, "Content-Type", "application/octet-stream")
}

func TestSlowBackupOutlastsTheWriteTimeoutAndExcludesOthers(t *testing.T) {
	onBothCarriers(t, func(t *testing.T, serve carrier) {
		running := serve.start(t, backupHandler(t, ""), nil)
		response, err := http.ReadResponse(running.connect(t).send(getBackup).replies, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()

		running.connect(t).send(getBackup).reply().WantError(t, 503, codegen.ErrUnavailable, "another backup")

		start := time.Now()
		for left := response.ContentLength; left > 0; left -= 32 << 10 {
			time.Sleep(10 * time.Second)
			if _, err := io.CopyN(io.Discard, response.Body, min(left, 32<<10)); err != nil {
				t.Fatalf("cut off after %v: %v", time.Since(start), err)
			}
		}
		if took := time.Since(start); took < time.Minute {
			t.Errorf("the download took only %v", took)
		}
	})
}

func TestAbandonedBackupMakesWayForTheNext(t *testing.T) {
	onBothCarriers(t, func(t *testing.T, serve carrier) {
		running := serve.start(t, backupHandler(t, ""), nil)
		for _, abandon := range []func(rawConn){
			func(hangingUp rawConn) { _ = hangingUp.Close() },
			func(rawConn) { time.Sleep(31 * time.Second) },
		} {
			first := running.connect(t).send(getBackup)
			synctest.Wait()
			abandon(first)
			synctest.Wait()
			next := running.connect(t).send(getBackup).reply()
			if next.Status != http.StatusOK || len(next.Body) < 300<<10 {
				t.Errorf("the next backup got %d and %d bytes", next.Status, len(next.Body))
			}
		}
	})
}
