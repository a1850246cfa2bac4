//! JSON-RPC on stdio.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::print;

#[derive(Default)]
pub struct Wire {
    unanswered: Mutex<HashMap<String, oneshot::Sender<Value>>>,
}

pub enum Refusal {
    NotJson,
    Method,
    Params,
    NoSession,
}

impl Wire {
    pub fn notify(&self, method: &str, params: Value) {
        print::json_line(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub fn answer(&self, id: &Value, outcome: Result<Value, Refusal>) {
        let (code, message) = match outcome {
            Ok(result) => return print::json_line(&json!({ "jsonrpc": "2.0", "id": id, "result": result })),
            Err(Refusal::NotJson) => (-32700, "Parse error"),
            Err(Refusal::Method) => (-32601, "Method not found"),
            Err(Refusal::Params) => (-32602, "Invalid params"),
            Err(Refusal::NoSession) => (-32002, "No such session"),
        };
        print::json_line(&json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } }));
    }

    /// The client's result, or null if it answered with an error.
    pub async fn request(&self, method: &str, params: Value) -> Value {
        let id = uuid::Uuid::new_v4().to_string();
        let (sender, result) = oneshot::channel();
        self.unanswered.lock().unwrap_or_else(PoisonError::into_inner).insert(id.clone(), sender);
        print::json_line(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        result.await.unwrap_or_default()
    }

    pub fn settle(&self, response: &Value) {
        let mut unanswered = self.unanswered.lock().unwrap_or_else(PoisonError::into_inner);
        // Nobody waits for the answer to a request of a cancelled reply.
        if let Some(asker) = response["id"].as_str().and_then(|id| unanswered.remove(id)) {
            asker.send(response["result"].clone()).ok();
        }
    }
}
