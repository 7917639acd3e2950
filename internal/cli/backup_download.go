package cli

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

// backupSilence is how long a server may send nothing. It copies the whole
// store before the first byte.
const backupSilence = 10 * time.Minute

func downloadBackup(ctx context.Context, w io.Writer, endpoint, token string) error {
	// Build a client only for its checks: that the endpoint is valid, and safe for the token.
	if _, err := client.New(endpoint, client.Options{Token: token}); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(backupSilence, func() { cancel(errors.New("the server stopped sending")) })
	defer silence.Stop()

	address := strings.TrimRight(endpoint, "/") + server.BackupPath
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	direct := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := direct.Do(request)
	if err != nil {
		return &codegen.Error{
			Code:    codegen.ErrUnavailable,
			Message: "no reply from the server; if it is stopped, give --data DIR",
			Cause:   err,
		}
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return backupRefusal(response)
	}
	_, err = io.Copy(w, watchedBody{response.Body, silence})
	return err
}

// watchedBody resets the silence timer at each read, and reports a failed read as ErrUnavailable.
type watchedBody struct {
	body    io.Reader
	silence *time.Timer
}

func (b watchedBody) Read(buffer []byte) (int, error) {
	b.silence.Reset(backupSilence)
	n, err := b.body.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = &codegen.Error{Code: codegen.ErrUnavailable, Message: "the download was cut short", Cause: err}
	}
	return n, err
}

func backupRefusal(response *http.Response) error {
	var refusal wire.Envelope[jsontext.Value]
	err := json.UnmarshalRead(io.LimitReader(response.Body, 1<<16), &refusal)
	if err == nil && refusal.Failed() && *refusal.Code != codegen.ErrNotFound {
		return refusal.Code.Errorf("%s", refusal.Msg)
	}
	code := codegen.ErrBadRequest
	if response.StatusCode >= http.StatusInternalServerError {
		code = codegen.ErrUnavailable
	}
	return code.Errorf("the endpoint answered %d; only `codegen serve --data` gives backups, "+
		"so on DynamoDB use point-in-time recovery", response.StatusCode)
}
