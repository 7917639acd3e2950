package orderpull

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"slices"
	"time"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/inputrules"
)

const trialRecords = 3

// Trial asks for a test of a shop, which stores and numbers nothing.
type Trial struct {
	// Shop names a saved shop, or else Settings gives one that is not saved.
	Shop     string `json:"shop,omitzero"`
	Settings *Shop  `json:"settings,omitzero"`
	// Type defaults to orders.
	Type string `json:"type,omitzero"`
	// OrderID fetches one record. Without it, the latest window that the platform allows is listed,
	// and its first record is fetched if the stream has details.
	OrderID string `json:"orderId,omitzero"`
}

// TrialResult shows what was sent, with secrets hidden, and what was made of the reply.
type TrialResult struct {
	Exchanges []connector.Exchange `json:"exchanges"`
	Records   []jsontext.Value     `json:"records"`
	// Total is the platform's count for the window, or -1.
	Total int `json:"total"`
	// Problems is empty if the call succeeded and every record could be mapped.
	Problems []string `json:"problems"`
}

// Try runs a trial. A failed call is reported in the result's Problems, not as an error.
func (s *Service) Try(ctx context.Context, tenant string, trial Trial) (result TrialResult, err error) {
	var shop *compiledShop
	switch {
	case (trial.Shop == "") == (trial.Settings == nil):
		err = validate.Errorf("give either shop or settings")
	case trial.Settings != nil:
		shop, err = s.compile(trial.Settings.Settings)
	default:
		_, shop, err = s.currentSettings(ctx, tenant, trial.Shop)
	}
	if err = cmp.Or(err, inputrules.ID.Optional("orderId", trial.OrderID)); err != nil {
		return result, err
	}
	trial.Type = cmp.Or(trial.Type, ordersType)
	offered, found := shop.connector.Stream(trial.Type)
	if !found {
		return result, validate.Errorf("type is %.48q, which the connector does not offer", trial.Type)
	}
	session, err := s.session(ctx, tenant, shop)
	if err != nil {
		return result, err
	}
	session.Observe = func(exchange connector.Exchange) { result.Exchanges = append(result.Exchanges, exchange) }

	page, err := s.tryCall(ctx, session, offered, trial)
	if trial.OrderID == "" && *cmp.Or(shop.Streams[trial.Type].Details, &offered.NeedsDetail) {
		page.Records = withDetail(ctx, session, trial.Type, page.Records)
	}
	result.Total = page.Total
	if err != nil {
		result.Total, result.Problems = -1, []string{failure.Of(err).Reason}
	}
	for _, record := range page.Records {
		if record.Problem != nil {
			result.Problems = append(result.Problems, record.Problem.Reason)
		} else {
			result.Records = append(result.Records, record.Data)
		}
	}
	return result, nil
}

func (s *Service) tryCall(
	ctx context.Context, session *connector.Session, offered connector.Stream, trial Trial,
) (connector.Page, error) {
	if trial.OrderID != "" {
		record, err := session.Detail(ctx, trial.Type, trial.OrderID)
		if err != nil {
			return connector.Page{}, err
		}
		return connector.Page{Records: []connector.Record{record}, Total: 1}, nil
	}
	span := 30 * 24 * time.Hour
	for _, limit := range []time.Duration{offered.LongestModified, offered.LongestCreated, offered.History} {
		span = min(span, cmp.Or(limit, span))
	}
	now := s.Time()
	latest := windowOf(offered, connector.Modified, now.Add(-span), now)
	return session.List(ctx, connector.Query{
		Type: trial.Type, By: latest.By, From: latest.From.Time(), To: latest.To.Time(),
		Page: 1, Size: min(trialRecords, offered.MaxPageSize), WantTotal: true,
	})
}

// withDetail replaces the first record that has an id by its detail. It drops other records
// that have an id and a problem, since they may only lack fields that their detail would give.
func withDetail(
	ctx context.Context, session *connector.Session, businessType string, listed []connector.Record,
) []connector.Record {
	first := slices.IndexFunc(listed, func(record connector.Record) bool { return record.ID != "" })
	if first < 0 {
		return listed
	}
	detail, err := session.Detail(ctx, businessType, listed[first].ID)
	if err != nil {
		detail.Problem = failure.Of(err).Within("the detail of " + listed[first].ID)
	}
	listed[first] = detail
	return slices.DeleteFunc(listed, func(record connector.Record) bool {
		return record.Problem != nil && record.ID != ""
	})
}
