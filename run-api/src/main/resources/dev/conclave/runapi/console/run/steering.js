// Words to a run: a message while it goes, and a follow-up, a retry or a recheck once it has ended.
import { editor } from '../kit/dialog.js';
import { fill, h } from '../kit/dom.js';
import { draft, drafted } from '../kit/drafts.js';
import { field, form, showFault } from '../kit/forms.js';
import { button, note } from '../kit/widgets.js';
import { postJson } from '../server/api.js';
import { launch } from '../start/launch.js';
import { shellCommand } from '../start/run-file.js';

/** A text and an agent. The text stays when the run ends, so a message that came too late can be the follow-up. */
export function steering(id) {
  const kept = draft(`run.${id}`);
  const text = drafted(field('words', 'Message', { rows: 2, spellcheck: 'true' }), kept);
  const agent = field('addressee', 'To', { options: {} });
  const send = h('button.primary');
  const general = h('div');
  let ended = false;
  let offered;

  async function submit() {
    const chosen = agent.value || undefined;
    try {
      if (ended) {
        await launch('runs', JSON.stringify({ from: { run: id, agent: chosen }, task: text.value }), kept);
        return;
      }
      const { agents } = await postJson(`runs/${id}/messages`, { text: text.value, agent: chosen });
      text.control.value = '';
      kept.drop();
      text.complain([]);
      fill(general, note('good', `Sent to ${agents.join(', ')}.`));
    } catch (fault) {
      showFault(fault, [text], (path) => (['text', 'task'].includes(path) ? text : undefined), general);
    }
  }

  const element = form('.card.steering', submit, h('div.filters', text.element, agent.element, h('div.row', send)), general);
  return {
    element,
    show(run) {
      ended = Boolean(run.finished_at);
      const names = run.agents.filter(({ status }) => (ended ? status === 'succeeded' : ['queued', 'running'].includes(status))).map(({ name }) => name);
      element.hidden = run.status === 'rejected' || Boolean(run.stopping) || (!ended && names.length === 0);
      if (offered === `${ended} ${names}`) return;
      if (offered?.startsWith('false') && ended) fill(general);
      offered = `${ended} ${names}`;
      const chosen = agent.value;
      fill(text.control.labels[0], ended ? 'Next task' : 'Message');
      fill(agent.control.labels[0], ended ? 'Starting from' : 'To');
      fill(send, ended ? 'Follow up' : 'Send');
      // An agent that has ended stays chosen, so that a message meant for it cannot go to all.
      fill(agent.control, h('option', { value: '' }, ended ? 'The winner' : 'All agents'),
        [...new Set([...names, chosen])].filter(Boolean).map((name) => h('option', { selected: name === chosen }, name)));
    },
    followUp(name) {
      agent.control.value = name;
      text.control.focus();
    },
  };
}

export const retryButton = (id) => button('Retry failed agents', () => launch(`runs/${id}/retry`, '{}', draft(`retry.${id}`)));

export const recheckButton = (id, signal) => button('Recheck', () => editor('Judge the same patches again',
  [field('check', 'Check', { placeholder: 'The same as before', hint: 'No agent runs, and no model is called.' })],
  ({ check }) => launch(`runs/${id}/recheck`, JSON.stringify({ check: shellCommand(check) }), draft(`recheck.${id}`)), signal, 'Recheck'));
