import { html } from '../lib.js';
import { errorCodes } from '../constants.js';
import { t } from '../preferences.js';
import { Problem } from '../ui/problem.js';
import { Differences, differences } from './differences.js';

/** @param {Collision['requests'][number]} request @param {Rule} draft */
function describeRequest({ ruleCode, version, sequence, bizDate, bizParams }, draft) {
  // The API calls a draft that has no code yet NEW1, NEW2 and so on.
  const sameRule = draft.ruleCode ? ruleCode.toUpperCase() === draft.ruleCode.toUpperCase() : /^NEW\d+$/.test(ruleCode);
  return [
    sameRule && !draft.id
      ? t(`Number ${sequence} of this rule`, `此规则的第 ${sequence} 号`)
      : t(`Number ${sequence} of ${ruleCode}, version ${version}`, `${ruleCode} 第 ${version} 版的第 ${sequence} 号`),
    bizDate && t(`dated ${bizDate}`, `日期 ${bizDate}`),
    ...Object.entries(bizParams ?? {}).map(([name, value]) => `${name} = ${value}`),
  ].filter(Boolean).join(t(', ', '，'));
}

/** @param {{draft: Rule, collision: Collision, onFix: (rule: Rule) => void}} props */
function CollisionNotice({ draft, collision: { code, requests, fix }, onFix }) {
  // The suggested rule has every default filled in, so take from it only the settings that a fix can change.
  const fixed = fix && {
    ...draft, segments: fix.rule.segments, separator: fix.rule.separator, letterCase: fix.rule.letterCase,
    totalLength: fix.rule.totalLength || draft.totalLength, allowRepeats: fix.rule.allowRepeats,
  };
  return html`<div class="notice bad stack collision">
    <strong>${t('This rule could repeat a code', '此规则可能产生重复编号')}</strong>
    <ol>${requests.map((request) => html`
      <li><code>${code}</code><small>${describeRequest(request, draft)}</small></li>`)}</ol>
    ${fixed
      ? html`<strong>${t('Suggested fix', '修正建议')}</strong>
        <${Differences} list=${differences(draft, fixed)} />
        <button type="button" onClick=${() => onFix(fixed)}>${t('Apply the fix', '采用建议')}</button>`
      : html`<p>${t('No small change fixes it. Try a different text at the start.', '没有简单的修正办法，请尝试更换开头的固定文本。')}</p>`}
  </div>`;
}

/** @param {{draft: Rule, preview: Load<unknown>, lacksSample: boolean, onFix: (rule: Rule) => void}} props */
export function Verdict({ draft, preview: { data, error, pending }, lacksSample, onFix }) {
  if (error?.code === errorCodes.CODE_RULE_MAY_REPEAT && error.data) {
    return html`<${CollisionNotice} draft=${draft} collision=${error.data} onFix=${pending ? () => {} : onFix} />`;
  }
  if (lacksSample && error?.message.includes('bizParams')) {
    return html`<p class="notice">${t('Type a sample for each field to see the code.', '请为每个业务字段填写示例值，以查看编号。')}</p>`;
  }
  if (error) return html`<${Problem} error=${error} />`;
  if (!data) return null;
  return draft.allowRepeats
    ? html`<p class="notice warn">${t('Codes may repeat, as you have allowed.', '已按您的设置允许编号重复。')}</p>`
    : html`<p class="notice good">✓ ${t('This rule can never repeat a code.', '此规则不会产生重复编号。')}</p>`;
}
