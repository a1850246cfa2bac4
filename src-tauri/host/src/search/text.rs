//! What counts as a row's text, and how a query is matched against it.
//!
//! Matching is by substring, whatever the case and accents. The index only narrows down the rows to look at.

use std::ops::Range;

use foldhash::{HashSet, HashSetExt};
use holdfast_api::{Attachment, Excerpt, OutputLine, OutputTail, RowBody, ToolContent};

/// The characters of an excerpt on each side of its match.
const BEFORE: usize = 32;
const AFTER: usize = 100;
/// Further grams of a long query would cost more than the rows that they rule out.
const MOST_QUERY_GRAMS: usize = 48;

/// All that a row's card says, in the order in which it is drawn, and then the output that is too early for the card.
pub fn searchable(mut text: String, body: RowBody) -> String {
    let contents = |content: Vec<ToolContent>| {
        content.into_iter().filter_map(|part| match part {
            ToolContent::Text { text } => Some(text),
            ToolContent::Diff(diff) => Some(format!("{}\n{}", diff.path, diff.hunks)),
            ToolContent::Image { .. } => None,
        })
    };
    let (mut more, mut earlier) = (Vec::new(), None);
    match body {
        RowBody::Work { .. } => text.clear(),
        RowBody::User { attachments } => more.extend(attachments.into_iter().filter_map(|file| match file {
            Attachment::Stored { name, .. } => Some(name),
            Attachment::Mention { .. } => None,
        })),
        RowBody::Tool(tool) => {
            match tool.command {
                Some(card) => {
                    text = Some(card.command).filter(|command| !command.is_empty()).unwrap_or(text);
                    let (before, drawn) =
                        card.output.lines.split_at(card.output.lines.len().saturating_sub(OutputTail::LINES));
                    more.extend(drawn.iter().map(OutputLine::text));
                    earlier = (!before.is_empty()).then(|| OutputLine::join(before));
                }
                None => more.extend(tool.description.filter(|description| *description != text)),
            }
            more.extend(contents(tool.content));
        }
        RowBody::Plan { entries } => more.extend(entries.into_iter().map(|entry| entry.text)),
        RowBody::Request { question, .. } => {
            more.extend(question.description.into_iter().chain(question.command).chain(contents(question.content)));
        }
        RowBody::Notice { detail, .. } => more.extend(detail),
        _ => {}
    }
    text.extend(more.iter().chain(&earlier).flat_map(|part| ["\n", part]));
    text
}

fn fold_character(character: char, mut emit: impl FnMut(char)) {
    if character.is_ascii() {
        return emit(character.to_ascii_lowercase());
    }
    unicode_normalization::char::decompose_canonical(character, |part| {
        let letters = part.to_lowercase().filter(|part| !('\u{300}'..='\u{36f}').contains(part));
        letters.for_each(|letter| emit(if letter == 'ς' { 'σ' } else { letter }));
    });
}

fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    text.chars().for_each(|character| fold_character(character, |part| folded.push(part)));
    folded
}

/// FTS5's `ascii` tokenizer splits at punctuation, so that is moved out of ASCII.
fn letter(c: char) -> char {
    if c.is_ascii() && !c.is_ascii_alphanumeric() { char::from(c as u8 + 0x80) } else { c }
}

fn letters(word: &str) -> Vec<char> {
    word.chars().map(letter).collect()
}

/// The end of each word with the start of the next. They keep a phrase of common words from fitting most rows.
fn joints(text: &str) -> impl Iterator<Item = [char; 3]> {
    let pairs = text.split_whitespace().zip(text.split_whitespace().skip(1));
    pairs.filter_map(|(word, next)| Some([word.chars().next_back()?, ' ', next.chars().next()?].map(letter)))
}

/// Each run of one to three characters in the text's words, and each joint, once, with spaces between.
pub fn grams(text: &str) -> String {
    let (folded, mut words, mut seen, mut grams) =
        (fold(text), HashSet::with_capacity(64), HashSet::with_capacity(512), String::new());
    let mut add = |gram: &[char]| {
        if seen.insert(gram.iter().fold(0, |key: u64, letter| key << 21 | u64::from(*letter))) {
            grams.extend(gram.iter().chain(&[' ']));
        }
    };
    for word in folded.split_whitespace().filter(|word| words.insert(*word)).map(letters) {
        (1..=3).flat_map(|length| word.windows(length)).for_each(&mut add);
    }
    joints(&folded).for_each(|joint| add(&joint));
    grams
}

