import { html } from '../lib.js';
import { api } from '../api.js';
import { strategies } from '../constants.js';
import { t } from '../preferences.js';
import { go, ruleLink } from '../routes.js';
import { Editor } from '../editor/editor.js';
import { useLoad } from '../ui/hooks.js';
import { Loaded } from '../ui/problem.js';

/** @type {Record<string, [title: string, note?: string]>} */
const chineseRecipes = {
  ORDER: ['按日计数的订单号'],
  CLIENT_INVOICE: ['按客户分别计数的发票号'],
  CANDIDATE: ['按类别分别计数的考生号'],
  GST_INVOICE: ['印度 GST 发票', '最多 16 个字符，财年从四月开始。'],
  PT_INVOICE: ['葡萄牙发票序列'],
  LOT: ['按周计数的生产批号'],
  BIN: ['字母进位编号'],
  PICKUP: ['不含易混字符的短码'],
  VOUCHER: ['难以猜测的券码', '每个 ? 代表一个随机字符。'],
  QUEUE: ['排队号', '每天重新计数且不含日期，因此允许重复。'],
  SSCC: ['GS1 SSCC 物流单元代码', '扩展位、厂商识别代码和序列号共 17 位。'],
  CONTAINER: ['ISO 6346 集装箱号'],
  POSTAL: ['UPU S10 邮件号', '校验位只覆盖序列号。'],
  WAYBILL: ['IATA 航空运单号'],
  REFERENCE: ['ISO 11649 收款参考号', '校验位位于所校验内容之前。'],
  MEMBER: ['带 Luhn 校验位的会员号'],
  FILE: ['ISO 7064 MOD 11-2 校验编号'],
};

/** @param {Recipe} recipe */
const titleOf = ({ title, rule }) => t(title, chineseRecipes[rule.ruleCode]?.[0] ?? title);

/** @returns {Rule} */
const plainInvoice = () => ({
  ruleName: '', ruleCode: '', seqStrategy: strategies.strict, separator: '-',
  segments: [
    { type: 'PREFIX', value: 'INV' },
    { type: 'DATE', format: 'yyyy' },
    { type: 'SEQUENCE', resetBy: 'YEAR', paddingLen: 5 },
  ],
});

/** @param {{title: string}} props */
const Heading = ({ title }) => html`<div><a class="back" href="#/">← ${t('Rules', '编号规则')}</a><h1>${title}</h1></div>`;

export function Recipes() {
  const recipes = useLoad(api.recipes, []);
  return html`<${Heading} title=${t('Choose a format to start from', '选择一个格式作为起点')} />
    <${Loaded} load=${recipes}>${(/** @type {Recipe[]} */ list) => html`<div class="recipes">
      <a class="card featured" href="#/new">
        <strong>${t('Plain invoice number', '普通发票号')}</strong>
        <code>INV-2026-00001</code>
        <small>${t('No gaps, starting again each year. A good start for any format.', '连续无断号，每年重新计数，可改成任意格式。')}</small>
      </a>
      ${list.map((recipe) => html`<a class="card" href="#/new?${new URLSearchParams({ format: recipe.rule.ruleCode })}">
        <strong>${titleOf(recipe)}</strong>
        <code>${recipe.example}</code>
        <small>${t((recipe.note ?? '').replaceAll('`', ''), chineseRecipes[recipe.rule.ruleCode]?.[1] ?? '')}</small>
      </a>`)}
    </div>`}<//>`;
}

/** @param {string | null} recipeCode @param {string | null} copyOf @returns {Promise<Rule>} */
async function startingRule(recipeCode, copyOf) {
  if (copyOf) {
    const original = await api.rule(copyOf);
    const ownFields = ['id', 'version', 'status', 'closedThrough', 'creator', 'createTime', 'updater', 'updateTime'];
    for (const field of ownFields) delete original[field];
    return { ...original, ruleCode: '', ruleName: t(`Copy of ${original.ruleName}`, `${original.ruleName}（副本）`) };
  }
  const recipe = recipeCode && (await api.recipes()).find(({ rule }) => rule.ruleCode === recipeCode);
  if (!recipe) return plainInvoice();
  // A recipe sets startAt only to reach its example, and a real series should not inherit that.
  const segments = recipe.rule.segments.map((segment) => ({ ...segment, startAt: undefined }));
  return { ...recipe.rule, segments, ruleName: titleOf(recipe), ruleCode: '' };
}

/** @param {{recipe: string | null, copyOf: string | null}} props */
export function NewRule({ recipe, copyOf }) {
  const start = useLoad(() => startingRule(recipe, copyOf), []);
  return html`<${Heading} title=${t('New rule', '新建规则')} />
    <${Loaded} load=${start}>${(/** @type {Rule} */ rule) => html`
      <${Editor} rule=${rule} onSaved=${(/** @type {Rule} */ { ruleCode }) => go(ruleLink(ruleCode, 'edit'))} />`}<//>`;
}
