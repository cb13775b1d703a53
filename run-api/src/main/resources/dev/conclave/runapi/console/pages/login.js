import { h } from '../kit/dom.js';
import { field, form } from '../kit/forms.js';
import { note } from '../kit/widgets.js';
import { request } from '../server/api.js';
import { session } from '../server/session.js';

const WRONG = 'The server does not know this token.';

/** That refusal goes on to explain a header. Any other, such as of an expired token, is shown as it is. */
const UNKNOWN = 'The token is missing or wrong.';

export function loginPage() {
  const token = field('token', 'Token', {
    type: 'password',
    autocomplete: 'current-password',
    hint: ['One from ', h('code', 'conclave token create'), ', or the one in ', h('code', 'admin.token'), ' in the server’s home.'],
  });
  const remember = h('input', { type: 'checkbox' });

  async function logIn() {
    // A header cannot carry other characters, and fetch would fail as if the server were away.
    if (!/^[!-~]+$/.test(token.value)) return token.complain([token.value ? WRONG : 'Paste your token.']);
    try {
      const caller = await (await request('whoami', { token: token.value })).json();
      session.begin(token.value, caller, remember.checked);
    } catch (fault) {
      token.complain([fault.message.startsWith(UNKNOWN) ? WRONG : fault.message]);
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
