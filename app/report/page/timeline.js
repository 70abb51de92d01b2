const MOST_OUTLINES = 120;
const FEWEST_SAMPLES = 16;

/** Starts from 0, unless the scores and thresholds span decades. */
function scoreAxis(rows, chosen) {
  const [low, high] = extent([...extent(rows.score, chosen), ...extent(rows.threshold, chosen)]);
  if (chosen.length === 0) return linearAxis('Score', 0, 1);
  const room = (high / low) ** 0.1;
  return high > 50 * low ? logAxis('Score', low / room, high * room) : linearAxis('Score', 0, high * 1.12);
}

/** A narrow range far from 0 counts from a round value, or its labels would not fit. */
function offsetAxis(low, high) {
  const zero = Math.abs(low) > 1000 * (high - low) ? Number(low.toPrecision(4)) : 0;
  const title = zero ? `Offset ${zero > 0 ? '−' : '+'} ${withUnit(Math.abs(zero), 'Hz')}` : 'Offset';
  return linearAxis(title, low, high, {zero, unit: 'Hz'});
}

const azimuthAxis = (low, high) => linearAxis('Azimuth', low, high, {unit: '°'});

/** Each row's value as a dot in its template's colour, with a ring round the chosen one. */
function drawDots(chart, report, inSight, values, chosen) {
  const {rows, waveforms, found} = report;
  chart.scatter(inSight, rows.sample, row => values[row], 2, (x, y, row) => {
    const {colour} = waveforms[rows.waveform[row]];
    if (inSight.length > 2000) chart.fill(colour, x - 1, y - 1, 2, 2);  // Squares are quicker.
    else chart.dot(colour, x, y, inSight.length > 200 ? 2.3 : 3, !found);
  });
  if (inSight.includes(chosen)) chart.dot(INK, chart.x(rows.sample[chosen]), chart.y(values[chosen]), 6.5, true);
}

function drawScores(chart, report, inSight, chosen) {
  const {rows} = report;
  chart.open([[report.found ? '● score' : '○ score', PALETTE[0]], ['— threshold', SOFT]]);
  drawDots(chart, report, inSight, rows.score, chosen);
  chart.scatter(inSight, rows.sample, row => rows.threshold[row], 2, (x, y) => chart.fill(SOFT, x - 5, y - 0.75, 10, 1.5));
  return chart;
}

/** The charts of one recording, which share their range of time. */
class Timeline {
  constructor(report, onChoose) {
    Object.assign(this, {report, onChoose, chosen: -1, drawn: new Map()});
    byId('offsets').hidden = !report.has('offset');
    byId('azimuths').hidden = !report.has('azimuth');
    byId('zoom-in').onclick = () => this.zoom(0.5);
    byId('zoom-out').onclick = () => this.zoom(2);
    byId('zoom-all').onclick = () => this.zoom(Infinity);
    for (const canvas of byId('timeline').querySelectorAll('canvas')) this.listen(canvas);
  }

  /** `candidates` are the rows to show, of any recording. */
  show(place, candidates, chosen) {
    const {rows, recordings} = this.report;
    if (this.recording !== recordings[place]) {
      if (this.recording) delete this.recording.picture.paint;
      this.recording = recordings[place];
      const [begin, end] = this.recording.samples;
      this.range = this.whole = [begin, Math.max(end, begin + FEWEST_SAMPLES)];
    }
    this.rows = candidates.filter(row => rows.recording[row] === place);
    this.chosen = this.rows.includes(chosen) ? chosen : -1;
    const [low, high] = this.range;
    const at = rows.sample[this.chosen];
    this.look(at < low || at > high ? at : (low + high) / 2, high - low);
  }

  look(middle, wanted) {
    const [begin, end] = this.whole;
    const span = clamp(wanted, FEWEST_SAMPLES, end - begin);
    const low = clamp(middle - span / 2, begin, end - span);
    this.range = [low, low + span];
    this.draw();
  }

  /** Zooms about the chosen row, if that is in sight. */
  zoom(factor) {
    const [low, high] = this.range;
    const at = this.report.rows.sample[this.chosen];
    this.look(at >= low && at <= high ? at : (low + high) / 2, (high - low) * factor);
  }

  pan(share) {
    const [low, high] = this.range;
    this.look((low + high) / 2 + share * (high - low), high - low);
  }

