import { html, useState } from '../lib.js';
import { api } from '../api.js';
import { t } from '../preferences.js';
import { ColouredCode } from '../ui/display.js';
import { Field } from '../ui/fields.js';
import { typingPause, useLoad } from '../ui/hooks.js';
import { Loaded } from '../ui/problem.js';
import { Entries } from './entries.js';

/** @param {string} ruleCode @param {Rule | null} rule @param {string} code */
async function find(ruleCode, rule, code) {
  if (!code) return null;
  const parsed = await api.parse(ruleCode, code);
  const { valid, resetKey, counterId, sequence, version } = parsed;
  const located = Boolean(valid && resetKey && sequence !== null);
  const range = { ruleCode, resetKey, counterId, from: sequence, to: sequence };
  const entries = located ? (await api.ledger(range)).list : [];
  const versions = rule && valid && version !== rule.version ? await api.history(rule) : [rule];
  return { code, parsed, located, entries, segments: versions.find((each) => each?.version === version)?.segments };
}

/** @typedef {NonNullable<Awaited<ReturnType<typeof find>>>} Found */

/** @param {{ruleCode: string, rule: Rule | null, initialCode: string, revision: number, onVoided: () => void}} props */
export function Finder({ ruleCode, rule, initialCode, revision, onVoided }) {
  const [typed, setTyped] = useState(initialCode);
  const finding = useLoad(() => find(ruleCode, rule, typed.trim()), [typed, revision], typingPause);

  /** @param {Found} found */
  function describe({ code, parsed, located, entries, segments }) {
    if (!parsed.valid) {
      return html`<div class="notice bad"><strong>${t('This rule cannot print that code', '此规则不会生成该编号')}</strong>
        <p lang="en">${parsed.reason}</p></div>`;
    }
    const absence = located
      ? t('The code is well formed, but the ledger has no entry for it.', '编号格式正确，但台账中没有它的记录。')
      : t('The code is well formed, but does not show its period. Choose one below.', '编号格式正确，但无法确定所属期间，请在下方选择。');
    // The issued code can have the same number and still differ, in a random part or in the day within a period.
    const other = entries.find((entry) => entry.code && entry.code !== code);
    return html`
      ${parsed.segments?.length > 0 && html`
        <${ColouredCode} code=${code} texts=${parsed.segments} segments=${segments} />`}
      ${other && html`<p class="notice bad">${t(`That number was issued as ${other.code}, not as typed.`,
        `该号码实际发出的编号是 ${other.code}，与输入不符。`)}</p>`}
      ${entries.length
        ? html`<${Entries} ruleCode=${ruleCode} label=${t('Entry found', '查询结果')} entries=${entries}
            voidable=${!other} onVoided=${onVoided} />`
        : html`<p class="notice">${absence}</p>`}`;
  }

  return html`<section class="card stack finder">
    <${Field} type="search" label=${t('Find a code', '查找编号')} value=${typed} onChange=${setTyped}
      placeholder=${t('Paste a code to see its parts and its entry', '粘贴编号，查看其组成和台账记录')} />
    ${typed.trim() && html`
      <${Loaded} load=${finding}>${(/** @type {Found | null} */ found) => found && describe(found)}<//>`}
  </section>`;
}
