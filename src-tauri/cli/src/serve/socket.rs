//! Moves frames between a page's WebSocket and the host's socket, and reads none of them.

use axum::extract::State;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::http::{HeaderMap, header};
use axum::response::Response;
use futures::stream::{SplitSink, SplitStream};
use futures::{SinkExt, StreamExt};
use holdfast_api::MAX_FRAME_BYTES;
use holdfast_client::{Link, LinkReader, LinkWriter, Paths, caller};

use super::token;
use crate::print;

const WRONG_TOKEN: u16 = 4401;
/// The reason is the start of the host's error.
const NO_HOST: u16 = 4503;
const LONGEST_REASON: usize = 123;

/// A wrong token is upgraded too, since a page cannot read the status of a refused upgrade.
pub async fn upgrade(State(paths): State<Paths>, headers: HeaderMap, upgrade: WebSocketUpgrade) -> Response {
    let lists = headers.get_all(header::SEC_WEBSOCKET_PROTOCOL).iter().filter_map(|list| list.to_str().ok());
    let offered = lists.flat_map(|list| list.split(',')).find_map(|protocol| protocol.trim().strip_prefix("token."));
    let offered = offered.unwrap_or_default().to_owned();
    let upgrade = upgrade.protocols(["holdfast"]).max_message_size(MAX_FRAME_BYTES).max_frame_size(MAX_FRAME_BYTES);
    upgrade.on_upgrade(async move |page| {
        let (mut to_page, mut from_page) = page.split();
        let close = carry(&mut to_page, &mut from_page, &paths, &offered).await;
        if let Err(error) = to_page.send(Message::Close(Some(close))).await {
            tracing::debug!("the page left first: {error}");
        }
    })
}

type ToPage = SplitSink<WebSocket, Message>;
type FromPage = SplitStream<WebSocket>;

async fn carry(to_page: &mut ToPage, from_page: &mut FromPage, paths: &Paths, offered: &str) -> CloseFrame {
    let is_let_in = || token::accepts(paths, offered);
    if !is_let_in() {
        return closing(WRONG_TOKEN, "");
    }
    match Link::open(paths, &caller()).await {
        Ok(link) => tokio::select! {
            close = from_host(link.reader, to_page, is_let_in) => close,
            close = to_host(from_page, link.writer, is_let_in) => close,
        },
        Err(error) => {
            print::note(format!("holdfast: {error}"));
            closing(NO_HOST, &error.message)
        }
    }
}

async fn from_host(mut host: LinkReader, page: &mut ToPage, is_let_in: impl Fn() -> bool) -> CloseFrame {
    while let Some(frame) = host.next().await {
        if !is_let_in() {
            return closing(WRONG_TOKEN, "");
        }
        if page.send(Message::text(frame)).await.is_err() {
            break;
        }
    }
    closing(close_code::AWAY, "")
}

async fn to_host(page: &mut FromPage, mut host: LinkWriter, is_let_in: impl Fn() -> bool) -> CloseFrame {
    while let Some(Ok(message)) = page.next().await {
        match message {
            _ if !is_let_in() => return closing(WRONG_TOKEN, ""),
            // In JSON a line break can only be white space, but on the host's socket it ends the frame.
            Message::Text(frame) if host.send(&frame.replace('\n', " ")).await.is_err() => break,
            Message::Binary(_) => return closing(close_code::UNSUPPORTED, "Frames are text."),
            _ => {}
        }
    }
    closing(close_code::AWAY, "")
}

fn closing(code: u16, reason: &str) -> CloseFrame {
    CloseFrame { code, reason: reason[..reason.floor_char_boundary(LONGEST_REASON)].into() }
}
