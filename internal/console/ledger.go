package console

import (
	"context"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/ledgercsv"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/pkg/codegen"
)

// ledgerExport serves the ledger of one period, or of all, as CSV.
type ledgerExport struct {
	service server.Service
	log     *slog.Logger
}

func (e ledgerExport) serve(w http.ResponseWriter, r *http.Request) {
	if !r.ProtoAtLeast(1, 1) {
		refuse(w, codegen.ErrBadRequest, "over HTTP/1.0 a broken download looks whole; make the proxy in front of this server use HTTP/1.1")
		return
	}
	reader := &ledgerReader{service: e.service, tenant: strings.Join(r.Header[wire.HeaderTenant], ",")}
	if err := reader.choose(r.URL.RawQuery); err != nil {
		server.Send(w, api.Failure(err))
		return
	}
	out := server.Patient(w)
	var rows *ledgercsv.Writer
	err := reader.read(r.Context(), func(period string, entries []codegen.LedgerEntry) (err error) {
		if rows == nil {
			w.Header().Set("Content-Type", "text/csv; charset=utf-8")
			w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": reader.fileName()}))
			if rows, err = ledgercsv.NewWriter(out); err != nil {
				return err
			}
		}
		return rows.Write(period, entries)
	})
	switch {
	case err == nil:
	case rows == nil:
		server.Send(w, failure(err))
	default:
		e.log.WarnContext(r.Context(), "ledger export cut short", "tenant", reader.tenant, "ruleCode", reader.ruleCode, "error", err)
		// Ending the reply in the usual way would pass half a file off as the whole.
		panic(http.ErrAbortHandler)
	}
}

// ledgerReader reads through the API, so that it works alike on a relay.
type ledgerReader struct {
	service                               server.Service
	tenant, ruleCode, resetKey, counterID string
}

func (l *ledgerReader) choose(rawQuery string) error {
	query, err := api.ParseQuery(rawQuery, "ruleCode", "resetKey", "counterId")
	l.ruleCode, l.resetKey, l.counterID = query["ruleCode"], strings.ToUpper(query["resetKey"]), query["counterId"]
	return err
}

func (l *ledgerReader) fileName() string {
	return strings.TrimSuffix("ledger-"+l.ruleCode+"-"+l.resetKey, "-") + ".csv"
}

// read holds one page at a time. Unless it fails, it visits at least once.
func (l *ledgerReader) read(ctx context.Context, visit func(period string, entries []codegen.LedgerEntry) error) error {
	periods, err := l.periods(ctx)
	if err != nil {
		return err
	}
	if len(periods) == 0 {
		return visit("", nil)
	}
	for _, period := range periods {
		query := url.Values{"ruleCode": {l.ruleCode}, "resetKey": {period}, "counterId": {l.counterID}, "limit": {strconv.Itoa(codegen.MaxLedgerPage)}}
		for more := true; more; more = query.Get("cursor") != "" {
			page, err := get[codegen.LedgerPage](ctx, l, wire.LedgerPath, query)
			if err != nil {
				return err
			}
			if err := visit(period, page.List); err != nil {
				return err
			}
			query.Set("cursor", page.Cursor)
		}
	}
	return nil
}

// periods returns the oldest first. A period or counter that does not exist is an
// error, since its empty file would say that nothing was issued.
func (l *ledgerReader) periods(ctx context.Context) (periods []string, _ error) {
	query := url.Values{"ruleCode": {l.ruleCode}, "resetKey": {l.resetKey}, "pageSize": {strconv.Itoa(wire.MaxPageSize)}}
	seen := map[string]bool{}
	for more := true; more; {
		page, err := get[wire.Page[codegen.CounterInfo]](ctx, l, wire.PageCountersPath, query)
		if err != nil {
			return nil, err
		}
		for _, counter := range page.List {
			if !seen[counter.ResetKey] && (l.counterID == "" || counter.CounterID == l.counterID) {
				seen[counter.ResetKey], periods = true, append(periods, counter.ResetKey)
			}
			query.Set("after", counter.Name())
		}
		more = len(page.List) > 0 && len(page.List) < page.Total
	}
	if len(periods) == 0 && l.resetKey+l.counterID != "" {
		return nil, codegen.ErrNotFound.Errorf("%s has no counter with the resetKey %.64q and the counterId %.64q", l.ruleCode, l.resetKey, l.counterID)
	}
	slices.Reverse(periods)
	return periods, nil
}

func get[T any](ctx context.Context, l *ledgerReader, path string, query url.Values) (data T, _ error) {
	response := l.service.Serve(ctx, api.Request{Method: http.MethodGet, Path: path, Query: query.Encode(), Tenant: l.tenant})
	if response.Err != nil {
		return data, response.Err
	}
	var envelope struct {
		Data *T `json:"data"`
	}
	if err := json.Unmarshal([]byte(response.Body), &envelope); err != nil || envelope.Data == nil {
		return data, errors.Join(codegen.ErrInternal.Errorf("the reply to %s is not a codegen service's; check the endpoint", path), err)
	}
	return *envelope.Data, nil
}
