package shoptest

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strings"
	"time"
)

func shippingDone() object { return object{"shipping": object{"is_success": true}} }

func (s *Shop) sendOffline(request Request) (object, *taobaoError) {
	shipment := Shipment{
		OrderID:    request.OrderID,
		Carrier:    request.Params.Get("company_code"),
		TrackingNo: request.Params.Get("out_sid"),
	}
	if request.Params.Get("is_split") == "1" {
		for id := range strings.SplitSeq(request.Params.Get("sub_tid"), ",") {
			shipment.Lines = append(shipment.Lines, ShippedLine{ID: id})
		}
	}
	return shippingDone(), s.consign(shipment)
}

func (s *Shop) sendPackages(request Request) (object, *taobaoError) {
	var packages []struct {
		TrackingNo string `json:"out_sid"`
		Carrier    string `json:"company_code"`
		Goods      []struct {
			LineID   string `json:"sub_tid"`
			Quantity int64  `json:"num"`
		} `json:"goods"`
	}
	type lineStatus struct {
		LineID  string `json:"sub_tid"`
		Partial bool   `json:"is_part_consign"`
	}
	var statuses []lineStatus
	switch {
	case request.Params.Get("consign_type") != "1":
		return nil, invalidParameter("consign_type")
	case json.Unmarshal([]byte(request.Params.Get("consign_pkgs")), &packages) != nil || len(packages) == 0:
		return nil, invalidParameter("consign_pkgs")
	case json.Unmarshal([]byte(request.Params.Get("consign_status")), &statuses) != nil:
		return nil, invalidParameter("consign_status")
	}
	for _, parcel := range packages {
		shipment := Shipment{OrderID: request.OrderID, Carrier: parcel.Carrier, TrackingNo: parcel.TrackingNo}
		for _, goods := range parcel.Goods {
			if goods.Quantity < 1 {
				return nil, invalidParameter("num")
			}
			partial := slices.Contains(statuses, lineStatus{goods.LineID, true})
			shipment.Lines = append(shipment.Lines, ShippedLine{goods.LineID, goods.Quantity, partial})
		}
		if refusal := s.consign(shipment); refusal != nil {
			return nil, refusal
		}
	}
	return object{"result": object{"success": true}}, nil
}

func (s *Shop) consign(shipment Shipment) *taobaoError {
	order := s.orders.byID[shipment.OrderID]
	switch {
	case order == nil:
		return remoteError("isv.logistics-offline-service-error:B01")
	case order.Status == Unpaid || order.Status == Cancelled:
		return remoteError("isv.logistics-offline-service-error:B04")
	}
	for _, shipped := range shipment.Lines {
		covers := func(line Line) bool { return line.ID == shipped.ID && shipped.Quantity <= line.Quantity }
		if !slices.ContainsFunc(order.Lines, covers) {
			return invalidParameter("sub_tid")
		}
	}
	s.ship(order, shipment)
	return nil
}

// resend is not told the old number, so it changes the last shipment.
func (s *Shop) resend(request Request) (object, *taobaoError) {
	order := s.orders.byID[request.OrderID]
	if order == nil || len(order.shipments) == 0 {
		return nil, invalidParameter("tid")
	}
	shipment := &s.shipments[order.shipments[len(order.shipments)-1]]
	shipment.Carrier, shipment.TrackingNo = request.Params.Get("company_code"), request.Params.Get("out_sid")
	s.edit(order, time.Time{}, nil)
	return shippingDone(), nil
}

func (s *Shop) logisticsOrders(request Request) (object, *taobaoError) {
	order := s.orders.byID[request.OrderID]
	if order == nil {
		return object{"total_results": 0}, nil
	}
	var shown []object
	for _, at := range order.shipments {
		shipping := object{"tid": jsontext.Value(order.ID), "out_sid": s.shipments[at].TrackingNo}
		shown = append(shown, onlyFields(shipping, request.Params.Get("fields")))
	}
	if len(shown) == 0 {
		// A trade has a logistics order before it has a tracking number.
		shown = []object{{"tid": jsontext.Value(order.ID)}}
	}
	return object{"shippings": object{"shipping": shown}, "total_results": len(shown)}, nil
}
