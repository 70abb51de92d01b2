// The words at the top, and what choosing a template, a recording or a row does.

function headlineOf({hits, found, waveforms, recordings, searched, shard}) {
  const matched = waveforms.filter(waveform => waveform.hits > 0).length;
  const what = waveforms.length === 1 ? waveforms[0].label : `${found ? `${matched} of ` : ''}${whole(waveforms.length)} templates`;
  const where = searched === 1 ? shortNames(recordings)[0] : counted(searched, 'recording');
  return `${found ? counted(hits, 'hit') : 'No hits'} for ${what} in ${where}${shard ? `, shard ${shard}` : ''}`;
}

function noticesOf({hits, found, rows, recordings, searched}) {
  const nearest = marginText(extent(rows.margin)[1]);
  return [
    !found && rows.count === 0 && 'Nothing was scored: the samples are silent, or too few for the search.',
    !found && rows.count > 0 &&
      `Nothing passed, so this page shows the best near misses. The nearest scored ${nearest} its threshold. ` +
      'One that stands out from the rest may be a weak signal. If none does, check the datatype, the rate and ' +
      '--offsets against the spectrogram.',
    found && rows.count < hits &&
      `This page is at its limit: it lists and draws the ${whole(rows.count)} hits with the highest margins, of ` +
      `${whole(hits)}. The counts include them all. For every hit, add -o FILE.csv or -o FILE.jsonl.`,
    recordings.length < searched &&
      `This page is at its limit of recordings: it shows the ${whole(recordings.length)} with the best scores, of ${whole(searched)}.`,
  ].filter(Boolean);
}

function showRecording(recording) {
  const {rate, level, dc, clipped, samples: [begin, end]} = recording;
  const about = recording.estimated ? '≈ ' : '';
  byId('recording-name').textContent = recording.name;
  showFacts(byId('recording-facts'), [
    ['Datatype', recording.format + (recording.channels > 1 ? ` × ${recording.channels}` : '')],
    ['Rate', rate ? withUnit(rate, 'S/s') : 'unknown'],
    [recording.retuned ? 'First centre' : 'Centre', recording.center === null ? 'unknown' : withUnit(recording.center, 'Hz', 10)],
    ['Read', rate ? withUnit((end - begin) / rate, 's', 5) : counted(end - begin, 'sample')],
    ['Level', end > begin && (level === null ? 'silent' : about + fixed(level, 1, ' dBFS'))],
    ['DC', dc !== null && about + fixed(dc, 1, ' dBFS')],
    ['Clipped', clipped !== null && `${about}${Number((100 * clipped).toPrecision(2))}%`],
  ]);
  byId('advice').textContent = [
    clipped > 0.01 && 'Many samples are at full scale: the gain is too high, or the datatype is wrong.',
    dc !== null && dc > level - 3 && 'Most of the power is DC: check whether the datatype is signed or unsigned.',
  ].filter(Boolean).join(' ');
}

/** Gives each template a label of its own, and a colour. Those with the most hits get the first colours. */
function nameWaveforms({waveforms, found}) {
  const several = new Set(waveforms.map(waveform => waveform.search)).size > 1;
  for (const [rank, waveform] of [...waveforms].sort((a, b) => b.hits - a.hits).entries()) {
    waveform.label = several ? `${waveform.search}: ${waveform.name}` : waveform.name;
    waveform.colour = waveform.hits > 0 || !found ? PALETTE[rank % PALETTE.length] : '#d3d9e0';
  }
}

class Page {
  constructor(report) {
    const {rows, waveforms, recordings, found} = this.report = report;
    nameWaveforms(report);
    document.title = `${byId('headline').textContent = headlineOf(report)} – iqgrep`;
    byId('notices').append(...noticesOf(report).map(text => element('p', {className: 'notice'}, text)));
    byId('list-name').textContent = found ? 'Hits' : 'Near misses';
    byId('recordings-section').hidden = recordings.length < 2;
    byId('list').hidden = byId('close').hidden = rows.count === 0;

    this.timeline = new Timeline(report, row => this.choose(row));
    this.hits = new Table(byId('hits'), hitColumns(report), row => this.choose(row));
    this.templates = new Table(byId('templates'), templateColumns(report),
                               waveform => this.filter(waveform === this.templates.chosen ? -1 : waveform),
                               waveform => found && waveforms[waveform].hits === 0);
    this.recordings = new Table(byId('recordings'), recordingColumns(report), place => this.visit(place),
                                place => found && recordings[place].hits === 0);
    for (const table of [this.templates, this.recordings, ...found ? [] : [this.hits]])
      table.sortBy(table.columns.find(column => column.title === 'Margin'));
    this.templates.show(indices(waveforms.length));
    this.recordings.show(indices(recordings.length));
    for (const table of [this.templates, this.recordings]) table.root.parentNode.style.setProperty('--rows', table.rows.length);
    byId('list').style.setProperty('--rows', rows.count);

    this.place = 0;
    this.filter(-1);
    byId('show-all').onclick = () => this.filter(-1);
    addEventListener('keydown', event => event.key === 'Escape' && this.templates.chosen >= 0 && this.filter(-1));
    // Not the window's event: a scroll bar that appears also narrows the charts.
    let width = byId('timeline').clientWidth;
    new ResizeObserver(() => {
      if (width !== byId('timeline').clientWidth) this.draw();
      width = byId('timeline').clientWidth;
    }).observe(byId('timeline'));
  }

  bestOf(candidates) {
    const {margin} = this.report.rows;
    return candidates.reduce((best, row) => best < 0 || margin[row] > margin[best] ? row : best, -1);
  }

  /** Shows one template's rows, or with -1 all. */
  filter(waveform) {
    const {rows} = this.report;
    this.shown = indices(rows.count).filter(row => waveform < 0 || rows.waveform[row] === waveform);
    byId('show-all').hidden = waveform < 0;
    byId('list-count').textContent = waveform < 0 ? whole(rows.count) : `${whole(this.shown.length)} of ${whole(rows.count)}`;
    this.templates.mark(waveform);
    this.hits.show(this.shown);
    this.choose(this.bestOf(this.shown));
  }

  visit(place) {
    this.place = place;
    this.choose(this.bestOf(this.shown.filter(row => this.report.rows.recording[row] === place)));
  }

  /** -1 chooses none. */
  choose(row) {
    this.row = row;
    if (row >= 0) this.place = this.report.rows.recording[row];
    this.draw();
    this.hits.mark(row);
    this.recordings.mark(this.place);
  }

  draw() {
    const {report, row, place} = this;
    if (report.recordings.length === 0) return;
    showRecording(report.recordings[place]);
    this.timeline.show(place, this.shown, row);
    byId('close').style.visibility = row < 0 ? 'hidden' : '';
    if (row >= 0) showCloseView(report, row);
  }
}

addEventListener('DOMContentLoaded', () => new Page(readReport()));
