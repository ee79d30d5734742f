// Where runtime is wasted, as `indexpacer advise` finds it.

import { getOnce, longPatience } from './api.js';
import { h } from './dom.js';
import { capital, count, duration, moment, plural } from './format.js';
import { card, empty, heading, table } from './parts.js';

/** The app keeps a report for as long. */
const lifetime = 15 * 60_000;

/** @type {Page<Advice>} */
export const advice = {
  title: 'Advice',
  section: 'advice',
  loading: 'Reading the search service. The first time can take most of a minute.',
  load: () => getOnce('advice', `${Math.floor(Date.now() / lifetime)}`, longPatience),
  view: (_, report) => [
    heading('Advice', `From the run histories of ${count(report.examined)} of ${plural(report.indexers, 'indexer')}, read on ${moment(report.generatedAt)} UTC. The costliest comes first.`),
    report.findings.length > 0 ? report.findings.map(finding) : h('section.card', {}, empty('Nothing was found that wastes runtime.')),
    report.notes.length > 0 && card('What this leaves out', null, h('ul.lines', {}, report.notes.map((note) => h('li', {}, note)))),
  ],
};

/** @type {(f: Finding, rank: number) => Element} */
const finding = (f, rank) => card(f.title,
  h('span', {},
    f.dailyRuntimeSeconds > 0 && h('span.badge', {}, `Uses ${duration(f.dailyRuntimeSeconds)} a day`),
    f.dailySavingSeconds ? h('span.badge', { 'data-tone': 'good' }, `Could save ${duration(f.dailySavingSeconds)} a day`) : null),
  h('p.change', {}, f.change, ' ', f.reference.startsWith('https://') && h('a', { href: f.reference, target: '_blank' }, "Microsoft's guidance")),
  h('details', { open: rank === 0 },
    h('summary', {}, f.subjects.length < f.count ? `Evidence: the first ${f.subjects.length} of ${count(f.count)}` : 'Evidence'),
    table([
      { name: 'Name', cell: (s) => s.name },
      { name: 'What was seen', kind: 'prose', cell: (s) => [capital(s.evidence), s.change && h('small', {}, capital(s.change))] },
      { name: 'Runtime a day', kind: 'number', cell: (s) => s.dailyRuntimeSeconds > 0 && duration(s.dailyRuntimeSeconds) },
      { name: 'Could save', kind: 'number', cell: (s) => (s.dailySavingSeconds ? duration(s.dailySavingSeconds) : null) },
    ], f.subjects, (s) => s.name)));
