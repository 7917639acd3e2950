package venduretest

import (
	"context"
	"fmt"
)

// SKUs are what the shop sells, at 19.90, 29.90 and 39.90 US dollars without tax.
// Shipping is 5.00.
var SKUs = []string{"TEA", "RICE", "HONEY"}

// setUp creates what a shop needs before it can take an order. The database is
// new, so the first entity of each kind gets the id 1.
const setUp = `mutation {
	createCountry(input: {code: "CN", enabled: true, translations: [{languageCode: en, name: "China"}]}) { id }
	createZone(input: {name: "Everywhere", memberIds: [1]}) { id }
	createTaxCategory(input: {name: "Untaxed", isDefault: true}) { id }
	createTaxRate(input: {name: "None", enabled: true, value: 0, categoryId: 1, zoneId: 1}) { id }
	updateChannel(input: {id: 1, defaultTaxZoneId: 1, defaultShippingZoneId: 1}) { ` + orError + ` }
	createShippingMethod(input: {
		code: "post", fulfillmentHandler: "manual-fulfillment", translations: [{languageCode: en, name: "Post"}]
		checker: {code: "default-shipping-eligibility-checker", arguments: [{name: "orderMinimum", value: "0"}]}
		calculator: {code: "default-shipping-calculator", arguments: [
			{name: "rate", value: "500"}, {name: "includesTax", value: "auto"}, {name: "taxRate", value: "0"}
		]}
	}) { id }
	createPaymentMethod(input: {
		code: "card", enabled: true, translations: [{languageCode: en, name: "Card"}]
		handler: {code: "dummy-payment-handler", arguments: [{name: "automaticSettle", value: "true"}]}
	}) { id }
}`

func (s *Shop) stock(ctx context.Context) error {
	made, err := s.admin.call(ctx, setUp, nil)
	if err != nil {
		return fmt.Errorf("set the shop up: %w", err)
	}
	s.shippingMethodID, s.variantIDs = made.Get("createShippingMethod.id").Str, map[string]string{}
	for i, sku := range SKUs {
		made, err := s.admin.call(ctx, `mutation ($sku: String!, $product: ID!, $price: Money!) {
			createProduct(input: {translations: [{languageCode: en, name: $sku, slug: $sku, description: ""}]}) { id }
			createProductVariants(input: [{
				productId: $product, sku: $sku, price: $price, trackInventory: FALSE,
				translations: [{languageCode: en, name: $sku}]
			}]) { id }
		}`, object{"sku": sku, "product": i + 1, "price": 1990 + 1000*i})
		if err != nil {
			return fmt.Errorf("stock %s: %w", sku, err)
		}
		s.variantIDs[sku] = made.Get("createProductVariants.0.id").Str
	}
	return nil
}
