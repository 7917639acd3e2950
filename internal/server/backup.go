package server

import (
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"sync"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

// BackupPath downloads the embedded store. It spans all tenants, so it is no
// route of the API, and only `codegen serve` has it.
const BackupPath = "/backup"

// WithBackup mounts GET [BackupPath] on the handler, behind its guard, and returns it.
func (h *Handler) WithBackup(store codegen.Store, log *slog.Logger) *Handler {
	backups := &backupHandler{store: store, guard: h.guard, log: log}
	return h.Mount(func(path string) bool { return path == BackupPath }, backups)
}

var (
	errNoBackups = codegen.ErrBadRequest.Errorf(
		"this server is on DynamoDB, which keeps its own backups; use point-in-time recovery")
	errBackupRunning = codegen.ErrUnavailable.Errorf("another backup is under way; try again when it has finished")
	errStoreDamaged  = codegen.ErrInternal.Errorf(
		"the store is damaged, so no backup was made and the server is stopping; its log names the file")
	errBackupFailed = codegen.ErrUnavailable.Errorf(
		"the store could not be copied, which needs as much free space as it takes; the server's log has the cause")
)

type backupHandler struct {
	store codegen.Store
	guard *guard
	log   *slog.Logger
	// running allows one backup at a time, since each takes the store's size on disk.
	running sync.Mutex
}

func (h *backupHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	file, embedded := h.store.(*boltstore.Store)
	switch err := h.guard.check(r); {
	case err != nil:
		send(w, api.Failure(err))
	case r.Method != http.MethodGet:
		send(w, api.WrongMethod(r.Method, http.MethodGet))
	case !embedded:
		send(w, api.Failure(errNoBackups))
	case !h.running.TryLock():
		send(w, api.Failure(errBackupRunning))
	default:
		defer h.running.Unlock()
		if err := download(w, r, file); err != nil {
			h.log.Error("backup failed", "error", err)
		} else {
			h.log.Info("backup sent", "caller", h.guard.caller())
		}
	}
}

func download(w http.ResponseWriter, r *http.Request, file *boltstore.Store) error {
	stream := streamWriter{w}
	backup, err := file.Backup(r.Context())
	stream.extendDeadline()
	if errors.Is(err, boltstore.ErrDamaged) {
		send(w, api.Failure(errStoreDamaged))
		return err
	} else if err != nil {
		send(w, api.Failure(errBackupFailed))
		return err
	}
	defer backup.Close()
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.FormatInt(backup.Size(), 10))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	_, err = backup.WriteTo(stream)
	return err
}
