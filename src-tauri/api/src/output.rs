//! A command's output, with escape codes already resolved.

wire! {
    /// The end of the output, as its card shows it.
    #[derive(Default)]
    pub struct OutputTail {
        /// The last 20 lines. These can still be redrawn; earlier ones cannot.
        pub lines: Vec<OutputLine>,
        /// The position of the first line. It moves when the agent replaces the output: drop lines before it.
        pub start: u64,
        /// The position after the last byte.
        pub end: u64,
    }

    #[derive(Default)]
    pub struct OutputLine {
        /// The byte of the command's output at which the line begins. It is the line's identity.
        pub position: u64,
        pub spans: Vec<Span>,
        /// Bytes left out just before this line.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub omitted: Option<u64>,
        /// No line break follows: the line is still being written, or is so long that it goes on in the next.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<bool>", optional)]
        pub open: bool,
    }

    pub struct Span {
        pub text: String,
        #[serde(flatten)]
        pub style: Style,
    }

    #[derive(Copy, Default)]
    #[serde(default)]
    pub struct Style {
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub color: Option<Color>,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub background: Option<Color>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<bool>", optional)]
        pub bold: bool,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<bool>", optional)]
        pub dim: bool,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<bool>", optional)]
        pub italic: bool,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<bool>", optional)]
        pub underline: bool,
    }

    /// One of the theme's 16 colours, or red, green and blue.
    #[derive(Copy)]
    #[serde(untagged)]
    pub enum Color {
        Theme(u8),
        Rgb([u8; 3]),
    }

    pub struct Output {
        /// Every kept line from the position asked for, the tail included.
        pub lines: Vec<OutputLine>,
        /// Ask from here next time, and replace the lines from here on with the answer.
        pub next: u64,
        /// See `OutputTail::start`.
        pub start: u64,
        pub live: bool,
    }
}

impl OutputTail {
    pub const LINES: usize = 20;
}

impl OutputLine {
    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }

    /// As plain text, with each gap marked.
    pub fn join(lines: &[Self]) -> String {
        let line = |line: &Self| {
            let gap = line.omitted.map(|bytes| format!("[… {bytes} bytes left out …]\n")).unwrap_or_default();
            format!("{gap}{}{}", line.text(), if line.open { "" } else { "\n" })
        };
        lines.iter().map(line).collect()
    }
}
