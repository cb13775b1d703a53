import { fill, h } from '../kit/dom.js';
import { form } from '../kit/forms.js';
import { button, note, toast } from '../kit/widgets.js';
import { get, runFileOf } from '../server/api.js';
import { codeEditor } from './editor.js';
import { launch } from './launch.js';
import { withoutId } from './run-file.js';

const EXAMPLE = `# Three agents count in three ways, each in its own sandbox. No model key is needed.
task: How many words are in notes.txt?
files:
  notes.txt: "many hands make light work\\n"
agents:
  - {name: by-wc, driver: command, command: [sh, -c, "wc -w < notes.txt"]}
  - {name: by-awk, driver: command, command: [awk, "{ print NF }", notes.txt]}
  - {name: by-lines, driver: command, command: [sh, -c, "xargs -n 1 < notes.txt | wc -l"]}
`;

/** Until the file is edited by hand, it shows the earlier run's, or else what the fields say, or else an example. */
export function fileForm(kept, earlierRun, fieldsAsText, signal) {
  const holder = h('div.editor');
  const origin = h('div');
  const general = h('div');
  const fail = (fault) => fill(general, note('bad', fault.message));
  let loading;

  async function earlierFile() {
    const { events } = await get(`audit/events?${new URLSearchParams({ run_id: earlierRun, type: 'run.accepted' })}`, signal);
    if (events.length === 0) throw new Error(`The audit trail has no run file for ${earlierRun}.`);
    return withoutId(await runFileOf(events[0], signal));
  }

  async function show() {
    loading ??= codeEditor(holder, 'Run file', (file) => kept.keep({ file }));
    const editor = await loading;
    const edited = kept.read().file;
    editor.show(edited ?? (earlierRun ? await earlierFile() : fieldsAsText() || EXAMPLE));
    const rewrite = () => {
      kept.keep({ file: undefined });
      return show();
    };
    fill(origin, earlierRun
      ? note('plain', `This is the file of ${earlierRun}. It starts a new run.`)
      : edited !== undefined && fieldsAsText() && note('plain', 'You have edited this file, so it no longer follows the fields. ',
        button('Write it again from the fields', rewrite, '.link')));
  }

  async function submit() {
    const editor = await loading;
    try {
      if (await launch('runs', editor.text(), kept) === earlierRun) toast('No new run', new Error('The file has the id of this one. Remove it.'));
    } catch (fault) {
      const errors = (fault.errors ?? []).map(({ field, line, message }) => ({ line, text: field ? `${field}: ${message}` : message }));
      editor.mark(errors.filter(({ line }) => line));
      fill(general, note('bad', errors.length === 0 ? fault.message : errors.map(({ line, text }) =>
        h('p', line > 0 && [button(`Line ${line}`, () => editor.goTo(line), '.link'), ' '], text))));
    }
  }
  return {
    onShow: () => show().catch(fail),
    element: form('.card.stack.file', submit, origin, holder, h('p.hint', 'YAML or JSON.'), general, h('div.row', h('button.primary', 'Start run'))),
  };
}
