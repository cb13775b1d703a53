import { h } from '../kit/dom.js';
import { drafted } from '../kit/drafts.js';
import { field, form, showFault } from '../kit/forms.js';
import { get } from '../server/api.js';
import { session } from '../server/session.js';
import { attachments } from './attachments.js';
import { launch } from './launch.js';
import { panel } from './panel.js';
import { runFileFrom, yamlOf } from './run-file.js';

/** Each field is named for its key in the run file, which is how an error finds it. */
function plainFields() {
  const { profiles } = session.caller;
  return [
    field('task', 'Task', { rows: 5, spellcheck: 'true', placeholder: 'What is every agent to do?' }),
    field('repository', 'Repository', { placeholder: 'acme/shop', hint: 'A hosted one that the profile grants.' }),
    field('ref', 'Branch or commit', { placeholder: 'The default branch' }),
    field('directory', 'Folder', { placeholder: 'The root' }),
    field('setup', 'Set-up', { placeholder: 'npm ci', hint: 'Runs once, before the agents.' }),
    field('check', 'Check', { placeholder: 'npm test', hint: 'Judges each patch.' }),
    field('report', 'JUnit report', { placeholder: 'reports/*.xml' }),
    field('strategy', 'Synthesis', {
      options: { '': 'Voting, or the check', chairman: 'Chairman', summary: 'Summary', none: 'None' },
    }),
    field('stop_early', 'Stop early', { options: { '': 'No', true: 'Once it is settled' } }),
    field('max_cost_usd', 'Budget in USD', { inputmode: 'decimal', placeholder: 'The profile’s limit' }),
    field('timeout_seconds', 'Time-out in seconds', { inputmode: 'numeric', placeholder: 'The default' }),
    field('workflow', 'Workflow', { options: { '': 'None' } }),
    field('profile', 'Profile', { placeholder: 'default', list: 'profiles', value: profiles.includes('default') ? '' : profiles[0] }),
    field('allow', 'Hosts to allow', { placeholder: 'pypi.org preset:npm', hint: 'Added to those of the profile.' }),
    field('ask', 'Other hosts', { options: { '': 'Deny', true: 'Ask me' } }),
    field('metadata', 'Metadata', { rows: 2, placeholder: 'team=shop', hint: 'One to a line.' }),
  ];
}

export function fieldsForm(kept, signal) {
  const fields = Object.fromEntries(plainFields().map((one) => [one.control.id, drafted(one, kept)]));
  const agents = panel(kept);
  const files = attachments(kept);
  const general = h('div');
  fields.profile.element.append(h('datalist', { id: 'profiles' }, session.caller.profiles.map((value) => h('option', { value }))));
  get('settings/execution-configs', signal).then(({ configs }) => {
    fields.workflow.control.append(...configs.map(({ workflow_type: value, environment }) => h('option', { value }, `${value} (${environment})`)));
    fields.workflow.control.value = kept.read().workflow ?? '';
  }, (fault) => fields.workflow.complain([fault.message]));

  const values = () => Object.fromEntries(Object.entries(fields).map(([name, { value }]) => [name, value]));
  const runFile = () => runFileFrom(values(), agents.values(), files.values());
  function fieldOf(path) {
    if (path.startsWith('agents[')) return agents.fieldOf(path);
    if (path.startsWith('attachments')) return files.field;
    return path.startsWith('metadata') ? fields.metadata : path.split(/\W+/).map((key) => fields[key]).findLast(Boolean);
  }
  async function submit() {
    try {
      await files.uploaded();
      const errors = [...agents.errors(), ...metadataErrors(fields.metadata.value)];
      await (errors.length > 0 ? Promise.reject({ errors }) : launch('runs', JSON.stringify(runFile(), null, 2), kept));
    } catch (fault) {
      showFault(fault, [...Object.values(fields), ...agents.fields(), files.field], fieldOf, general);
    }
  }
  const grid = (...names) => h('div.grid', names.map((name) => fields[name].element));
  const group = (title, ...content) => h('fieldset.stack', h('legend', title), content);
  return {
    asText: () => fields.task.value && yamlOf(runFile()),
    element: form('.card.stack', submit, fields.task.element, files.element,
      group('Panel', agents.element),
      group('Workspace', grid('repository', 'ref', 'directory', 'setup', 'check', 'report')),
      group('Rules', grid('strategy', 'stop_early', 'max_cost_usd', 'timeout_seconds', 'workflow', 'profile', 'allow', 'ask', 'metadata')),
      general, h('div.row', h('button.primary', 'Start run'))),
  };
}

function metadataErrors(text) {
  return text.split('\n').filter((line) => line.trim() && !/^[^=:]+[=:]/.test(line))
    .map((line) => ({ field: 'metadata', message: `write “${line}” as KEY=VALUE` }));
}
