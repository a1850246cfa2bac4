//! The lines that a command can still redraw, and the cursor among them.

use std::collections::VecDeque;

use holdfast_api::{OutputLine, OutputTail, Span, Style};

const ROWS: usize = holdfast_api::OutputTail::LINES;

/// A longer line goes on in the next.
const COLUMNS: usize = 1000;

/// Of the lines that scroll by within one step, so many of the first and of the last are kept.
const SCROLLED_HEAD: usize = 5_000;
const SCROLLED_TAIL: usize = 15_000;

#[derive(Default)]
pub struct Grid {
    /// The position after the bytes read so far.
    pub position: u64,
    lines: VecDeque<Line>,
    row: usize,
    column: usize,
    style: Style,
    /// Each with the position at which it ends.
    scrolled: [VecDeque<(OutputLine, u64)>; 2],
}

#[derive(Default)]
struct Line {
    position: u64,
    cells: Vec<(char, Style)>,
    omitted: u64,
    ended: bool,
}

impl Line {
    fn draw(&self) -> OutputLine {
        let runs = self.cells.chunk_by(|left, right| left.1 == right.1);
        OutputLine {
            position: self.position,
            spans: runs.map(|run| Span { text: run.iter().map(|cell| cell.0).collect(), style: run[0].1 }).collect(),
            omitted: (self.omitted > 0).then_some(self.omitted),
            open: !self.ended,
        }
    }
}

impl Grid {
    pub fn resume(tail: &OutputTail) -> Self {
        let lines = tail.lines.iter().map(|line| Line {
            position: line.position,
            cells: line.spans.iter().flat_map(|span| span.text.chars().map(|c| (c, span.style))).collect(),
            omitted: line.omitted.unwrap_or(0),
            ended: !line.open,
        });
        let mut grid = Self { position: tail.end, lines: lines.collect(), ..Self::default() };
        match grid.lines.back() {
            Some(last) if !last.ended => (grid.row, grid.column) = (grid.lines.len() - 1, last.cells.len()),
            _ => grid.add_line(),
        }
        grid
    }

    pub fn visible(&self) -> Vec<OutputLine> {
        self.lines.iter().take(self.shown()).map(Line::draw).collect()
    }

    pub fn weight(&self) -> usize {
        self.lines.iter().map(|line| size_of_val(&line.cells[..])).sum()
    }

    /// The empty line under the cursor after a last line break is not a line of output.
    fn shown(&self) -> usize {
        self.lines.len() - usize::from(self.lines.back().is_some_and(|last| last.cells.is_empty() && last.omitted == 0))
    }

    pub fn scrolled(&self) -> impl Iterator<Item = &OutputLine> {
        self.scrolled.iter().flatten().map(|(line, _)| line)
    }

    pub fn take_scrolled(&mut self) -> impl Iterator<Item = (OutputLine, u64)> {
        std::mem::take(&mut self.scrolled).into_iter().flatten()
    }

    fn line(&mut self) -> &mut Line {
        if self.lines.is_empty() {
            self.lines.push_back(Line::default());
        }
        &mut self.lines[self.row]
    }

    fn add_line(&mut self) {
        self.lines.push_back(Line { position: self.position, ..Line::default() });
        (self.row, self.column) = (self.lines.len() - 1, 0);
        self.scroll();
    }

    fn scroll(&mut self) {
        while self.shown() > ROWS {
            let Some(line) = self.lines.pop_front() else { return };
            self.row = self.row.saturating_sub(1);
            let end = self.lines[0].position - self.lines[0].omitted;
            let [head, tail] = &mut self.scrolled;
            if head.len() < SCROLLED_HEAD { head } else { &mut *tail }.push_back((line.draw(), end));
            if tail.len() > SCROLLED_TAIL
                && let (Some((dropped, _)), Some((next, _))) = (tail.pop_front(), tail.front_mut())
            {
                next.omitted = Some(next.position - dropped.position + dropped.omitted.unwrap_or(0));
            }
        }
    }

    pub fn line_feed(&mut self) {
        self.line().ended = true;
        if self.row + 1 < self.lines.len() {
            (self.row, self.column) = (self.row + 1, 0);
        } else {
            self.add_line();
        }
    }

    pub fn break_long_line(&mut self) {
        if self.column >= COLUMNS {
            self.add_line();
        }
    }

    pub fn leave_gap(&mut self, bytes: u64) {
        self.line();
        self.position += bytes;
        self.style = Style::default();
        let unused = self.lines.pop_back_if(|last| last.cells.is_empty());
        let omitted = unused.map_or(bytes, |line| self.position - line.position + line.omitted);
        self.lines.iter_mut().next_back().into_iter().for_each(|last| last.ended = true);
        self.add_line();
        self.line().omitted = omitted;
        self.scroll();
    }

    fn erase_in_line(&mut self, mode: u16) {
        let column = self.column;
        let cells = &mut self.line().cells;
        match mode {
            0 => cells.truncate(column),
            1 => cells.iter_mut().take(column + 1).for_each(|cell| *cell = (' ', Style::default())),
            _ => cells.clear(),
        }
    }
}

impl vte::Perform for Grid {
    fn print(&mut self, c: char) {
        if c.is_control() {
            return;
        }
        self.put(c);
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\r' => self.column = 0,
            0x08 => self.column = self.column.saturating_sub(1),
            b'\t' => self.put('\t'),
            // A lone byte in this range is not UTF-8.
            0x80.. => self.put(char::REPLACEMENT_CHARACTER),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &vte::Params, intermediates: &[u8], ignore: bool, action: char) {
        if ignore || !intermediates.is_empty() {
            return;
        }
        let first = params.iter().next().and_then(|param| param.first().copied()).unwrap_or(0);
        let steps = usize::from(first.max(1));
        let (up, down) = (self.row.saturating_sub(steps), (self.row + steps).min(self.lines.len().saturating_sub(1)));
        match action {
            'm' => super::style::apply(&mut self.style, params),
            'A' => self.row = up,
            'B' => self.row = down,
            'C' => self.column = (self.column + steps).min(COLUMNS - 1),
            'D' => self.column = self.column.saturating_sub(steps),
            'E' => (self.row, self.column) = (down, 0),
            'F' => (self.row, self.column) = (up, 0),
            'G' => self.column = steps.min(COLUMNS) - 1,
            'K' => self.erase_in_line(first),
            // Only what is below the cursor: clearing the whole screen would lose a log.
            'J' if first == 0 => {
                self.erase_in_line(0);
                self.lines.truncate(self.row + 1);
                self.line().ended = false;
            }
            _ => {}
        }
    }
}

impl Grid {
    fn put(&mut self, c: char) {
        let (column, cell) = (self.column, (c, self.style));
        let cells = &mut self.line().cells;
        if column < cells.len() {
            cells[column] = cell;
        } else {
            cells.resize(column, (' ', Style::default()));
            cells.push(cell);
        }
        self.column += 1;
        if self.lines.len() > ROWS {
            self.scroll();
        }
    }
}
