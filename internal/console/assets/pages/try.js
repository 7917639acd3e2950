import { html, useRef, useState } from '../lib.js';
import { api } from '../api.js';
import { t } from '../preferences.js';
import { ruleLink } from '../routes.js';
import { CopyButton } from '../ui/display.js';
import { businessFields, Field, RequestFields, requestFor, submitting } from '../ui/fields.js';
import { useAction } from '../ui/hooks.js';
import { Problem } from '../ui/problem.js';
import { snippets } from './snippets.js';

const randomKey = () => `console-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;

/** @param {{rule: Rule, values: RequestValues, idempotencyKey: string}} props */
function Snippets({ rule, values, idempotencyKey }) {
  const [language, setLanguage] = useState('curl');
  const given = requestFor(rule, values);
  const blanks = businessFields(rule).map(({ field }) => [field, `<${field}>`]);
  const bizParams = blanks.length ? { ...Object.fromEntries(blanks), ...given.bizParams } : undefined;
  const request = { ruleCode: rule.ruleCode, ...given, bizParams, idempotencyKey: idempotencyKey || '<document id>' };
  const text = snippets[language](request);
  return html`<section class="card stack">
    <h2>${t('Call it from a program', '在程序中调用')}</h2>
    <div class="row heading">
      <div class="row">${Object.keys(snippets).map((name) => html`
        <button class="quiet" aria-pressed=${name === language} onClick=${() => setLanguage(name)}>
          ${name}
        </button>`)}</div>
      <${CopyButton} text=${text} />
    </div>
    <pre>${text}</pre>
  </section>`;
}

/** @param {{rule: Rule}} props */
export function TryIt({ rule }) {
  const [values, setValues] = useState(/** @type {RequestValues} */ ({}));
  const [idempotencyKey, setKey] = useState('');
  const [batches, setBatches] = useState(/** @type {Batch[]} */ ([]));
  const { run, busy, error } = useAction();
  // Keep the retry key until a request succeeds, so that pressing again after a lost reply takes no second number.
  const retry = useRef({ request: '', key: '' });
  const generate = () => run(async () => {
    const request = {
      ruleCode: rule.ruleCode,
      count: 1,
      ...requestFor(rule, values),
      idempotencyKey: idempotencyKey || undefined,
    };
    const serialized = JSON.stringify(request);
    if (retry.current.request !== serialized) retry.current = { request: serialized, key: randomKey() };
    const batch = await api.generate({ ...request, retryKey: retry.current.key });
    retry.current.request = '';
    setBatches((earlier) => [batch, ...earlier]);
  });
  return html`<div class="halves">
    <form class="card stack" onSubmit=${submitting(generate)}>
      <h2>${t('Generate a code', '生成编号')}</h2>
      <p class="notice warn">${t(
        'This takes a real number, which cannot be given back. To look without taking one, use the editor.',
        '此操作会占用一个真实号码，且无法退回。只想查看效果，请使用编辑页的预览。',
      )}</p>
      <div class="fields">
        <${RequestFields} rule=${rule} values=${values} onChange=${setValues} required />
        <${Field} label=${t('Document id', '单据 ID（幂等键）')} value=${idempotencyKey} onChange=${setKey}
          hint=${t('The same id gets the same code', '相同的 ID 总是得到相同的编号')} />
      </div>
      <div class="row"><button class="primary" disabled=${busy}>${t('Take a real number', '正式取号')}</button></div>
      <${Problem} error=${error} />
      <ul class="generated" aria-live="polite">${batches.map(({ codes: [code], replayed, voided }, index) => html`
        <li class="row" key=${batches.length - index}>
          <code>${code}</code>
          ${replayed && html`<span class="badge">${t('Issued earlier', '此前已发出')}</span>`}
          ${voided?.length > 0 && html`<span class="badge bad">${t('Voided', '已作废')}</span>`}
          <a href=${ruleLink(rule.ruleCode, 'ledger', { code })}>${t('Look up', '查看记录')}</a>
          <${CopyButton} text=${code} />
        </li>`)}</ul>
    </form>
    <${Snippets} rule=${rule} values=${values} idempotencyKey=${idempotencyKey} />
  </div>`;
}
