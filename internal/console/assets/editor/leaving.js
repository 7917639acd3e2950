import { html, useLayoutEffect } from '../lib.js';
import { t } from '../preferences.js';
import { currentRoute } from '../routes.js';
import { Confirm } from '../ui/confirm.js';

/** Set while the editor holds an unsaved draft. ruleCode is null for a rule that is not yet created. */
let draft = /** @type {{ruleCode: string | null} | undefined} */ (undefined);

export const hasDraft = () => Boolean(draft);

/** Reports whether the new address would lose an unsaved draft. Moving between a saved rule's tabs does not. */
export function leftDraft() {
  if (!draft) return false;
  const { page, query } = currentRoute();
  return !draft.ruleCode || page === 'new' || page === 'formats' || query.get('rule') !== draft.ruleCode;
}

/** @param {boolean} unsaved */
export function useLeaveWarning(unsaved) {
  // This is a layout effect, so that the draft is forgotten before the navigation that follows a save.
  useLayoutEffect(() => {
    if (!unsaved) return undefined;
    const { page, query } = currentRoute();
    draft = { ruleCode: page === 'new' ? null : query.get('rule') };
    const warn = (/** @type {Event} */ event) => event.preventDefault();
    addEventListener('beforeunload', warn);
    return () => {
      draft = undefined;
      removeEventListener('beforeunload', warn);
    };
  }, [unsaved]);
}

/** @param {{leave: () => void, onClose: () => void}} props */
export function ConfirmLeaving({ leave, onClose }) {
  const discard = async () => {
    draft = undefined;
  };
  return html`<${Confirm} title=${t('Leave without saving?', '不保存就离开？')}
    warning=${t('Your changes to this rule have not been saved, and will be lost.', '您对此规则的修改尚未保存，离开后将丢失。')}
    verb=${t('Discard and leave', '放弃修改并离开')} action=${discard} onDone=${leave} onClose=${onClose} />`;
}
