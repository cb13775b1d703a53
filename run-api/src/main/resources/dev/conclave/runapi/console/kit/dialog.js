import { h } from './dom.js';
import { form, showFault } from './forms.js';
import { button } from './widgets.js';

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
      showFault(fault, fields, fieldOf, general);
    }
  }
  // The page may have drawn the opening button anew by the time that the dialog closes.
  const opener = document.activeElement.dataset.key;
  function onclose() {
    dialog.remove();
    if (opener) document.querySelector(`main [data-key="${CSS.escape(opener)}"]`)?.focus();
  }
  const dialog = h('dialog', { 'aria-label': title, onclose },
    form('.card.stack', submit, h('h2', title), h('div.grid', fields.map((one) => one.element)), general,
      h('div.row', h('button.primary', verb), button('Cancel', () => dialog.close()))));
  signal.addEventListener('abort', () => dialog.close());
  document.body.appendChild(dialog).showModal();
}
