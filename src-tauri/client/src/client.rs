//! Typed requests and subscriptions over one link.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use holdfast_api::{
    ApiError, ApiResult, Call, Caller, ClientFrame, ErrorCode, Event, Greeting, MAX_FRAME_BYTES, Request, Topic,
};
use serde::Deserialize;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::link::{decode, disconnected, encode};
use crate::{Link, LinkReader, LinkWriter, Paths};

/// One sequence for all links, so that a late word about a lost link's subscription cannot hit one of the next.
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

/// Clones share the link, which closes with the last of them.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    host: Greeting,
    outgoing: UnboundedSender<String>,
    routes: Arc<Routes>,
}

/// Who waits for the frames of each id; `None` once the link has dropped. Acknowledgements bound each queue.
struct Routes(Mutex<Option<HashMap<u64, Route>>>);
type Route = UnboundedSender<ApiResult<String>>;

/// Unsubscribes when dropped.
pub struct Subscription {
    client: Client,
    frames: Frames,
}

/// The frames that answer one id.
struct Frames {
    id: u64,
    incoming: UnboundedReceiver<ApiResult<String>>,
    routes: Arc<Routes>,
}

impl Client {
    /// Starts the host if need be.
    pub async fn connect(paths: &Paths, caller: &Caller) -> ApiResult<Self> {
        Link::open(paths, caller).await.map(Self::over)
    }

    pub fn over(link: Link) -> Self {
        let (outgoing, queued) = unbounded_channel();
        let routes = Arc::new(Routes(Mutex::new(Some(HashMap::new()))));
        let closing = Arc::clone(&routes);
        tokio::spawn(async move {
            tokio::select! {
                () = read(link.reader, &closing) => {}
                () = write(link.writer, queued) => {}
            }
            closing.lock().take();
        });
        Self(Arc::new(Shared { host: link.host, outgoing, routes }))
    }

    pub fn host(&self) -> &Greeting {
        &self.0.host
    }

    pub fn is_connected(&self) -> bool {
        self.0.routes.lock().is_some()
    }

    /// Resolves when the link has dropped.
    pub async fn closed(&self) {
        self.0.outgoing.closed().await;
    }

    pub async fn call<C: Call>(&self, params: C) -> ApiResult<C::Reply> {
        self.request(params.into()).await
    }

    /// For a caller that passes requests on without knowing their replies.
    pub async fn request<Reply: serde::de::DeserializeOwned>(&self, request: Request) -> ApiResult<Reply> {
        #[derive(Deserialize)]
        struct Answer<Reply> {
            result: Reply,
        }
        let mut frames = self.open(|id| ClientFrame::Request { id, request: Box::new(request) })?;
        decode::<Answer<Reply>>(&frames.next().await?).map(|answer| answer.result)
    }

    pub fn subscribe(&self, topic: Topic) -> ApiResult<Subscription> {
        Ok(Subscription { frames: self.open(|id| ClientFrame::Subscribe { id, topic })?, client: self.clone() })
    }

    pub fn acknowledge(&self, id: u64, batch: u64) {
        self.tell(&ClientFrame::Acknowledge { id, batch });
    }

    fn open(&self, frame: impl FnOnce(u64) -> ClientFrame) -> ApiResult<Frames> {
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let (route, incoming) = unbounded_channel();
        self.0.routes.lock().as_mut().ok_or_else(disconnected)?.insert(id, route);
        let frames = Frames { id, incoming, routes: Arc::clone(&self.0.routes) };
        self.send(&frame(id))?;
        Ok(frames)
    }

    fn send(&self, frame: &ClientFrame) -> ApiResult<()> {
        let line = encode(frame)?;
        if line.len() > MAX_FRAME_BYTES {
            let (size, limit) = (line.len() >> 20, MAX_FRAME_BYTES >> 20);
            let message = format!("The request is {size} MiB, and the limit is {limit} MiB. Send less at once.");
            return Err(ApiError::new(ErrorCode::TooLarge, message));
        }
        self.0.outgoing.send(line).map_err(|_| disconnected())
    }

    /// For a frame with no answer. Whoever waits on the link hears of its loss there.
    fn tell(&self, frame: &ClientFrame) {
        if let Err(error) = self.send(frame) {
            tracing::debug!("a frame was not sent: {error}");
        }
    }
}

impl Subscription {
    /// Its number on the connection, which `load_rows` takes.
    pub fn id(&self) -> u64 {
        self.frames.id
    }

    /// The next batch, acknowledged. An error ends the subscription. Safe to cancel.
    pub async fn next(&mut self) -> ApiResult<Vec<Event>> {
        #[derive(Deserialize)]
        struct Batch {
            batch: u64,
            events: Vec<Event>,
        }
        let Batch { batch, events } = decode(&self.next_frame().await?)?;
        self.client.acknowledge(self.id(), batch);
        Ok(events)
    }

    /// The next `events` frame as the host wrote it, for a reader that acknowledges by itself.
    pub async fn next_frame(&mut self) -> ApiResult<String> {
        self.frames.next().await
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.client.tell(&ClientFrame::Unsubscribe { id: self.id() });
    }
}

impl Frames {
    async fn next(&mut self) -> ApiResult<String> {
        self.incoming.recv().await.unwrap_or_else(|| Err(disconnected()))
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        if let Some(routes) = self.routes.lock().as_mut() {
            routes.remove(&self.id);
        }
    }
}

impl Routes {
    fn lock(&self) -> MutexGuard<'_, Option<HashMap<u64, Route>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn read(mut reader: LinkReader, routes: &Routes) {
    #[derive(Deserialize)]
    struct Head {
        id: u64,
        error: Option<ApiError>,
    }
    while let Some(line) = reader.next().await {
        let head: Head = match decode(&line) {
            Ok(head) => head,
            Err(error) => return tracing::error!("{error}"),
        };
        // Nobody waits for the last frames of a subscription that was just dropped.
        if let Some(route) = routes.lock().as_ref().and_then(|routes| routes.get(&head.id)) {
            route.send(head.error.map_or(Ok(line), Err)).ok();
        }
    }
}

/// Ends with the last `Client`. A failed write does not end it, since the host's last frames may be unread.
async fn write(mut writer: LinkWriter, mut queued: UnboundedReceiver<String>) {
    while let Some(line) = queued.recv().await {
        if let Err(error) = writer.send(&line).await {
            tracing::debug!("{error}");
        }
    }
}
