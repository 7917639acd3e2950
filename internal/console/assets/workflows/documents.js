import { html } from '../lib.js';
import { formatTime, t } from '../preferences.js';
import { workflowLink } from '../routes.js';
import { Field } from '../ui/fields.js';
import { billing } from './api.js';
import { PagedTable, usePages, useValues } from './parts.js';
import { Badge, documentStatusLabels, optionsOf, orAll } from './words.js';

/** @param {{orderType: string, orderNo: string}} order */
export function orderLink({ orderType, orderNo }) {
  return workflowLink('billing', 'orders', { type: orderType, order: orderNo });
}

export const documentHeadings = () => [
  t('Number', '编号'), t('Amount', '金额'), t('Status', '状态'),
  t('Order', '订单'), t('Created', '创建时间'), t('Reason', '原因'),
];

/** @param {FeeDocument} fee */
export const documentRow = (fee) => html`<tr>
  <td><code>${fee.number || '—'}</code><small>${fee.feeType}</small></td>
  <td class="amount">${fee.amount}</td>
  <td><${Badge} words=${documentStatusLabels()} word=${fee.status} /></td>
  <td><a href=${orderLink(fee)}>${fee.orderNo}</a><small>${fee.orderType}</small></td>
  <td class="muted">${formatTime(fee.createTime)}</td>
  <td class="details" lang="en">${fee.status !== 'succeeded' && fee.reason}</td>
</tr>`;

/** @param {{plans: Plan[]}} props */
export function Documents({ plans }) {
  const { values, bind } = useValues({ status: '', feeType: '' });
  const pages = usePages(billing.documents, values);
  const feeTypes = [...new Set(plans.flatMap(({ fees }) => fees.map(({ feeType }) => feeType)))].sort();
  return html`<section class="card stack">
    <${PagedTable} pages=${pages} label=${t('Documents', '单据')} headings=${documentHeadings()} row=${documentRow}>
      <${Field} label=${t('Status', '状态')} ...${bind('status')} options=${orAll(optionsOf(documentStatusLabels()))} />
      <${Field} label=${t('Fee type', '费用类型')} ...${bind('feeType')}
        options=${orAll(feeTypes.map((type) => [type, type]))} />
    <//>
  </section>`;
}
