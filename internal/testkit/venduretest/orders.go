package venduretest

import (
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"fmt"
	"time"
)

// The buyer of every order, for tests that search for leaks.
const (
	BuyerName  = "Wuji"
	BuyerPhone = "13912345678"
)

// Order is an order that has been placed.
type Order struct {
	ID       string    `json:"id"`
	Code     string    `json:"code"`
	State    string    `json:"state"`
	Placed   time.Time `json:"orderPlacedAt"`
	Modified time.Time `json:"updatedAt"`
	// Cents is the total.
	Cents        int64         `json:"totalWithTax"`
	Lines        []Line        `json:"lines"`
	Fulfillments []Fulfillment `json:"fulfillments"`
}

// Line is a line of an order.
type Line struct {
	ID       string `json:"id"`
	Quantity int64  `json:"quantity"`
	Variant  struct {
		SKU string `json:"sku"`
	} `json:"productVariant"`
}

// Fulfillment is a shipment.
type Fulfillment struct {
	State      string `json:"state"`
	Carrier    string `json:"method"`
	TrackingNo string `json:"trackingCode"`
	Lines      []struct {
		ID       string `json:"orderLineId"`
		Quantity int64  `json:"quantity"`
	} `json:"lines"`
}

const orderFields = `id code state orderPlacedAt updatedAt totalWithTax lines { id quantity productVariant { sku } }
	fulfillments { state method trackingCode lines { orderLineId quantity } }`

// Item is what a buyer asks for.
type Item struct {
	SKU      string
	Quantity int
}

// Cart is a buyer's session. Vendure lists it among its orders.
type Cart struct {
	ID         string
	shop       *Shop
	buyer      *client
	checkedOut bool
}

// Fill opens a cart with these items, or with one of the first SKU.
func (s *Shop) Fill(ctx context.Context, items ...Item) (*Cart, error) {
	if len(items) == 0 {
		items = []Item{{SKUs[0], 1}}
	}
	cart := &Cart{shop: s, buyer: &client{url: s.URL + "/shop-api"}}
	for _, item := range items {
		added, err := cart.buyer.call(ctx, `mutation ($variant: ID!, $quantity: Int!) {
			addItemToOrder(productVariantId: $variant, quantity: $quantity) { ... on Order { id } `+orError+` }
		}`, object{"variant": s.variantIDs[item.SKU], "quantity": item.Quantity})
		if err != nil {
			return nil, fmt.Errorf("add %s to a cart: %w", item.SKU, err)
		}
		cart.ID = added.Get("addItemToOrder.id").Str
	}
	return cart, nil
}

// CheckOut takes the cart as far as the payment.
func (c *Cart) CheckOut(ctx context.Context) error {
	if c.checkedOut {
		return nil
	}
	_, err := c.buyer.call(ctx, `mutation ($name: String!, $phone: String!, $email: String!, $shipping: ID!) {
		setCustomerForOrder(input: {
			firstName: $name, lastName: "Zhang", phoneNumber: $phone, emailAddress: $email
		}) { `+orError+` }
		setOrderShippingAddress(input: {
			fullName: $name, streetLine1: "1 West Lake Road", city: "Hangzhou", countryCode: "CN"
		}) { `+orError+` }
		setOrderShippingMethod(shippingMethodId: [$shipping]) { `+orError+` }
		transitionOrderToState(state: "ArrangingPayment") { `+orError+` }
	}`, object{
		"name":     BuyerName,
		"phone":    BuyerPhone,
		"email":    rand.Text() + "@example.com",
		"shipping": c.shop.shippingMethodID,
	})
	c.checkedOut = err == nil
	return err
}

// Pay checks the cart out, if that is not yet done, and pays for it.
func (c *Cart) Pay(ctx context.Context) (Order, error) {
	err := c.CheckOut(ctx)
	if err == nil {
		_, err = c.buyer.call(ctx, `mutation {
			addPaymentToOrder(input: {method: "card", metadata: {}}) { `+orError+` }
		}`, nil)
	}
	if err != nil {
		return Order{}, fmt.Errorf("pay for cart %s: %w", c.ID, err)
	}
	return c.shop.Order(ctx, c.ID)
}

// Place fills a cart and pays for it.
func (s *Shop) Place(ctx context.Context, items ...Item) (Order, error) {
	cart, err := s.Fill(ctx, items...)
	if err != nil {
		return Order{}, err
	}
	return cart.Pay(ctx)
}

// Order returns an order as it is now, with its fulfillments.
func (s *Shop) Order(ctx context.Context, id string) (Order, error) {
	var order Order
	data, err := s.admin.call(ctx, `query ($id: ID!) { order(id: $id) { `+orderFields+` } }`, object{"id": id})
	if err != nil {
		return order, err
	}
	if !data.Get("order").IsObject() {
		return order, fmt.Errorf("the shop has no order %s", id)
	}
	err = json.Unmarshal([]byte(data.Get("order").Raw), &order)
	return order, err
}

// Orders returns all that have been placed, by id.
func (s *Shop) Orders(ctx context.Context) ([]Order, error) {
	var all []Order
	for {
		data, err := s.admin.call(ctx, `query ($skip: Int!) {
			orders(options: {skip: $skip, take: 100, sort: {id: ASC}, filter: {active: {eq: false}}}) {
				items { `+orderFields+` }
			}
		}`, object{"skip": len(all)})
		if err != nil {
			return nil, err
		}
		var page []Order
		if err := json.Unmarshal([]byte(data.Get("orders.items").Raw), &page); err != nil || len(page) == 0 {
			return all, err
		}
		all = append(all, page...)
	}
}

// Edit writes a new remark on an order, which sets its modified time to the
// present second.
func (s *Shop) Edit(ctx context.Context, id string) (Order, error) {
	_, err := s.admin.call(ctx, `mutation ($id: ID!, $remark: String!) {
		setOrderCustomFields(input: {id: $id, customFields: {remark: $remark}}) { id }
	}`, object{"id": id, "remark": rand.Text()})
	if err != nil {
		return Order{}, fmt.Errorf("edit order %s: %w", id, err)
	}
	return s.Order(ctx, id)
}
