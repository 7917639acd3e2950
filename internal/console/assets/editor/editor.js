import { html, useLayoutEffect, useState } from '../lib.js';
import { api } from '../api.js';
import { defaults, errorCodes } from '../constants.js';
import { t } from '../preferences.js';
import { ColouredCode } from '../ui/display.js';
import { businessFields, RequestFields, requestFor, submitting } from '../ui/fields.js';
import { typingPause, useAction, useLoad } from '../ui/hooks.js';
import { Problem } from '../ui/problem.js';
import { Conflict } from './conflict.js';
import { differences } from './differences.js';
import { Inputs } from './inputs.js';
import { ruleInputs } from './kinds.js';
import { useLeaveWarning } from './leaving.js';
import { Segments } from './segments.js';
import { Verdict } from './verdict.js';

/** @param {{rule: Rule, onSaved: (rule: Rule) => void}} props */
export function Editor({ rule, onSaved }) {
  const [base, setBase] = useState(rule);
  const [draft, setDraft] = useState(rule);
  const [sample, setSample] = useState(/** @type {RequestValues} */ ({}));
  const [newer, setNewer] = useState(/** @type {Rule | undefined} */ (undefined));
  const [saved, setSaved] = useState(false);
  const saving = useAction();
  const unsaved = differences(base, draft).length > 0;
  useLeaveWarning(unsaved);

  /** @param {Rule} changed */
  function edit(changed) {
    setDraft(changed);
    setSaved(false);
    if (saving.error) saving.clear();
  }
  /** @param {Rule} version @param {Rule} changed */
  function startFrom(version, changed = version) {
    setBase(version);
    setDraft(changed);
    setNewer(undefined);
  }
  // This is a layout effect because useEffect runs later, and could undo what was typed in between.
  useLayoutEffect(() => {
    if (!unsaved) startFrom(rule);
  }, [rule.version]);

  // An update keeps the stored value of an omitted setting, so send the default for a number that was cleared.
  const complete = {
    ...draft,
    totalLength: draft.totalLength ?? 0,
    warnAt: draft.warnAt ?? defaults.warnAt,
    leaseSize: draft.leaseSize ?? defaults.leaseSize,
  };
  const request = { rule: { ...complete, ruleName: '', remark: '' }, ...requestFor(draft, sample) };
  // The reply is kept with the segments that it was made from, since the draft may have changed by then.
  const readPreview = async () => ({ ...await api.preview(request), kinds: draft.segments });
  const preview = useLoad(readPreview, [request, rule], typingPause);

  const save = () => saving.run(async () => {
    try {
      await (draft.id ? api.update(complete) : api.create(complete));
    } catch (error) {
      if (/** @type {Failure} */ (error).code !== errorCodes.CODE_RULE_VERSION_CONFLICT) throw error;
      setNewer(await api.rule(draft.ruleCode));
      return;
    }
    const stored = await api.rule(draft.ruleCode);
    startFrom(stored);
    setSaved(true);
    onSaved(stored);
  });

  const inputs = ruleInputs()
    .map((input) => (input.name === 'ruleCode' && draft.id ? { ...input, readOnly: true } : input));
  const lacksSample = businessFields(draft).length > Object.keys(request.bizParams ?? {}).length;
  const collisionShown = [saving, preview].every(({ error }) => error?.code === errorCodes.CODE_RULE_MAY_REPEAT);
  const code = () => preview.data && html`
    <${ColouredCode} code=${preview.data.code} texts=${preview.data.segments} segments=${preview.data.kinds} />`;
  return html`<form class="editor" onSubmit=${submitting(save)}>
    <section class="card stack basics">
      <h2>${t('About this rule', '基本信息')}</h2>
      <${Inputs} inputs=${inputs} values=${draft} onChange=${edit} />
    </section>
    <section class="card stack parts">
      <div>
        <h2>${t('Segments', '分段')}</h2>
        <p class="muted">${t('They print in this order. Drag one by its label, or use its arrows.',
          '编号按此顺序拼接。可拖动标签或使用箭头调整。')}</p>
      </div>
      <div class="glance" aria-hidden="true">
        ${code()}
        ${preview.error && html`<span class="badge bad">${t('Needs attention: see below', '需要处理，详见下方')}</span>`}
      </div>
      <${Segments} segments=${draft.segments}
        onChange=${(/** @type {Segment[]} */ segments) => edit({ ...draft, segments })} />
    </section>
    <section class="card stack preview">
      <h2>${t('Next code', '下一个编号')}</h2>
      <div class="stack" aria-live="polite" aria-busy=${preview.pending}>
        ${code()}
        <${Verdict} draft=${draft} preview=${preview} lacksSample=${lacksSample} onFix=${edit} />
      </div>
      <div class="fields"><${RequestFields} rule=${draft} values=${sample} onChange=${setSample} /></div>
      ${newer && html`<${Conflict} base=${base} draft=${draft} newer=${newer}
        onResolve=${(/** @type {Rule} */ resolved) => startFrom(newer, resolved)} />`}
      ${collisionShown
        ? html`<p class="notice bad" role="alert">${t('Not saved. Fix the repeat first.', '未保存，请先解决重复问题。')}</p>`
        : html`<${Problem} error=${saving.error} />`}
      <div class="row">
        <button class="primary" disabled=${saving.busy || (Boolean(draft.id) && !unsaved)}>
          ${draft.id ? t('Save changes', '保存修改') : t('Create rule', '创建规则')}
        </button>
        <span class="muted" role="status">
          ${saved ? t('Saved', '已保存') : t('A preview takes no number.', '预览不会占用号码。')}
        </span>
      </div>
    </section>
  </form>`;
}
