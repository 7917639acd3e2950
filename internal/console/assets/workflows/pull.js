import { html } from '../lib.js';
import { t } from '../preferences.js';
import { useLoad } from '../ui/hooks.js';
import { Loaded } from '../ui/problem.js';
import { pull, readAll } from './api.js';
import { Backfill } from './backfill.js';
import { Tabs } from './parts.js';
import { PulledOrder, PulledOrders } from './pulled.js';
import { shopOptions } from './shop-fields.js';
import { Shops } from './shops.js';
import { Tasks } from './tasks.js';
import { Trial } from './trial.js';

const NoShops = () => html`<div class="card empty">
  <p>${t('There are no shops yet. They are saved from files:', '还没有店铺。店铺通过文件保存：')}</p>
  <code>codegen pull apply FILE</code>
</div>`;

/** @param {{query: URLSearchParams}} props */
export function Page({ query }) {
  // Read the shops again on each change of tab, since the lag shown is worked out from their cursors.
  const load = useLoad(async () => ({ shops: await readAll(pull.shops), readAt: Date.now() }), [String(query)]);
  return html`<${Loaded} load=${load}>${(/** @type {{shops: Shop[], readAt: number}} */ { shops, readAt }) => {
    if (!shops.length) return html`<${NoShops} />`;
    const named = shops.find(({ shop }) => shop === query.get('shop'));
    const choice = { shops, first: (named ?? shops[0]).shop };
    return html`<${Tabs} workflow="order-pull" query=${query} tabs=${[
      ['shops', t('Shops', '店铺'), html`<${Shops} shops=${shops} readAt=${readAt} load=${load} />`],
      ['orders', t('Orders', '订单'), query.has('order')
        ? html`<${PulledOrder} shop=${query.get('shop')} type=${query.get('type')} orderId=${query.get('order')} />`
        : html`<${PulledOrders} ...${choice} />`],
      ['tasks', t('Tasks', '任务'), html`<${Tasks} workflow="order-pull" query=${query} shops=${shopOptions(shops)} />`],
      ['backfill', t('Backfill', '补单'), html`<${Backfill} ...${choice} />`],
      ['test', t('Test', '测试'), html`<${Trial} ...${choice} />`],
    ]} />`;
  }}<//>`;
}
