import { html } from '../lib.js';
import { api } from '../api.js';
import { errorCodes } from '../constants.js';
import { t } from '../preferences.js';
import { ruleLink } from '../routes.js';
import { Editor } from '../editor/editor.js';
import { Ledger } from '../ledger/ledger.js';
import { Status } from '../ui/display.js';
import { useLoad } from '../ui/hooks.js';
import { Loaded } from '../ui/problem.js';
import { Counters } from './counters.js';
import { History } from './history.js';
import { TryIt } from './try.js';

/**
 * Gives null for a rule that does not exist, since a deleted rule still has counters and a ledger to show.
 * @param {string} ruleCode
 */
const readRule = (ruleCode) => api.rule(ruleCode).catch((error) => {
  if (error.code === errorCodes.CODE_RULE_NOT_EXISTS) return null;
  throw error;
});

/** @param {{ruleCode: string, tab: string, query: URLSearchParams}} props */
export function RulePage({ ruleCode, tab, query }) {
  const load = useLoad(() => readRule(ruleCode), []);
  return html`<${Loaded} load=${load}>${(/** @type {Rule | null} */ rule) => {
    const tabs = Object.entries({
      edit: rule && t('Editor', '编辑'),
      try: rule && t('Try it', '试用'),
      counters: t('Counters', '计数器'),
      ledger: t('Ledger', '台账'),
      history: rule && t('History', '历史'),
    }).filter(([, label]) => label);
    const shown = tabs.some(([name]) => name === tab) ? tab : tabs[0][0];
    // The editor stays mounted, so that a look at another tab does not lose a draft.
    return html`<div>
        <a class="back" href="#/">← ${t('Rules', '编号规则')}</a>
        <div class="row">
          <h1>${rule?.ruleName ?? ruleCode}</h1>
          ${rule
            ? html`<code class="muted">${rule.ruleCode}</code><${Status} rule=${rule} />`
            : html`<span class="badge bad">${t('Deleted or unknown', '已删除或不存在')}</span>`}
        </div>
      </div>
      <nav class="tabs">${tabs.map(([name, label]) => html`
        <a href=${ruleLink(ruleCode, name)} aria-current=${name === shown ? 'page' : undefined}>${label}</a>`)}</nav>
      ${rule && html`<div hidden=${shown !== 'edit'}><${Editor} rule=${rule} onSaved=${load.reload} /></div>`}
      ${shown === 'try' && html`<${TryIt} rule=${rule} />`}
      ${shown === 'counters' && html`<${Counters} ruleCode=${ruleCode} rule=${rule} onRuleChange=${load.reload} />`}
      ${shown === 'ledger' && html`<${Ledger} key=${String(query)} ruleCode=${ruleCode} rule=${rule} query=${query} />`}
      ${shown === 'history' && html`<${History} rule=${rule} />`}`;
  }}<//>`;
}
