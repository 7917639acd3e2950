import { html, useState } from '../lib.js';
import { formatCount, t } from '../preferences.js';
import { Field, submitting } from '../ui/fields.js';
import { useAction } from '../ui/hooks.js';
import { Problem } from '../ui/problem.js';
import { pull } from './api.js';
import { Data, Listing, useValues } from './parts.js';
import { ShopFields, oneType } from './shop-fields.js';

/** @param {Exchange} exchange */
const requestText = ({ method, url, header, body }) => [
  `${method} ${url}`,
  ...Object.entries(header).map(([name, value]) => `${name}: ${value}`),
  ...(body ? ['', body] : []),
].join('\n');

/** @param {Exchange} exchange */
const replyText = ({ status, reply }) => (status ? `${status}\n\n${reply}` : t('No reply', '没有响应'));

/** @param {{result: TrialResult}} props */
const Result = ({ result: { exchanges, records, total, problems } }) => html`
  ${problems.length
    ? html`<div class="notice bad" role="alert">
        <strong>${t('The test found problems', '测试发现问题')}</strong>
        <ul lang="en">${problems.map((problem) => html`<li>${problem}</li>`)}</ul>
      </div>`
    : html`<p class="notice good" role="status">
        ${t('The shop answered, and the records below could be mapped.', '店铺已响应，以下记录均映射成功。')}
      </p>`}
  <div class="halves">
    <section class="card stack">
      <h2>${t('The call, with secrets hidden', '调用过程（密钥已隐藏）')}</h2>
      ${exchanges.map((exchange) => html`<${Listing} title=${t('Request', '请求')} text=${requestText(exchange)} />
        <${Listing} title=${t('Start of the reply', '响应开头')} text=${replyText(exchange)} />`)}
    </section>
    <section class="card stack">
      <h2>${t('Mapped result', '映射结果')}</h2>
      ${total >= 0 && html`<p class="muted">
        ${t(`The platform counts ${formatCount(total)}.`, `平台共有 ${formatCount(total)} 条。`)}
      </p>`}
      ${records.map((record, index) => html`
        <${Data} title=${t(`Record ${index + 1}`, `第 ${index + 1} 条`)} value=${record} />`)}
    </section>
  </div>`;

/** @param {{shops: Shop[], first: string}} props */
export function Trial({ shops, first }) {
  const { values, setValues, bind } = useValues({ shop: first, type: '', orderId: '' });
  const [result, setResult] = useState(/** @type {TrialResult | undefined} */ (undefined));
  const { run, busy, error } = useAction();
  const call = () => run(async () => {
    setResult(undefined);
    setResult(await pull.test({ shop: values.shop, type: oneType(shops, values), orderId: values.orderId.trim() }));
  });
  return html`<form class="card stack" onSubmit=${submitting(call)}>
      <p class="muted">${t('Calls the shop once. Nothing is stored or numbered.', '向店铺发起一次调用，不保存数据，也不取号。')}</p>
      <div class="fields">
        <${ShopFields} shops=${shops} values=${values} onChange=${setValues} />
        <${Field} label=${t('Platform id', '平台单号')} ...${bind('orderId')}
          hint=${t('Blank lists a few recent records', '留空则列出几条近期记录')} />
      </div>
      <div class="row"><button class="primary" disabled=${busy}>${t('Call the shop', '发起调用')}</button></div>
      <${Problem} error=${error} />
    </form>
    ${result && html`<${Result} result=${result} />`}`;
}
