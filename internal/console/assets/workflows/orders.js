import { html } from '../lib.js';
import { feeStatuses } from '../constants.js';
import { formatTime, t } from '../preferences.js';
import { go, workflowLink } from '../routes.js';
import { Table } from '../ui/display.js';
import { Field, submitting } from '../ui/fields.js';
import { useLoad } from '../ui/hooks.js';
import { Loaded } from '../ui/problem.js';
import { billing } from './api.js';
import { documentHeadings, documentRow, orderLink } from './documents.js';
import { Data, PagedTable, Refresh, usePages, useValues } from './parts.js';
import { Badge, feeStatusLabels, optionsOf, orAll } from './words.js';

/** @param {BilledOrder} order */
const orderRow = (order) => html`<tr>
  <td><a href=${orderLink(order)}>${order.orderNo}</a><small>${order.orderType}</small></td>
  <td><${Badge} words=${feeStatusLabels()} word=${order.feeStatus} /></td>
  <td class="muted">${formatTime(order.createTime)}</td>
  <td class="details" lang="en">${order.reason}</td>
</tr>`;

/** @param {{types: Option[]}} props */
function Finder({ types }) {
  const { values, bind } = useValues({ orderType: String(types[0][0]), orderNo: '' });
  const find = () => go(orderLink({ ...values, orderNo: values.orderNo.trim() }));
  return html`<form class="card fields filters" role="search" onSubmit=${submitting(find)}>
    <${Field} label=${t('Find an order number', '查找订单号')} required ...${bind('orderNo')} />
    <${Field} label=${t('Of the type', '所属类型')} ...${bind('orderType')} options=${types} />
    <button>${t('Find', '查找')}</button>
  </form>`;
}

/** @param {{plans: Plan[]}} props */
export function Orders({ plans }) {
  const { values, bind } = useValues({ feeStatus: '', orderType: '' });
  const pages = usePages(billing.orders, values);
  /** @type {Option[]} */
  const types = plans.map(({ orderType, name }) => [orderType, name ?? orderType]);
  return html`${types.length > 0 && html`<${Finder} types=${types} />`}
    <section class="card stack">
      <${PagedTable} pages=${pages} label=${t('Orders', '订单')} row=${orderRow}
        headings=${[t('Order', '订单'), t('Fee status', '费用状态'), t('Received', '接收时间'), t('Reason', '原因')]}>
        <${Field} label=${t('Fee status', '费用状态')} ...${bind('feeStatus')}
          options=${orAll(optionsOf(feeStatusLabels()))} />
        <${Field} label=${t('Order type', '订单类型')} ...${bind('orderType')} options=${orAll(types)} />
      <//>
    </section>`;
}

/** @param {{orderType: string, orderNo: string}} id */
export function Order({ orderType, orderNo }) {
  const load = useLoad(() => billing.order({ orderType, orderNo }), []);
  return html`<${Loaded} load=${load}>${(/** @type {BilledOrderDetail} */ order) => html`<section class="card stack">
    <div class="row heading">
      <div class="row">
        <h2>${orderNo}</h2>
        <span class="muted">${orderType}</span>
        <${Badge} words=${feeStatusLabels()} word=${order.feeStatus} />
      </div>
      <div class="row">
        ${order.feeStatus !== feeStatuses.notGenerated && html`
          <a class="button" href=${workflowLink('billing', 'tasks', { id: order.taskId })}>
            ${t('Its task', '查看任务')}
          </a>`}
        <${Refresh} load=${load} />
      </div>
    </div>
    ${order.reason && html`<p class="notice bad" lang="en">${order.reason}</p>`}
    ${order.documents.length
      ? html`<${Table} label=${t('Documents', '单据')} headings=${documentHeadings()}>
          ${order.documents.map(documentRow)}
        <//>`
      : html`<p class="muted">${t('It has no documents.', '此订单没有单据。')}</p>`}
    ${order.billedData !== undefined && html`
      <p class="notice warn">${t('The order changed after its billing began. The change is not billed.',
        '订单在开始计费后有变更，变更部分不会计费。')}</p>
      <${Data} title=${t('Data as billed', '计费时的数据')} value=${order.billedData} />`}
    <${Data} title=${t('Data', '数据')} value=${order.data} />
  </section>`}<//>`;
}
