import { h } from './dom.js';
import { form, showFault } from './forms.js';
import { button, toast } from './widgets.js';

/**
 * A modal form. Each field is named for its key in the API, which is how an error finds it. `save` gets only those that
 * were changed, an emptied one as null, so that it does not undo what a colleague changed meanwhile.
 */
export function editor(title, fields, save, signal, verb = 'Save') {
  const first = fields.map((one) => one.value);
  const general = h('div');
  const changed = () => Object.fromEntries(
    fields.filter((one, index) => one.value !== first[index]).map((one) => [one.control.id, one.value || null]));
  const fieldOf = (path) => fields.find((one) => one.control.id === path);
  async function submit() {
    try {
      await save(changed());
      dialog.close();
    } catch (fault) {
      if (dialog.open) showFault(fault, fields, fieldOf, general);
      else toast(`${title}: not saved`, fault);
    }
  }
  const dialog = modal('dialog', title, signal, form('.card.stack', submit, h('h2', title), h('div.grid', fields.map((one) => one.element)), general,
    h('div.row', h('button.primary', verb), button('Cancel', () => dialog.close()))));
}

/** Asks before something that cannot be undone. */
export const confirmation = (question, verb, act, signal) => editor(question, [], act, signal, verb);

/** Shows something large over the page. */
export function viewer(title, content, signal) {
  const dialog = modal('dialog.large', title, signal,
    h('div.card.stack', h('div.heading', h('h2', title), button('Close', () => dialog.close())), content));
}

function modal(selector, title, signal, content) {
  // The page may have drawn the opening button anew by the time that the dialog closes.
  const opener = document.activeElement.dataset.key;
  function onclose() {
    dialog.remove();
    if (opener) document.querySelector(`main [data-key="${CSS.escape(opener)}"]`)?.focus();
  }
  const dialog = h(selector, { 'aria-label': title, onclose }, content);
  signal.addEventListener('abort', () => dialog.close());
  document.body.appendChild(dialog).showModal();
  return dialog;
}
