//! Sessions that were asked for as the link dropped, and that the machine may or may not have started. Asking again
//! uses the first message's id, by which the machine knows a repeat.

use std::io::{self, ErrorKind, Write};

use holdfast_api::*;
use holdfast_client::Client;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::clock;
use crate::host::Host;

/// After this, the same words are taken for a new wish.
const REMEMBERED_MS: Timestamp = 24 * 60 * 60 * 1000;

#[derive(Serialize, Deserialize)]
struct Unanswered {
    machine: MachineName,
    request: CreateSession,
    at: Timestamp,
}

/// Each try has a message id and uploads of its own.
fn is_repeat(one: &CreateSession, other: &CreateSession) -> bool {
    let same_file = |pair: (&Attachment, &Attachment)| match pair {
        (Attachment::Stored { name, size, .. }, Attachment::Stored { name: again, size: bytes, .. }) => {
            (name, size) == (again, bytes)
        }
        (file, again) => file == again,
    };
    let (files, again) = (&one.message.attachments, &other.message.attachments);
    one.message.text == other.message.text
        && files.len() == again.len()
        && files.iter().zip(again).all(same_file)
        && *one == CreateSession { message: one.message.clone(), ..other.clone() }
}

impl Host {
    pub(super) async fn create_on(
        &self,
        machine: &MachineName,
        link: &Client,
        mut request: CreateSession,
    ) -> ApiResult<Value> {
        let take = |list: &mut Vec<Unanswered>| {
            let at =
                list.iter().position(|earlier| earlier.machine == *machine && is_repeat(&earlier.request, &request))?;
            Some(list.remove(at).request.message.id)
        };
        if let Some(id) = self.change_unanswered(take).await? {
            request.message.id = id;
        }
        match self.ask_machine(machine, link, request.clone().into()).await {
            Err(error) if error.code == ErrorCode::Unreachable => {
                let unanswered = Unanswered { machine: machine.clone(), request, at: clock::now().wall };
                self.change_unanswered(|list| list.push(unanswered)).await?;
                let message = format!(
                    "The link to {machine} dropped, and the session may have started there. \
                     Send the same prompt again once it is back: that will not start a second one."
                );
                Err(ApiError::new(ErrorCode::Unreachable, message))
            }
            reply => reply,
        }
    }

    /// In a file, since the host may well leave before the user tries again.
    async fn change_unanswered<T>(&self, change: impl FnOnce(&mut Vec<Unanswered>) -> T) -> ApiResult<T> {
        let _alone = self.machines.writing.lock().await;
        let path = self.paths.data.join("unanswered.json");
        let update = || -> io::Result<T> {
            let mut list: Vec<Unanswered> = match std::fs::read(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
                bytes => serde_json::from_slice(&bytes?)?,
            };
            let had_any = !list.is_empty();
            list.retain(|earlier| clock::now().wall - earlier.at < REMEMBERED_MS);
            let result = change(&mut list);
            if !list.is_empty() {
                let mut file = tempfile::NamedTempFile::new_in(&self.paths.data)?;
                file.write_all(&serde_json::to_vec(&list)?)?;
                file.as_file().sync_all()?;
                file.persist(&path)?;
            } else if had_any {
                std::fs::remove_file(&path)?;
            }
            Ok(result)
        };
        update().map_err(|error| {
            ApiError::new(
                ErrorCode::Storage,
                format!("{} is unusable: {error}. Check the disk, or delete it.", path.display()),
            )
        })
    }
}
