import { html, useState } from '../lib.js';
import { api } from '../api.js';
import { ruleStatuses } from '../constants.js';
import { formatTime, t } from '../preferences.js';
import { ruleLink } from '../routes.js';
import { coloursOf } from '../editor/colours.js';
import { sketch, statusOptions } from '../editor/kinds.js';
import { Confirm } from '../ui/confirm.js';
import { Status, Table } from '../ui/display.js';
import { Field, Pager } from '../ui/fields.js';
import { typingPause, useAction, useLoad } from '../ui/hooks.js';
import { Loaded, Problem } from '../ui/problem.js';

const pageSize = 20;

/** @param {{rule: Rule}} props */
function Sketch({ rule: { segments, separator } }) {
  const colours = coloursOf(segments);
  return html`<code class="sketch">${segments.map((segment, index) => html`
    ${index > 0 && separator}<span class="tinted" data-colour=${colours[index]}>${sketch(segment)}</span>`)}</code>`;
}

/** @param {{rule: Rule, onToggle: () => void, onDelete: () => void}} props */
const Row = ({ rule, onToggle, onDelete }) => html`<tr>
  <td><a href=${ruleLink(rule.ruleCode, 'edit')}>${rule.ruleName}</a><small><code>${rule.ruleCode}</code></small></td>
  <td><${Sketch} rule=${rule} /></td>
  <td><${Status} rule=${rule} /></td>
  <td class="muted">${formatTime(rule.updateTime)}</td>
  <td class="actions">
    <button class="quiet" onClick=${onToggle}>
      ${rule.status === ruleStatuses.disabled ? t('Enable', '启用') : t('Disable', '停用')}
    </button>
    <a class="button quiet" href=${ruleLink(rule.ruleCode, 'new')}>${t('Copy', '复制')}</a>
    <button class="quiet" onClick=${onDelete}>${t('Delete', '删除')}</button>
  </td>
</tr>`;

/** @param {{filtered: boolean, ruleCode: string}} props */
const NoRules = ({ filtered, ruleCode }) => html`<div class="empty">
  <p>${filtered ? t('No rule matches.', '没有符合条件的规则。') : t('There are no rules yet.', '还没有规则。')}</p>
  ${!filtered && html`<a href="#/formats">${t('Start from a ready-made format', '从现成的格式开始')}</a>`}
  ${ruleCode && html`<a href=${ruleLink(ruleCode, 'ledger')}>
    ${t(`Was ${ruleCode} deleted? Open its ledger`, `${ruleCode} 已删除？查看其台账`)}
  </a>`}
</div>`;

/** @param {{rule: Rule, onDone: () => void, onClose: () => void}} props */
const DeleteRule = ({ rule, ...handlers }) => html`<${Confirm} ...${handlers}
  title=${t(`Delete ${rule.ruleName}?`, `删除“${rule.ruleName}”？`)} verb=${t('Delete rule', '删除规则')}
  warning=${t(
    'Programs that use this rule will get no new codes. Its ledger and counters are kept. '
      + 'To pause it, disable it instead.',
    '使用此规则的程序将无法再取号，台账和计数器会保留。如只需暂停，请改用“停用”。',
  )}
  action=${() => api.remove(rule)} />`;

export function Rules() {
  const [filter, setFilter] = useState({ ruleName: '', ruleCode: '', status: '', pageNo: 1 });
  const [deleting, setDeleting] = useState(/** @type {Rule | undefined} */ (undefined));
  const rules = useLoad(() => api.rules({ ...filter, pageSize }), [filter], typingPause);
  const toggling = useAction();
  /** @param {'ruleName' | 'ruleCode' | 'status'} name */
  const bind = (name) => ({
    value: filter[name],
    onChange: (/** @type {string} */ value) => setFilter({ ...filter, [name]: value, pageNo: 1 }),
  });
  /** @param {Rule} rule */
  function toggle({ id, version, status }) {
    const opposite = status === ruleStatuses.disabled ? ruleStatuses.enabled : ruleStatuses.disabled;
    toggling.run(() => api.update({ id, version, status: opposite }).finally(rules.reload));
  }
  function afterDelete() {
    if (rules.data?.list.length === 1 && filter.pageNo > 1) setFilter({ ...filter, pageNo: filter.pageNo - 1 });
    rules.reload();
  }
  const filtered = Boolean(filter.ruleName || filter.ruleCode || filter.status);
  const statuses = statusOptions().map(([status, label]) => [String(status), label]);
  const headings = [t('Rule', '规则'), t('Format', '格式'), t('Status', '状态'), t('Changed', '更新时间'), ''];
  return html`<div class="row heading">
      <h1>${t('Rules', '编号规则')}</h1>
      <a class="button primary" href="#/formats">${t('New rule', '新建规则')}</a>
    </div>
    <section class="card stack rules">
      <div class="fields" role="search">
        <${Field} type="search" label=${t('Search by name', '按名称搜索')} ...${bind('ruleName')} />
        <${Field} type="search" label=${t('Search by rule code', '按规则编码搜索')} ...${bind('ruleCode')} />
        <${Field} label=${t('Status', '状态')} ...${bind('status')} options=${[['', t('All', '全部')], ...statuses]} />
      </div>
      <${Problem} error=${toggling.error} />
      <${Loaded} load=${rules}>${(/** @type {Page<Rule>} */ { list, total }) => html`
        ${list.length
          ? html`<${Table} label=${t('Rules', '编号规则')} headings=${headings}>${list.map((rule) => html`
              <${Row} key=${rule.id} rule=${rule}
                onToggle=${() => toggle(rule)} onDelete=${() => setDeleting(rule)} />`)}<//>`
          : html`<${NoRules} filtered=${filtered} ruleCode=${filter.ruleCode} />`}
        <${Pager} page=${filter.pageNo} size=${pageSize} total=${total}
          onChange=${(/** @type {number} */ pageNo) => setFilter({ ...filter, pageNo })} />`}<//>
    </section>
    ${deleting && html`
      <${DeleteRule} rule=${deleting} onDone=${afterDelete} onClose=${() => setDeleting(undefined)} />`}`;
}
