import { h } from '../kit/dom.js';
import { field, form } from '../kit/forms.js';
import { note } from '../kit/widgets.js';
import { request } from '../server/api.js';
import { session } from '../server/session.js';

const WRONG = 'The server does not know this token.';

export function loginPage() {
  const token = field('token', 'Token', {
    type: 'password',
    autocomplete: 'current-password',
    hint: ['The first one is in ', h('code', 'admin.token'), ' in the server’s home.'],
  });
  const remember = h('input', { type: 'checkbox' });

  async function logIn() {
    // A header cannot carry other characters, and fetch would fail as if the server were away.
    if (!/^[!-~]+$/.test(token.value)) return token.complain([token.value ? WRONG : 'Paste your token.']);
    try {
      await request('status', { token: token.value });
      session.begin(token.value, remember.checked);
    } catch (fault) {
      token.complain([fault.status === 401 ? WRONG : fault.message]);
      token.control.select();
    }
  }

  return h('main.login', form('.card.stack', logIn,
    h('h1.brand', h('img', { src: 'console/icon.svg', alt: '' }), 'Conclave'),
    h('p.muted', 'Log in to watch and steer your agents.'),
    session.reason && note('warn', session.reason),
    token.element,
    h('label.row', remember, 'Stay logged in on this browser'),
    h('button.primary', 'Log in')));
}
