import { html } from '../lib.js';
import { t } from '../preferences.js';
import { Field } from '../ui/fields.js';
import { businessTypeLabels, optionsOf, orAll } from './words.js';

/** @param {Shop[]} shops @returns {Option[]} */
export const shopOptions = (shops) => shops.map(({ shop, name }) => [shop, name ? `${name} (${shop})` : shop]);

/**
 * The business types of one shop, or of every shop if none is named, with orders first.
 * @param {Shop[]} shops @param {string} name
 */
function typesOf(shops, name) {
  const chosen = shops.filter(({ shop }) => !name || shop === name);
  const types = new Set(chosen.flatMap(({ streams }) => Object.keys(streams)));
  return [...types].sort((a, b) => Number(b === 'orders') - Number(a === 'orders'));
}

/**
 * The chosen business type, or the shop's first if none is chosen.
 * @param {Shop[]} shops @param {{shop: string, type: string}} values
 */
export const oneType = (shops, { shop, type }) => type || typesOf(shops, shop)[0];

/**
 * Menus for a shop and one of its business types. A blank value means all.
 * @param {{shops: Shop[], values: {shop: string, type: string}, onChange: (values: any) => void,
 *   allShops?: boolean, allTypes?: boolean}} props
 */
export function ShopFields({ shops, values, onChange, allShops, allTypes }) {
  const types = optionsOf(businessTypeLabels(), typesOf(shops, values.shop));
  return html`<${Field} label=${t('Shop', '店铺')} value=${values.shop}
      options=${allShops ? orAll(shopOptions(shops)) : shopOptions(shops)}
      onChange=${(/** @type {string} */ shop) => onChange({ ...values, shop, type: '' })} />
    <${Field} label=${t('Business type', '业务类型')} value=${allTypes ? values.type : oneType(shops, values)}
      options=${allTypes ? orAll(types) : types}
      onChange=${(/** @type {string} */ type) => onChange({ ...values, type })} />`;
}
