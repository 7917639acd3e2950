import { html } from '../lib.js';
import { t } from '../preferences.js';
import { useLoad } from '../ui/hooks.js';
import { Loaded } from '../ui/problem.js';
import { billing, readAll } from './api.js';
import { Documents } from './documents.js';
import { Order, Orders } from './orders.js';
import { Tabs } from './parts.js';
import { Plans } from './plans.js';
import { Tasks } from './tasks.js';

/** @param {{query: URLSearchParams}} props */
export function Page({ query }) {
  const load = useLoad(() => readAll(billing.plans), []);
  return html`<${Loaded} load=${load}>${(/** @type {Plan[]} */ plans) => html`
    <${Tabs} workflow="billing" query=${query} tabs=${[
      ['orders', t('Orders', '订单'), query.has('order')
        ? html`<${Order} orderType=${query.get('type')} orderNo=${query.get('order')} />`
        : html`<${Orders} plans=${plans} />`],
      ['documents', t('Documents', '单据'), html`<${Documents} plans=${plans} />`],
      ['tasks', t('Tasks', '任务'), html`<${Tasks} workflow="billing" query=${query} />`],
      ['plans', t('Plans', '计费方案'), html`<${Plans} plans=${plans} />`],
    ]} />`}<//>`;
}
