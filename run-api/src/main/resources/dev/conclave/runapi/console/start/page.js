// A new run, from fields or from a run file. Both keep what was typed in one draft.
import { h } from '../kit/dom.js';
import { draft } from '../kit/drafts.js';
import { button, empty, heading } from '../kit/widgets.js';
import { session } from '../server/session.js';
import { fieldsForm } from './fields.js';
import { fileForm } from './file.js';

export function newRunPage({ query, signal }) {
  if (!session.may('run')) return empty('Your role starts no runs', 'That takes the token of a runner or an admin.');
  const earlierRun = query.get('from');
  const kept = draft(`new.${earlierRun ?? ''}`);
  const fields = fieldsForm(kept, signal);
  const modes = { fields: { label: 'Fields', ...fields }, file: { label: 'Run file', ...fileForm(kept, earlierRun, fields.asText, signal) } };
  const tabs = Object.entries(modes).map(([name, { label }]) => button(label, () => {
    kept.keep({ mode: name });
    choose(name);
  }));
  function choose(chosen) {
    Object.entries(modes).forEach(([name, { element }], index) => {
      element.hidden = name !== chosen;
      tabs[index].ariaPressed = String(name === chosen);
    });
    modes[chosen].onShow?.();
  }
  choose(earlierRun || query.get('mode') === 'file' ? 'file' : kept.read().mode ?? 'fields');
  const discard = button('Start afresh', () => {
    kept.drop();
    dispatchEvent(new HashChangeEvent('hashchange'));
  }, '.quiet');
  return h('div.stack.narrow', heading('New run', discard, h('div.segments', tabs)), Object.values(modes).map(({ element }) => element));
}
