use holdfast_api::{Color, OutputLine};
use holdfast_session::Screen;
use proptest::prelude::*;

fn lines(screen: &mut Screen) -> Vec<OutputLine> {
    screen.take_scrolled().into_iter().flat_map(|chunk| chunk.lines).chain(screen.tail().lines).collect()
}

fn shown(bytes: &[u8]) -> Vec<String> {
    let mut screen = Screen::default();
    screen.write(bytes);
    lines(&mut screen).iter().map(OutputLine::text).collect()
}

#[test]
fn redraws_and_escape_codes_are_resolved() {
    assert_eq!(shown(b"10%\r50%\r100%\r\ndone\n"), ["100%", "done"]);
    assert_eq!(shown(b"a: wait\nb: wait\n\x1b[2A\x1b[2Ka: ok\n\x1b[Kb: ok\n"), ["a: ok", "b: ok"]);
    assert_eq!(shown(b"\x1b]0;title\x07one\n\x1b]8;;never ended\ntwo"), ["one", "", "two"]);
    assert_eq!(shown(b"bad \xff\x80 bytes"), ["bad \u{fffd}\u{fffd} bytes"]);
}

#[test]
fn colours_are_kept() {
    let mut screen = Screen::default();
    screen.write(b"\x1b[31ma\x1b[38;5;196mb\x1b[38:2::1:2:3mc\x1b[0md");
    let colors: Vec<_> = screen.tail().lines[0].spans.iter().map(|span| span.style.color).collect();
    assert_eq!(colors, [Some(Color::Theme(1)), Some(Color::Rgb([255, 0, 0])), Some(Color::Rgb([1, 2, 3])), None]);
}

#[test]
fn after_a_gap_the_output_starts_inside_neither_an_escape_nor_a_character() {
    let mut screen = Screen::default();
    screen.write(b"head\n");
    screen.skip(1000);
    screen.write(b"\xa9 31mhalf\ntail\n");
    let lines = lines(&mut screen);
    assert_eq!((lines[1].text().as_str(), lines[1].position, lines[1].omitted), ("tail", 1015, Some(1010)));
}

#[test]
fn a_flood_keeps_its_start_and_end_and_counts_the_rest() {
    let text: String = (0..400_000).map(|number| format!("{number}\n")).collect();
    let mut screen = Screen::default();
    screen.write(text.as_bytes());
    let lines = lines(&mut screen);
    assert_eq!((lines[0].text(), lines[lines.len() - 1].text()), ("0".into(), "399999".into()));
    assert!(lines.len() < 21_000);
    let accounted: u64 =
        lines.iter().map(|line| line.text().len() as u64 + u64::from(!line.open) + line.omitted.unwrap_or(0)).sum();
    // The line that the gap cut has no line break of its own.
    assert!(accounted.abs_diff(text.len() as u64) <= 1);
}

#[test]
fn only_an_address_on_this_machine_is_offered_as_a_url() {
    let url = |text: &str| {
        let mut screen = Screen::default();
        screen.write(text.as_bytes());
        screen.local_url()
    };
    assert_eq!(url("on http://0.0.0.0:\x1b[1m8000\x1b[0m/app.\n").as_deref(), Some("http://localhost:8000/app"));
    assert_eq!(url("http://localhost.example/ http://localhost:80@example.com/\n"), None);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(500))]

    #[test]
    fn output_reads_the_same_wherever_it_is_split(
        parts in prop::collection::vec(prop::sample::select(vec!["a", "é", "漢", "\n", "\r", "\x1b[31m", "\x1b[2A", "\x1b[K", "\x1b[J", "\x08"]), 0..200),
        size in 1..9usize,
    ) {
        let (mut whole, mut split) = (Screen::default(), Screen::default());
        whole.write(parts.concat().as_bytes());
        parts.concat().as_bytes().chunks(size).for_each(|chunk| split.write(chunk));
        prop_assert_eq!(lines(&mut whole), lines(&mut split));
    }

    #[test]
    fn any_bytes_give_plain_lines_in_rising_positions(chunks in prop::collection::vec((any::<Vec<u8>>(), 0..4u64), 0..40)) {
        let mut screen = Screen::default();
        for (bytes, gap) in chunks {
            if gap == 0 {
                screen.skip(7);
            }
            screen.write(&bytes);
        }
        let lines = lines(&mut screen);
        prop_assert!(lines.is_sorted_by(|earlier, later| earlier.position < later.position));
        prop_assert!(lines.iter().all(|line| !line.text().contains(|c: char| c.is_control() && c != '\t')));
    }
}
