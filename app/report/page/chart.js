// Axes, pictures and marks on a canvas. Across is always samples.

const INK = '#1b2430';
const SOFT = '#5a6675';
const MARK = '#ff4d6a';
const PALETTE = ['#1d5fbf', '#e07b00', '#12915a', '#c42f52', '#7b4fc9', '#0b98ad', '#8a5a2b', '#d55fb5', '#7f9100', '#334155'];
const HEAT = [[13, 16, 44], [38, 56, 120], [32, 122, 150], [62, 184, 130], [205, 226, 80], [255, 252, 214]];
const HEAT_RAMP = Array.from({length: 256}, (_, level) => {
  const at = level / 256 * (HEAT.length - 1);
  const below = Math.floor(at);
  return [...HEAT[below].map((part, i) => part + (HEAT[below + 1][i] - part) * (at - below)), 255];
});

/** An axis from `low` to `high`, whose labels read (value - zero) x `scale`. */
function linearAxis(title, low, high, {scale = 1, zero = 0, unit = ''} = {}) {
  const reach = Math.max(Math.abs(low - zero), Math.abs(high - zero)) * scale;
  const [divisor, prefix] = ['s', 'Hz'].includes(unit) ? prefixFor(reach, unit) : [1, ''];
  const factor = scale / divisor;
  return {
    low, high,
    title: unit ? `${title} (${prefix}${unit})` : title,
    share: value => (value - low) / (high - low),
    ticks(most) {
      const least = Math.max((high - low) * factor / most, unit === 'samples' ? 1 : 0);
      const decade = 10 ** Math.floor(Math.log10(least));
      const step = [1, 2, 5, 10].map(n => n * decade).find(size => size >= least);
      const decimals = clamp(-Math.floor(Math.log10(step) + 1e-9), 0, 20);
      const first = Math.ceil((low - zero) * factor / step);
      const count = Math.floor((high - zero) * factor / step) - first + 1;
      return Array.from({length: count}, (_, i) => (first + i) * step)
        .map(label => [label / factor + zero, fixed(label, decimals)]);
    },
  };
}

function logAxis(title, low, high) {
  const axis = linearAxis(title, Math.log10(low), Math.log10(high));
  const ticks = most => axis.ticks(Math.min(most, axis.high - axis.low)).map(([power]) => {
    const value = 10 ** Math.round(power);
    return [value, Math.abs(power) > 4.5 ? value.toExponential(0) : String(Number(value.toPrecision(1)))];
  });
  return {title, low, high, ticks, share: value => axis.share(Math.log10(value))};
}

/** A range with some room at each end, and at least `least` wide. */
function padded([low, high], least) {
  if (low > high) return [-least, least];
  const room = Math.max((high - low) * 0.12, least / 2);
  return [low - room, high + room];
}

function timeAxis(recording, [low, high], title = 'Time', zero = 0) {
  return linearAxis(title, low, high, recording.rate ? {scale: 1 / recording.rate, zero, unit: 's'} : {zero, unit: 'samples'});
}

function frequencyAxis(recording, [low, high]) {
  return linearAxis('Offset', low, high, recording.rate ? {scale: recording.rate, unit: 'Hz'} : {unit: 'cycles/sample'});
}

/** A picture's pixels, and the decibels at the ends of their colours. */
function painted(picture) {
  const LEAST_RANGE_DB = 25;
  const {columns, bins} = picture;
  const decibels = unpack(picture.db, columns * bins);
  const [low, loudest] = extent(decibels);
  if (low > loudest) return null;
  const high = Math.max(loudest, low + LEAST_RANGE_DB);
  const pixels = new ImageData(columns, bins);
  decibels.forEach((db, i) => {
    const at = (bins - 1 - i % bins) * columns + Math.floor(i / bins);
    if (!Number.isNaN(db)) pixels.data.set(HEAT_RAMP[Math.round((db - low) / (high - low) * 255)], 4 * at);
  });
  return {pixels, low, high};
}

/** One drawing of a canvas. */
class Chart {
  constructor(canvas, across, up, {titled = true} = {}) {
    const {clientWidth: width, clientHeight: height} = canvas;
    Object.assign(canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '11px system-ui, Arial, sans-serif';
    pen.textBaseline = 'middle';
    Object.assign(this, {pen, across, up, left: 68, top: 18, right: width - 16, bottom: height - (titled ? 34 : 18)});
    this.width = Math.max(1, this.right - this.left);
    this.height = this.bottom - this.top;
    this.drawAxes(titled);
  }

  x(sample) { return this.left + this.across.share(sample) * this.width; }
  y(value) { return this.bottom - this.up.share(value) * this.height; }
  sampleAt(x) { return this.across.low + (x - this.left) / this.width * (this.across.high - this.across.low); }

  write(text, x, y, textAlign = 'center', fillStyle = SOFT) {
    Object.assign(this.pen, {textAlign, fillStyle}).fillText(text, x, y);
  }

  fill(colour, x, y, width, height) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(x, y, width, height);
  }

