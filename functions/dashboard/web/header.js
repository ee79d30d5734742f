// The bar at the top: the service, the pages, how fresh the data is, and the theme.

import { byId, h, svg } from './dom.js';
import { clock, count } from './format.js';
import { keys } from './keys.js';
import { link, param, redraw } from './route.js';

const sections = { '': 'Today', indexers: 'Indexers', failures: 'Failures', history: 'History', advice: 'Advice' };
const themes = ['system', 'light', 'dark'];
const icon = /** @type {HTMLLinkElement} */ (byId('icon')).href;
const root = document.documentElement;

root.dataset.theme = localStorage.getItem('theme') ?? themes[0];

/**
 * @param {object} state
 * @param {Status} [state.status]
 * @param {string[]} state.services
 * @param {string} state.section
 * @param {boolean} state.stale
 */
export function header({ status, services, section, stale }) {
  return [
    h('a.brand', { href: link('') }, h('img', { src: icon, alt: '', width: 24, height: 24 }), 'indexpacer'),
    services.length > 0 && switcher(services, section),
    services.length > 0 && h('nav', { 'aria-label': 'Pages' }, Object.entries(sections).map(([path, name]) =>
      h('a', { href: link(path), 'aria-current': path === section && 'page' }, name,
        path === 'failures' && status?.failedRequests ? h('span.badge', { 'data-tone': 'bad' }, count(status.failedRequests)) : null))),
    h('div.tools', {},
      status && h('span.pulse', { 'data-tone': stale ? 'bad' : 'good' }, stale ? 'Stale' : 'Live', h('span.at', {}, stale ? '' : ` · ${clock(status.now)} UTC`)),
      status && (keys.get('api') || keys.get('control')) && h('button.plain', { id: 'forget', onclick: forgetKeys }, 'Forget keys'),
      themeButton()),
  ];
}

/** @type {(services: string[], section: string) => Element} */
function switcher(services, section) {
  // A link can name a service that has gone, and there must be a way out of it.
  const current = param('service').toLowerCase() || services[0];
  const names = [...new Set([...services, current])];
  if (names.length === 1) return h('span.service', {}, current);
  return h('select', { id: 'service', 'aria-label': 'Search service', onchange: (event) => location.assign(link(section, { service: event.target.value })) },
    names.map((name) => h('option', { selected: name === current }, name)));
}

function forgetKeys() {
  keys.drop('api');
  keys.drop('control');
  location.reload();
}

function themeButton() {
  const theme = root.dataset.theme ?? themes[0];
  const next = themes[(themes.indexOf(theme) + 1) % themes.length];
  function onclick() {
    localStorage.setItem('theme', next);
    root.dataset.theme = next;
    redraw();
  }
  const name = `Theme: ${theme}. Change to ${next}`;
  return h('button.plain', { id: 'theme', 'aria-label': name, title: name, onclick },
    svg('svg', { viewBox: '0 0 16 16', width: 16, height: 16, 'aria-hidden': 'true' },
      svg('circle', { cx: 8, cy: 8, r: 6.5, stroke: 'currentColor', 'stroke-width': 1.5, fill: theme === 'dark' ? 'currentColor' : 'none' }),
      theme === 'system' && svg('path', { d: 'M8 1.5a6.5 6.5 0 0 1 0 13z', fill: 'currentColor' })));
}