/// Folded terms, all of which a row must contain.
pub struct Query(Vec<String>);

impl Query {
    /// Each word anywhere in the row, or the exact phrase if the whole is in quotes. `None` if there is no word.
    pub fn words(text: &str) -> Option<Self> {
        let quoted = text.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let terms: Vec<_> = fold(text).split_whitespace().map(String::from).collect();
        quoted
            .filter(|phrase| !phrase.contains('"'))
            .and_then(Self::phrase)
            .or((!terms.is_empty()).then_some(Self(terms)))
    }

    pub fn phrase(text: &str) -> Option<Self> {
        Some(fold(text)).filter(|phrase| !phrase.trim().is_empty()).map(|phrase| Self(vec![phrase]))
    }

    /// An FTS5 expression for the rows that may match. It holds no quote or operator of the user's.
    pub fn expression(&self) -> String {
        let words: Vec<_> = self.0.iter().flat_map(|term| term.split_whitespace()).map(letters).collect();
        let within = words.iter().flat_map(|word| word.windows(word.len().min(3))).map(String::from_iter);
        let between = self.0.iter().flat_map(|term| joints(term)).map(String::from_iter);
        within.take(MOST_QUERY_GRAMS).chain(between.take(MOST_QUERY_GRAMS)).map(|gram| format!("\"{gram}\" ")).collect()
    }

    /// The first `most` matches. With several terms, those of all of them in a row, or else of the longest.
    pub fn excerpts(&self, text: &str, most: usize) -> Vec<Excerpt> {
        let folded = fold(text);
        if !self.0.iter().all(|term| folded.contains(term)) {
            return Vec::new();
        }
        let together = self.0.join(" ");
        let longest = self.0.iter().max_by_key(|term| term.len()).filter(|_| !folded.contains(&together));
        let (mut characters, mut reached) = (text.char_indices().peekable(), 0);
        // Walks on to the place in the text that lies this far into the folded text.
        let mut unfold = |offset: usize| {
            while let Some((at, character)) = characters.peek().copied() {
                let mut length = 0;
                fold_character(character, |part| length += part.len_utf8());
                if reached >= offset && length > 0 {
                    return at;
                }
                reached += length;
                characters.next();
            }
            text.len()
        };
        let matches = folded.match_indices(longest.unwrap_or(&together)).take(most);
        matches.map(|(at, term)| excerpt(text, unfold(at)..unfold(at + term.len()))).collect()
    }
}

fn excerpt(text: &str, Range { start, end }: Range<usize>) -> Excerpt {
    let from = text[..start].char_indices().nth_back(BEFORE).map_or(0, |(at, _)| at);
    let from = text[from..start].find(' ').filter(|_| from > 0).map_or(from, |space| from + space);
    let to = text[end..].char_indices().nth(AFTER).map_or(text.len(), |(at, _)| end + at);
    let flat = |part: &str| part.replace(char::is_control, " ");
    Excerpt {
        before: format!("{}{}", if from > 0 { "…" } else { "" }, flat(&text[from..start]).trim_start()),
        matched: text[start..end].into(),
        after: format!("{}{}", flat(&text[end..to]).trim_end(), if to < text.len() { "…" } else { "" }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matched(query: &str, text: &str) -> Vec<String> {
        Query::words(query).unwrap().excerpts(text, 9).into_iter().map(|excerpt| excerpt.matched).collect()
    }

    #[test]
    fn a_match_is_given_as_it_was_written() {
        assert_eq!(matched("cafe", "İ CAFÉ, cafe\u{301}s"), ["CAFÉ", "cafe\u{301}"]);
        assert_eq!(matched("lock take", "Take the LOCK, take it"), ["Take", "take"]);
        assert_eq!(matched("\"the lock\"", "lock the door"), [""; 0]);
    }

    #[test]
    fn every_part_of_a_text_asks_only_for_grams_that_the_text_has() {
        let text: Vec<_> = "Émile ran foo.bar(\"-v\") 数据库 が 한글 \0*^ NEAR".chars().collect();
        let indexed = grams(&String::from_iter(&text));
        for part in (1..=text.len()).flat_map(|length| text.windows(length)) {
            let Some(query) = Query::phrase(&String::from_iter(part)) else { continue };
            for gram in query.expression().trim_end_matches(' ').split(' ') {
                assert!(indexed.split(' ').any(|known| known == gram.trim_matches('"')), "{gram} of {part:?}");
            }
        }
    }
}
