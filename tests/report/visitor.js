// Uses a report as a person would: by its text, its pixels, clicks and keys.

const find = selector => document.querySelector(selector);
const headerOf = (table, title) => [...find(table).querySelectorAll('.head button')].find(b => b.textContent === title);

/** One column of the rows that a table has in sight. */
function cells(table, title) {
  const place = [...find(table).querySelectorAll('.head button')].indexOf(headerOf(table, title));
  return [...find(table).querySelectorAll('.row')].map(row => row.children[place].textContent);
}

const fact = (list, name) => [...find(list).querySelectorAll('dt')].find(dt => dt.textContent === name)?.nextSibling.textContent;
const clickRow = (table, place) => find(table).querySelectorAll('.row')[place].click();
const press = (selector, key) => find(selector).dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));

/** A canvas's plot, whose sides are the shares 0 and 1. */
function plotOf(selector) {
  const canvas = find(selector);
  const [left, top, width, height] = [68, 18, canvas.width - 84, canvas.height - 36];
  return {canvas, left, top, width, height, pixels: canvas.getContext('2d').getImageData(left, top, width, height).data};
}

/** Where the pixels that pass `test` lie on average, as shares of the plot from its lower left corner. */
function middleOfPixels(selector, test) {
  const {pixels, width, height} = plotOf(selector);
  let [x, y, count] = [0, 0, 0];
  for (let i = 0; i < width * height; ++i) {
    if (pixels[4 * i + 3] < 255 || !test(...pixels.subarray(4 * i, 4 * i + 3))) continue;
    [x, y, count] = [x + i % width + 0.5, y + Math.floor(i / width) + 0.5, count + 1];
  }
  return {x: x / count / width, y: 1 - y / count / height, count};
}
const loud = (red, green, blue) => red > 180 && green > 215 && blue < 220;
const marked = (red, green) => red > 220 && green < 110;
const firstTemplate = (red, green, blue) => red === 0x1d && green === 0x5f && blue === 0xbf;

/** Presses at one share of a plot's width and lets go at another. */
function drag(selector, from, to, up = 0.5) {
  const {canvas, left, top, width, height} = plotOf(selector);
  const box = canvas.getBoundingClientRect();
  for (const [type, share] of [['pointerdown', from], ['pointermove', to], ['pointerup', to]]) {
    canvas.dispatchEvent(new PointerEvent(type, {clientX: box.left + left + share * width, clientY: box.top + top + (1 - up) * height}));
  }
}

/** Runs `script` once the page has loaded, and replaces the page with what it saw. */
function visit(script) {
  const errors = [];
  addEventListener('error', event => errors.push(event.error?.stack ?? event.message));
  addEventListener('load', () => {
    const seen = {errors};
    try {
      script(seen);
    } catch (error) {
      errors.push(error.stack);
    }
    const hex = text => Array.from(new TextEncoder().encode(text), byte => byte.toString(16).padStart(2, '0')).join('');
    const lines = Object.entries(seen).map(([name, value]) => `\nseen: ${name} ${hex([value].flat().join('|'))}\n`);
    document.documentElement.replaceChildren(lines.join(''));
  });
}
