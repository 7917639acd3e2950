package console

import (
	"context"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"mime"
	"net/http"
	"slices"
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
		refuse(w, codegen.ErrBadRequest,
			"over HTTP/1.0 a broken download looks whole; make the proxy in front of this server use HTTP/1.1")
		return
	}
	reader := &ledgerReader{service: e.service, tenant: strings.Join(r.Header[wire.HeaderTenant], ",")}
	if err := reader.choose(r.URL.RawQuery); err != nil {
		server.Send(w, api.Failure(err))
		return
	}
	out := server.Stream(w)
	var rows *ledgercsv.Writer
	err := reader.read(r.Context(), func(period string, entries []codegen.LedgerEntry) (err error) {
		if rows == nil {
			w.Header().Set("Content-Type", "text/csv; charset=utf-8")
			disposition := mime.FormatMediaType("attachment", map[string]string{"filename": reader.fileName()})
			w.Header().Set("Content-Disposition", disposition)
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
		e.log.WarnContext(r.Context(), "ledger export cut short",
			"tenant", reader.tenant, "ruleCode", reader.ruleCode, "error", err)
		// Ending the reply in the usual way would pass half a file off as the whole.
		panic(http.ErrAbortHandler)
	}
}

// ledgerReader reads through the API and not from a Generator, so that it also
// works when the console relays to a deployed service.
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

// read calls visit for each page of the ledger. It calls it once even if there
// is no page, so that an empty ledger still gets its header row.
func (l *ledgerReader) read(ctx context.Context, visit func(period string, entries []codegen.LedgerEntry) error) error {
	periods, err := l.periods(ctx)
	if err != nil {
		return err
	}
	if len(periods) == 0 {
		return visit("", nil)
	}
	for _, period := range periods {
		query := codegen.LedgerQuery{RuleCode: l.ruleCode, ResetKey: period, CounterID: l.counterID}
		for entries, err := range wire.LedgerPages(ctx, query, l.ledgerPage) {
			if err != nil {
				return err
			}
			if err := visit(period, entries); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *ledgerReader) ledgerPage(ctx context.Context, query codegen.LedgerQuery) (codegen.LedgerPage, error) {
	return l.get[codegen.LedgerPage](ctx, wire.LedgerPath, wire.LedgerQuery(query))
}

// periods returns the reset keys to export, oldest first. A period or counter that
// does not exist is an error, since its empty file would say that nothing was issued.
func (l *ledgerReader) periods(ctx context.Context) (periods []string, _ error) {
	read := func(query wire.Query) (wire.Page[codegen.CounterInfo], error) {
		return l.get[wire.Page[codegen.CounterInfo]](ctx, wire.PageCountersPath, query)
	}
	seen := map[string]bool{}
	for counters, err := range wire.CounterPages(l.ruleCode, l.resetKey, read) {
		if err != nil {
			return nil, err
		}
		for _, counter := range counters {
			if !seen[counter.ResetKey] && (l.counterID == "" || counter.CounterID == l.counterID) {
				seen[counter.ResetKey] = true
				periods = append(periods, counter.ResetKey)
			}
		}
	}
	if len(periods) == 0 && l.resetKey+l.counterID != "" {
		return nil, codegen.ErrNotFound.Errorf("%s has no counter with the resetKey %.64q and the counterId %.64q",
			l.ruleCode, l.resetKey, l.counterID)
	}
	slices.Reverse(periods)
	return periods, nil
}

func (l *ledgerReader) get[T any](ctx context.Context, path string, query wire.Query) (data T, _ error) {
	request := api.Request{Method: http.MethodGet, Path: path, Query: query.Values().Encode(), Tenant: l.tenant}
	response := l.service.Serve(ctx, request)
	if response.Err != nil {
		return data, response.Err
	}
	var envelope wire.Envelope[*T]
	if err := json.Unmarshal([]byte(response.Body), &envelope); err != nil || envelope.Data == nil {
		foreign := codegen.ErrInternal.Errorf("the reply to %s is not a codegen service's; check the endpoint", path)
		return data, errors.Join(foreign, err)
	}
	return *envelope.Data, nil
}
