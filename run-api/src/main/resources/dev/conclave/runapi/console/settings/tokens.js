import { confirmation, editor } from '../kit/dialog.js';
import { fill, h } from '../kit/dom.js';
import { field } from '../kit/forms.js';
import { live } from '../kit/live.js';
import { badge, button, copyButton, note, table, time } from '../kit/widgets.js';
import { get, post, postJson } from '../server/api.js';

const EVERY_MS = 10_000;
const DAY_SECONDS = 86_400;
const LIVES = { '': 'Never', ...Object.fromEntries([1, 7, 30, 90, 365].map((days) => [days * DAY_SECONDS, days === 1 ? 'In a day' : `In ${days} days`])) };

export function tokens(editable, signal) {
  const secret = h('div');
  const revoke = ({ name, status }) => status === 'active' && button('Revoke', () => confirmation(
    `Revoke ${name}? Whatever uses it is cut off at once.`, 'Revoke', () => post(`tokens/${name}/revoke`).finally(list.refresh), signal),
  '.small.danger', { 'aria-label': `Revoke the token ${name}`, 'data-key': `token ${name}` });
  const list = live(signal, EVERY_MS, () => get('tokens', signal), ({ tokens: all }) => (all.length === 0
    ? h('p.muted', 'There is only the one in the server’s home.')
    : h('div.card.flush.tokens', table({
      Name: ({ name }) => h('strong', name),
      Role: ({ role, profiles }) => [role, profiles.length > 0 && h('span.muted', ` on ${profiles.join(', ')}`)],
      Status: ({ status }) => badge(status),
      'Last used': ({ last_used_at: used }) => (used ? time(used) : 'Never'),
      Expires: ({ expires_at: expiry }) => (expiry ? time(expiry) : 'Never'),
      ...(editable && { Change: revoke }),
    }, all))));

  async function create({ name, role, profiles, expires_in_seconds: life }) {
    const made = await postJson('tokens', { name, role: role ?? 'runner', profiles: profiles?.split(/[\s,]+/), expires_in_seconds: life });
    fill(secret, note('good', `The token ${made.name} is shown only this once: `, h('code.secret', made.token), ' ', copyButton('Copy', made.token)));
    list.refresh();
  }
  return {
    element: h('div.stack', secret, list.element),
    control: editable && button('New token', () => editor('New token', [
      field('name', 'Name'),
      field('role', 'Role', { options: { runner: 'Runner', auditor: 'Auditor', admin: 'Admin' } }),
      field('profiles', 'Profiles', { placeholder: 'default', hint: 'Of a runner.' }),
      field('expires_in_seconds', 'Expires', { options: LIVES }),
    ], create, signal, 'Create')),
  };
}
