import { DRIVERS } from '../drivers.js';
import { fill, h } from '../kit/dom.js';
import { field, form, showFault } from '../kit/forms.js';
import { button, empty, heading, note } from '../kit/widgets.js';
import { get, post, runFileOf } from '../server/api.js';
import { session } from '../server/session.js';

const EXAMPLE = `# Three agents count in three ways, each in its own sandbox. No model key is needed.
task: How many words are in notes.txt?
files:
  notes.txt: "many hands make light work\\n"
agents:
  - {name: by-wc, driver: command, command: [sh, -c, "wc -w < notes.txt"]}
  - {name: by-awk, driver: command, command: [awk, "{ print NF }", notes.txt]}
  - {name: by-lines, driver: command, command: [sh, -c, "xargs -n 1 < notes.txt | wc -l"]}
`;

export function newRunPage({ query, signal }) {
  if (!session.may('run')) return empty('Your role starts no runs', 'That takes the token of a runner or an admin.');
  const modes = { Fields: fieldsForm(signal), 'Run file': fileForm(query.get('from'), signal) };
  const tabs = Object.keys(modes).map((name) => button(name, () => choose(name)));
  function choose(chosen) {
    Object.entries(modes).forEach(([name, element], index) => {
      element.hidden = name !== chosen;
      tabs[index].ariaPressed = String(name === chosen);
    });
  }
  choose(query.has('from') || query.get('mode') === 'file' ? 'Run file' : 'Fields');
  return h('div.stack.narrow', heading('New run', h('div.segments', tabs)), Object.values(modes));
}

async function start(runFile) {
  location.hash = `#/runs/${(await post('runs', runFile)).id}`;
}

/** Each field is named for its key in the run file, which is how an error finds it. */
function fieldsForm(signal) {
  const { profiles } = session.caller;
  const fields = {
    task: field('task', 'Task', { rows: 5, spellcheck: 'true', placeholder: 'What is every agent to do?' }),
    driver: field('driver', 'Driver', {
      options: Object.fromEntries(DRIVERS.map(({ name, title }) => [name, title])),
      onchange: () => adapt(),
    }),
    model: field('model', 'Model', { placeholder: 'The default' }),
    command: field('command', 'Command', { hint: 'Run by sh -c, with the task as its input.' }),
    replicas: field('replicas', 'Agents', { value: '3', inputmode: 'numeric' }),
    strategy: field('strategy', 'Synthesis', {
      options: { voting: 'Voting', chairman: 'Chairman', summary: 'Summary', none: 'None' },
    }),
    max_cost_usd: field('max_cost_usd', 'Budget in USD', { inputmode: 'decimal', placeholder: 'The profile’s limit' }),
    timeout_seconds: field('timeout_seconds', 'Time-out in seconds', { inputmode: 'numeric', placeholder: 'The default' }),
    workflow: field('workflow', 'Workflow', { options: { '': 'None' } }),
    profile: field('profile', 'Profile', { placeholder: 'default', list: 'profiles', value: profiles.includes('default') ? '' : profiles[0] }),
    allow: field('allow', 'Hosts to allow', { placeholder: 'pypi.org preset:npm', hint: 'Added to those of the profile.' }),
  };
  const all = Object.values(fields);
  const general = h('div');
  function adapt() {
    const { keys } = DRIVERS.find(({ name }) => name === fields.driver.value);
    fields.model.element.hidden = !keys.includes('model');
    fields.command.element.hidden = !keys.includes('command');
  }
  adapt();
  fields.profile.element.append(h('datalist', { id: 'profiles' }, profiles.map((value) => h('option', { value }))));
  get('settings/execution-configs', signal).then(
    ({ configs }) => fields.workflow.control.append(...configs.map(({ workflow_type: value, environment }) =>
      h('option', { value }, `${value} (${environment})`))),
    (fault) => fields.workflow.complain([fault.message]));
  const fieldOf = (path) => path.split(/\W+/).map((key) => fields[key]).findLast((one) => one?.element?.hidden === false);
  const submit = () => start(JSON.stringify(runFileFrom(fields), null, 2)).catch((fault) => showFault(fault, all, fieldOf, general));
  return form('.card.stack', submit, fields.task.element, h('div.grid', all.slice(1).map((one) => one.element)), general,
    h('div.row', h('button.primary', 'Start run')));
}

/** Numbers go as they were typed: the server reads them exactly, and says what is wrong with one. */
function runFileFrom(fields) {
  const given = (name) => (!fields[name].element.hidden && fields[name].value) || undefined;
  const replicas = given('replicas');
  return {
    task: fields.task.value,
    workflow: given('workflow'),
    profile: given('profile'),
    max_cost_usd: given('max_cost_usd'),
    timeout_seconds: given('timeout_seconds'),
    max_concurrent: Number(replicas) >= 1 && !given('workflow') ? replicas : undefined,
    network: given('allow') && { allow: given('allow').split(/[\s,]+/).filter(Boolean) },
    agents: [{
      name: 'agent',
      replicas,
      driver: given('driver'),
      model: given('model'),
      command: given('command') && ['sh', '-c', given('command')],
    }],
    synthesis: { strategy: given('strategy') },
  };
}

function fileForm(earlierRun, signal) {
  const file = field('run-file', 'Run file', { rows: 20, wrap: 'off', value: earlierRun ? '' : EXAMPLE, hint: 'YAML or JSON.' });
  const general = h('div');
  const fail = (fault) => fill(general, note('bad', fault.message));
  if (earlierRun) {
    get(`audit/events?${new URLSearchParams({ run_id: earlierRun, type: 'run.accepted' })}`, signal).then(async ({ events }) => {
      if (events.length === 0) throw new Error(`The audit trail has no run file for ${earlierRun}.`);
      file.control.value = await runFileOf(events[0], signal);
      fill(general, note('plain', `This is the file of ${earlierRun}. If it has an id, change that to start another run.`));
    }).catch(fail);
  }
  function selectLine(number) {
    const lines = file.control.value.split('\n');
    const from = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
    file.control.focus();
    file.control.setSelectionRange(from, from + (lines[number - 1]?.length ?? 0));
  }
  const submit = () => start(file.control.value).catch((fault) => {
    fill(general);
    file.complain((fault.errors ?? []).map(({ field: path, line, message }) =>
      [line && [button(`Line ${line}`, () => selectLine(line), '.link'), ' '], path && `${path}: `, message]));
    if (!fault.errors?.length) fail(fault);
  });
  return form('.card.stack.file', submit, file.element, general, h('div.row', h('button.primary', 'Start run')));
}