  draw() {
    const {report, recording, chosen, range: [low, high]} = this;
    const {rows} = report;
    const inSight = this.rows.filter(row => rows.sample[row] <= high && rows.sample[row] + rows.length[row] >= low);
    const canvases = [...byId('timeline').querySelectorAll('canvas:not([hidden])')];
    const chartOn = (id, up, valueOf) => {
      const chart = new Chart(byId(id), timeAxis(recording, this.range), up, {titled: byId(id) === canvases.at(-1)});
      this.drawn.set(byId(id), {chart, valueOf});
      return chart;
    };

    const middleOf = row => (rows.low[row] + rows.high[row]) / 2;
    const oneSided = recording.format.startsWith('r') && this.rows.every(row => rows.high[row] > 0);
    const band = [oneSided ? 0 : -0.5, 0.5];
    this.drawSpectrogram(chartOn('spectrogram', frequencyAxis(recording, band), middleOf), inSight, middleOf);
    drawScores(chartOn('scores', scoreAxis(rows, inSight), row => rows.score[row]), report, inSight, chosen);
    for (const [id, values, axisFor] of [['offsets', rows.offset, offsetAxis], ['azimuths', rows.azimuth, azimuthAxis]]) {
      if (byId(id).hidden) continue;
      const up = axisFor(...padded(extent(values, inSight), 2));
      drawDots(chartOn(id, up, row => values[row]).open(), report, inSight, values, chosen);
    }
  }

  /** Marks must not hide the picture: a crowd shares one, and many outlines become dots. */
  drawSpectrogram(chart, inSight, middleOf) {
    const {rows, found} = this.report;
    const outlined = inSight.length <= MOST_OUTLINES;
    const legend = [[`${outlined ? '□' : '●'} ${found ? 'hit' : 'near miss'}`, '#d6284a']];
    if (this.recording.channels > 1) legend.push(['channel 0', SOFT]);
    chart.openWith(this.recording.picture, legend);
    const inBand = row => clamp(middleOf(row), chart.up.low, chart.up.high);
    chart.scatter(inSight, rows.sample, inBand, 9, (x, y, row) => {
      if (outlined) return chart.outline(MARK, rows, row, 1.4);
      chart.dot(INK, x, y, 3);
      chart.dot(MARK, x, y, 2.1);
    });
    if (inSight.includes(this.chosen)) chart.outline('#fff', rows, this.chosen, 2);
  }

  listen(canvas) {
    const LEAST_DRAG = 6;
    const actions = {
      '+': () => this.zoom(0.5), '=': () => this.zoom(0.5), '-': () => this.zoom(2), '0': () => this.zoom(Infinity),
      ArrowLeft: () => this.pan(-0.25), ArrowRight: () => this.pan(0.25),
    };
    canvas.onkeydown = event => {
      if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      actions[event.key]();
    };
    canvas.ondblclick = actions['0'];

    let from = null;
    let before = null;  // The pixels under the shade of a drag.
    const pen = canvas.getContext('2d');
    const isDrag = event => from !== null && Math.abs(event.offsetX - from) >= LEAST_DRAG;
    canvas.onpointerdown = event => {
      if (event.button !== 0) return;
      from = event.offsetX;
      before = pen.getImageData(0, 0, canvas.width, canvas.height);
      if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = event => {
      if (from === null) return;
      pen.putImageData(before, 0, 0);
      if (isDrag(event)) this.drawn.get(canvas).chart.fill('#7fb0f566', from, 0, event.offsetX - from, canvas.clientHeight);
    };
    canvas.onpointercancel = () => {
      from = null;
      this.draw();
    };
    canvas.onpointerup = event => {
      if (from === null) return;
      const {chart} = this.drawn.get(canvas);
      const [a, b] = [from, event.offsetX].map(x => chart.sampleAt(x));
      if (isDrag(event)) this.look((a + b) / 2, Math.abs(b - a));
      else this.chooseNear(canvas, event.offsetX, event.offsetY);
      from = null;
    };
  }

  chooseNear(canvas, x, y) {
    const {chart, valueOf} = this.drawn.get(canvas);
    const {sample, length} = this.report.rows;
    const outlined = canvas.id === 'spectrogram';
    let nearest = -1;
    let least = 30;
    for (const row of this.rows) {
      const across = x - clamp(x, chart.x(sample[row]), chart.x(sample[row] + (outlined ? length[row] : 0)));
      const distance = Math.hypot(across, (y - chart.y(valueOf(row))) / (outlined ? 8 : 1));
      if (distance < least) [nearest, least] = [row, distance];
    }
    if (nearest >= 0) this.onChoose(nearest);
  }
}
