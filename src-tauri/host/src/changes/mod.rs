//! What a turn did to the files.

use std::sync::Arc;

use holdfast_api::{Caller, SessionSummary};
use holdfast_session::{Work, WorkDone};

use crate::host::Host;

pub async fn work(_host: Arc<Host>, _session: SessionSummary, _caller: Option<Arc<Caller>>, _work: Work) -> WorkDone {
    WorkDone::default()
}

pub async fn forget(_host: Arc<Host>, _session: SessionSummary) {}
