//! A prompt's text, from the command line or from stdin. If it is refused, it is not lost.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use holdfast_api::{ApiError, ApiResult, ErrorCode, MAX_FRAME_BYTES, Message};

use crate::exit::Exit;
use crate::print;

const STDIN: &str = "-";

pub fn message(argument: &str) -> ApiResult<Message> {
    let text = if argument == STDIN { decode(&read_stdin()?)? } else { argument.into() };
    if text.trim().is_empty() {
        print::note("holdfast: The prompt is empty. Say what the agent should do.");
        Exit::Usage.now();
    }
    Ok(Message { id: uuid::Uuid::new_v4().to_string().into(), text, attachments: Vec::new() })
}

/// A prompt that was typed is printed again. One from stdin is in no shell history, so it goes to a file.
pub fn keep_prompt(error: ApiError, argument: &str, message: &Message) -> ApiError {
    let kept = match argument {
        STDIN => keep(message.text.as_bytes()),
        _ => format!("Your prompt was:\n{}", message.text),
    };
    let detail = error.detail.iter().cloned().chain([kept]).collect::<Vec<_>>().join("\n");
    error.with_detail(detail)
}

fn read_stdin() -> ApiResult<Vec<u8>> {
    let mut bytes = Vec::new();
    match io::stdin().take(MAX_FRAME_BYTES as u64 + 1).read_to_end(&mut bytes) {
        Ok(length) if length <= MAX_FRAME_BYTES => Ok(bytes),
        Ok(_) => Err(ApiError::new(
            ErrorCode::TooLarge,
            format!("The prompt is over {} MiB. Name a file instead.", MAX_FRAME_BYTES >> 20),
        )),
        Err(error) => {
            Err(ApiError::new(ErrorCode::Invalid, format!("The prompt could not be read from stdin: {error}.")))
        }
    }
}

/// UTF-8, or what a byte-order mark says. An agent would copy a misread character into the project.
fn decode(bytes: &[u8]) -> ApiResult<String> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    let is_misread = |character| character == '\0' || (malformed && character == char::REPLACEMENT_CHARACTER);
    let Some(line) = text.lines().position(|line| line.contains(is_misread)) else { return Ok(text.into()) };
    let message = format!(
        "Line {} of the prompt is not {} text. Save it as UTF-8, or send it as a file with --attach.",
        line + 1,
        encoding.name()
    );
    Err(ApiError::new(ErrorCode::Invalid, message).with_detail(keep(bytes)))
}

fn keep(bytes: &[u8]) -> String {
    let save = || -> io::Result<PathBuf> {
        let mut file = tempfile::Builder::new().prefix("holdfast-prompt-").suffix(".txt").tempfile()?;
        file.write_all(bytes)?;
        Ok(file.keep()?.1)
    };
    match save() {
        Ok(path) => format!("Your prompt is kept in {}", path.display()),
        Err(error) => format!("Your prompt could not be saved ({error}). It was:\n{}", String::from_utf8_lossy(bytes)),
    }
}
