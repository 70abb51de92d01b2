// Reads what the program packed (packing.hpp).

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const DIGIT_VALUES = Uint8Array.from({length: 128}, (_, code) => DIGITS.indexOf(String.fromCharCode(code)));

/** A packed column's numbers, with NaN for those that are absent. */
function unpack(column, count) {
  const values = new Float64Array(count);
  if ('all' in column) return values.fill(column.all ?? NaN);
  const {low, step, width, digits} = column;
  for (let i = 0, at = 0; i < count; ++i) {
    let code = 0;
    for (let place = 0; place < width; ++place) code = code * 64 + DIGIT_VALUES[digits.charCodeAt(at++)];
    values[i] = code === 0 ? NaN : low + (code - 1) * step;
  }
  return values;
}

/** The report. Its `rows` are hits, or with none the near misses, as one array for each field. */
function readReport() {
  const report = JSON.parse(document.getElementById('data').textContent);
  const {count, columns} = report.rows;
  const rows = {count};
  for (const [name, column] of Object.entries(columns)) rows[name] = unpack(column, count);
  rows.score = rows.logScore.map(Math.exp);
  rows.threshold = rows.logThreshold.map(Math.exp);
  rows.margin = rows.score.map((score, i) => score / rows.threshold[i]);
  rows.frequency = rows.center.map((center, i) => center + (rows.offset[i] || 0));
  const places = new Map(report.recordings.map((recording, place) => [recording.number, place]));
  rows.recording = rows.recording.map(number => places.get(number));

  const found = report.hits > 0;
  if (!found) for (const unmeasured of [rows.snr, rows.cn0, rows.power]) unmeasured.fill(NaN);
  const has = field => rows[field].some(Number.isFinite);
  return {...report, rows, found, has};
}

function indices(count) {
  const all = new Int32Array(count);
  for (let i = 0; i < count; ++i) all[i] = i;
  return all;
}

/** The least and the greatest of the chosen values. */
function extent(values, chosen = values.keys()) {
  let low = Infinity;
  let high = -Infinity;
  for (const i of chosen) {
    if (values[i] < low) low = values[i];
    if (values[i] > high) high = values[i];
  }
  return [low, high];
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