  drawAxes(titled) {
    const {pen, left, top, bottom, width, height} = this;
    for (const [value, label] of this.across.ticks(Math.max(2, width / 80))) {
      this.fill('#e6eaef', Math.round(this.x(value)), top, 1, height + 4);
      this.write(label, this.x(value), bottom + 12);
    }
    for (const [value, label] of this.up.ticks(Math.max(3, height / 20))) {
      this.fill('#e6eaef', left - 4, Math.round(this.y(value)), width + 4, 1);
      this.write(label, left - 7, this.y(value), 'right');
    }
    pen.strokeStyle = '#b9c2cd';
    pen.strokeRect(left - 0.5, top - 0.5, width + 1, height + 1);
    if (titled) this.write(this.across.title, left + width / 2, bottom + 27, 'center', INK);
    pen.save();
    pen.rotate(-Math.PI / 2);
    this.write(this.up.title, -(top + height / 2), 7, 'center', INK);
    pen.restore();
  }

  /** Writes [text, colour] pairs above the plot, and confines whatever follows to the plot. */
  open(legend = []) {
    let x = this.left;
    for (const [text, colour] of legend) {
      this.write(text, x, 8, 'left', colour);
      x += this.pen.measureText(text).width + 12;
    }
    this.pen.beginPath();
    this.pen.rect(this.left, this.top, this.width, this.height);
    this.pen.clip();
    return this;
  }

  /** Opens the plot with a spectrogram in it, and its colour scale above. */
  openWith(picture, legend) {
    if (picture.paint === undefined) picture.paint = painted(picture);
    if (!picture.paint) {
      this.open(legend).write('Silent, or too short to show', this.left + this.width / 2, this.top + this.height / 2);
      return this;
    }
    const {pixels, low, high} = picture.paint;
    const highText = `${fixed(high, 0)} dBFS`;
    const rampLeft = this.right - this.pen.measureText(highText).width - 68;
    this.write(highText, this.right, 8, 'right');
    this.write(fixed(low, 0), rampLeft - 4, 8, 'right');
    for (let i = 0; i < 64; ++i) this.fill(`rgb(${HEAT_RAMP[4 * i].slice(0, 3)})`, Math.round(rampLeft) + i, 4, 1, 8);
    this.open(legend);

    // Shrinking by averaging would lose a burst of one column. Lightening keeps the loudest.
    const image = new OffscreenCanvas(pixels.width, pixels.height);
    image.getContext('2d').putImageData(pixels, 0, 0);
    const [left, right] = picture.samples.map(sample => this.x(sample));
    const [bottom, top] = picture.band.map(frequency => this.y(frequency));
    const step = (right - left) / pixels.width;
    this.fill(`rgb(${HEAT[0]})`, this.left, this.top, this.width, this.height);
    this.pen.save();
    Object.assign(this.pen, {globalCompositeOperation: 'lighten', imageSmoothingEnabled: false});
    for (let column = 0; column < pixels.width; ++column) {
      const from = Math.max(Math.floor(left + column * step), this.left);
      const to = Math.min(Math.max(Math.floor(left + (column + 1) * step), Math.floor(left + column * step) + 1), this.right);
      if (from < to) this.pen.drawImage(image, column, 0, 1, pixels.height, from, top, to - from, bottom - top);
    }
    this.pen.restore();
    return this;
  }

  /** Calls `draw` for the rows in sight, but once only for each patch of `size` pixels. */
  scatter(rows, samples, valueOf, size, draw) {
    const patches = Math.ceil(this.width / size) + 1;
    const taken = new Uint8Array(patches * (Math.ceil(this.height / size) + 1));
    for (const row of rows) {
      const x = this.x(samples[row]);
      const y = this.y(valueOf(row));
      if (!(x <= this.right && y >= this.top && y <= this.bottom)) continue;
      const patch = Math.floor((y - this.top) / size) * patches + Math.floor(Math.max(x - this.left, 0) / size);
      if (taken[patch]) continue;
      taken[patch] = 1;
      draw(x, y, row);
    }
  }

  /** A hollow one is a ring. */
  dot(colour, x, y, radius, hollow = false) {
    const pen = Object.assign(this.pen, {fillStyle: colour, strokeStyle: colour, lineWidth: 1.5});
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    if (hollow) pen.stroke();
    else pen.fill();
  }

  /** Outlines a row's samples and band, large enough to be seen. */
  outline(colour, rows, row, lineWidth = 1) {
    const LEAST = 5;
    const [left, right] = [0, rows.length[row]].map(after => clamp(this.x(rows.sample[row] + after), 0, this.right + 9));
    const [top, bottom] = [rows.high[row], rows.low[row]].map(edge => clamp(this.y(edge), this.top + 1, this.bottom - 1));
    const width = Math.max(Math.round(right - left), LEAST);
    const height = Math.max(Math.round(bottom - top), LEAST);
    Object.assign(this.pen, {strokeStyle: colour, lineWidth})
      .strokeRect(Math.round((left + right - width) / 2) + 0.5, Math.round((top + bottom - height) / 2) + 0.5, width, height);
  }
}
