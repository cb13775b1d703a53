import { h, slot } from '../kit/dom.js';
import { field, form } from '../kit/forms.js';
import { badge, button, card, time } from '../kit/widgets.js';
import { post } from '../server/api.js';
import { platform } from '../server/platform.js';

export function freezeCard(editable, signal) {
  const profile = field('freeze-profile', 'Profile to freeze', { placeholder: 'All profiles' });
  const frozen = slot('div.stack', (all) => (all.length > 0 ? all.map((one) => freezeRow(one, editable)) : h('p', 'Nothing is frozen.')));
  platform.watch(signal, ({ status }) => status?.frozen && frozen.set(status.frozen));
  const freeze = () => flip('freeze', profile.value).then(() => profile.complain([]), (fault) => profile.complain([fault.message]));
  return card('Freeze',
    h('p.muted', 'While frozen, no agent starts and no request passes the gateway. New runs are accepted and wait.'),
    frozen.element,
    editable && form('.filters', freeze, profile.element, h('div.row', h('button.danger', 'Freeze'))));
}

function freezeRow({ profile, actor, time: since }, editable) {
  return h('div.row',
    badge('frozen'), h('strong', profile ?? 'All profiles'), h('span.muted', `by ${actor} since `, time(since)),
    editable && button('Unfreeze', () => flip('unfreeze', profile), '.small', { 'aria-label': `Unfreeze ${profile ?? 'all profiles'}` }));
}

async function flip(action, profile) {
  await post(`admin/${action}?${new URLSearchParams(profile ? { profile } : {})}`);
  platform.refresh();
}
