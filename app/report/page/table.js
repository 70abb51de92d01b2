const ROW_HEIGHT = 26;  // As --row in report.css.

/**
 * A sortable table that makes elements only for the rows in sight. Rows are numbers. A column has a `title`, a
 * `width`, the `keys` that sort it, and a row's `text`; it may have `words`, `descending` and `decorate`.
 */
class Table {
  constructor(root, columns, onChoose, isFaint = () => false) {
    Object.assign(this, {root, columns, onChoose, isFaint, rows: indices(0), chosen: -1, sorted: null, sign: 1});
    this.headers = columns.map(column => element(
      'div', {role: 'columnheader', className: column.words ? 'words' : ''},
      element('button', {onclick: () => this.sortBy(column), title: column.help ?? column.title}, column.title)));
    this.body = element('div', {className: 'rows', role: 'rowgroup'});
    Object.assign(root, {className: 'table', role: 'grid', tabIndex: 0});
    root.style.setProperty('--columns', columns.map(c => `minmax(${c.width}px, ${c.width * (c.words ? 2 : 1)}fr)`).join(' '));
    root.style.setProperty('--least-width', `${columns.reduce((sum, column) => sum + column.width, 0)}px`);
    root.append(element('div', {className: 'head', role: 'row'}, ...this.headers), this.body);
    root.onscroll = () => this.render();
    root.onkeydown = event => this.press(event);
    new ResizeObserver(() => this.render()).observe(root);
  }

  show(rows) {
    this.rows = rows.slice();
    this.root.ariaRowCount = rows.length + 1;
    this.body.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.sort();
  }

  /** Sorting by the same column again turns the order round. */
  sortBy(column) {
    this.sign = column === this.sorted ? -this.sign : column.descending ? -1 : 1;
    this.sorted = column;
    const direction = this.sign > 0 ? 'ascending' : 'descending';
    this.headers.forEach((header, i) => header.ariaSort = this.columns[i] === column ? direction : null);
    this.sort();
  }

  sort() {
    if (this.sorted) {
      const keys = Float64Array.from(this.sorted.keys).map(key => Number.isNaN(key) ? Infinity : key * this.sign);
      this.rows.sort((a, b) => keys[a] - keys[b] || a - b);
    }
    this.root.scrollTop = 0;
    this.render();
  }

  /** Marks a row, and brings it into sight. */
  mark(row) {
    this.chosen = row;
    const top = this.rows.indexOf(row) * ROW_HEIGHT;
    const lowest = top - this.rowsInSight() * ROW_HEIGHT + ROW_HEIGHT;
    if (top >= 0) this.root.scrollTop = clamp(this.root.scrollTop, lowest, top);
    this.render();
  }

  rowsInSight() { return Math.max(1, Math.floor(this.root.clientHeight / ROW_HEIGHT) - 1); }

  press(event) {
    const page = this.rowsInSight();
    const move = {ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity}[event.key];
    if (!move || this.rows.length === 0) return;
    event.preventDefault();
    const row = this.rows[clamp(this.rows.indexOf(this.chosen) + move, 0, this.rows.length - 1)];
    if (row !== this.chosen) this.onChoose(row);
  }

  render() {
    const first = Math.floor(this.root.scrollTop / ROW_HEIGHT);
    const inSight = this.rows.subarray(first, first + this.rowsInSight() + 2);
    this.body.replaceChildren(...Array.from(inSight, (row, i) => this.line(row, first + i)));
    if (inSight.includes(this.chosen)) this.root.setAttribute('aria-activedescendant', `${this.root.id}-${this.chosen}`);
    else this.root.removeAttribute('aria-activedescendant');
  }

  line(row, place) {
    const cells = this.columns.map(column => {
      const text = column.text(row);
      const cell = element('div', {role: 'gridcell', className: column.words ? 'words' : '', title: text}, text);
      column.decorate?.(cell, row);
      return cell;
    });
    const line = element('div', {
      id: `${this.root.id}-${row}`, className: this.isFaint(row) ? 'row faint' : 'row', role: 'row',
      ariaRowIndex: place + 2, ariaSelected: row === this.chosen, onclick: () => this.onChoose(row),
    }, ...cells);
    line.style.top = `${place * ROW_HEIGHT}px`;
    return line;
  }
}
