import { html, useState } from '../lib.js';
import { formatTime, t } from '../preferences.js';
import { go, workflowLink } from '../routes.js';
import { Table } from '../ui/display.js';
import { Field, submitting } from '../ui/fields.js';
import { useLoad } from '../ui/hooks.js';
import { Loaded } from '../ui/problem.js';
import { pull } from './api.js';
import { Data, PagedTable, usePages } from './parts.js';
import { ShopFields, oneType } from './shop-fields.js';
import { businessTypeLabels, labelOf } from './words.js';

/** @typedef {{shop: string, type: string, orderId: string}} PulledId */

/** @param {PulledId} id */
const pulledLink = ({ shop, type, orderId }) => workflowLink('order-pull', 'orders', { shop, type, order: orderId });

const headings = () => [
  t('Platform id', '平台单号'), t('Number', '内部编号'), t('Status', '状态'),
  t('Changed', '平台更新时间'), t('Pulled', '拉取时间'),
];

/** @param {PulledOrder} order */
const orderRow = (order) => html`<tr>
  <td><a href=${pulledLink(order)}>${order.orderId}</a><small>${labelOf(businessTypeLabels(), order.type)}</small></td>
  <td><code>${order.number || '—'}</code></td>
  <td><span class="badge">${order.status}</span></td>
  <td class="muted">${formatTime(order.modified)}</td>
  <td class="muted">${formatTime(order.pullTime)}</td>
</tr>`;

/** @param {{shops: Shop[], first: string}} props */
export function PulledOrders({ shops, first }) {
  const [filter, setFilter] = useState({ shop: first, type: '' });
  const [orderId, setOrderId] = useState('');
  const pages = usePages(pull.orders, filter);
  const find = () => go(pulledLink({ shop: filter.shop, type: oneType(shops, filter), orderId: orderId.trim() }));
  return html`<section class="card stack">
    <${PagedTable} pages=${pages} label=${t('Orders', '订单')} headings=${headings()} row=${orderRow}>
      <${ShopFields} shops=${shops} values=${filter} onChange=${setFilter} allTypes />
      <form role="search" onSubmit=${submitting(find)}>
        <${Field} type="search" label=${t('Open a platform id', '按平台单号打开')}
          placeholder=${t('Type it, then Enter', '输入后按回车')} required value=${orderId} onChange=${setOrderId} />
      </form>
    <//>
  </section>`;
}

/** @param {PulledId} id */
export function PulledOrder({ shop, type, orderId }) {
  const load = useLoad(() => pull.order({ shop, type, orderId }), []);
  return html`<${Loaded} load=${load}>${(/** @type {PulledOrder & {data: unknown}} */ order) => html`
    <section class="card stack">
      <div class="row"><h2>${orderId}</h2><code class="muted">${shop}</code></div>
      <${Table} label=${orderId} headings=${headings()}>${orderRow(order)}<//>
      <${Data} title=${t('Data', '数据')} value=${order.data} />
    </section>`}<//>`;
}
