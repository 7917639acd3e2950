import { html } from '../lib.js';
import { t } from '../preferences.js';
import { ruleLink } from '../routes.js';
import { Table } from '../ui/display.js';
import { Data } from './parts.js';

/** @param {Fee} fee */
const feeRow = ({ feeType, condition, amount, ruleCode }) => html`<tr>
  <td>${feeType}</td>
  <td class="details">
    ${condition ? html`<code>${condition}</code>` : html`<span class="muted">${t('Always', '始终')}</span>`}
  </td>
  <td class="details"><code>${amount}</code></td>
  <td><a href=${ruleLink(ruleCode, 'ledger')}>${ruleCode}</a></td>
</tr>`;

/** @param {{plans: Plan[]}} props */
export const Plans = ({ plans }) => html`
  <p class="muted">${t('Plans are saved from files:', '方案通过文件保存：')} <code>codegen billing plans apply FILE</code></p>
  ${plans.map((plan) => html`<section class="card stack">
    <div class="row">
      <h2>${plan.name ?? plan.orderType}</h2>
      ${plan.name && html`<code class="muted">${plan.orderType}</code>`}
    </div>
    <${Table} label=${plan.orderType}
      headings=${[t('Fee type', '费用类型'), t('Condition', '条件'), t('Amount', '金额'), t('Rule', '规则')]}>
      ${plan.fees.map(feeRow)}
    <//>
    <details><summary>${t('All settings', '全部配置')}</summary><${Data} title="JSON" value=${plan} /></details>
  </section>`)}`;
