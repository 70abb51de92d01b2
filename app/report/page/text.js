// Numbers as text, and text as elements. Nothing here or elsewhere parses a string as HTML.

const ABSENT = '–';
const PREFIXES = [[1e9, 'G'], [1e6, 'M'], [1e3, 'k'], [1, ''], [1e-3, 'm'], [1e-6, 'µ'], [1e-9, 'n']];
const GROUPED = new Intl.NumberFormat('en-US');

const shown = format => (value, ...rest) => Number.isFinite(value) ? format(value, ...rest) : ABSENT;
const fixed = shown((value, decimals, unit = '') => value.toFixed(decimals).replace(/^-(?=[0.]*$)/, '') + unit);
const whole = shown(value => GROUPED.format(value));
const scoreText = shown(value => value >= 1000 ? whole(Math.round(value)) : value.toPrecision(3));
const marginText = shown(value => (value >= 100 ? whole(Math.round(value)) : value.toFixed(2)) + '×');
const counted = (count, one, many = one + 's') => `${whole(count)} ${count === 1 ? one : many}`;

/** The scale and prefix that suit a value. Seconds take none above 1, and other units none below. */
function prefixFor(value, unit) {
  const usable = PREFIXES.filter(([scale]) => unit === 's' ? scale <= 1 : scale >= 1);
  return usable.find(([scale]) => Math.abs(value) >= scale) ?? [1, ''];
}

const withUnit = shown((value, unit, digits = 7) => {
  const [scale, prefix] = prefixFor(value, unit);
  return `${Number((value / scale).toPrecision(digits))} ${prefix}${unit}`;
});

const utcText = shown(seconds => {
  const micros = Math.round(seconds * 1e6);
  const second = Math.floor(micros / 1e6);
  const fraction = String(micros - second * 1e6).padStart(6, '0');
  return `${new Date(second * 1000).toISOString().slice(0, 19).replace('T', ' ')}.${fraction}`;
});

const byId = id => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Fills a list with the [name, text] pairs whose text is known. */
function showFacts(list, facts) {
  const WIDE = 14;
  list.replaceChildren(...facts.filter(([, text]) => text && text !== ABSENT).map(([name, text]) =>
    element('div', {className: text.length > WIDE ? 'wide' : ''}, element('dt', {}, name), element('dd', {}, text))));
}
