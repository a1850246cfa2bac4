//! Messages on their way to the agent. Each passes through the queue, if only for a moment.

use holdfast_api::*;

use crate::*;

impl Session {
    /// The queue with a message at its end, to be stored before the message is taken up.
    pub fn queue_with(&self, message: &Message) -> ApiResult<Queue> {
        require_content(&message.text, &message.attachments)?;
        let mut queue = self.queue.clone();
        queue.items.push(QueuedMessage { message: message.clone(), delivery: Delivery::AfterTurn, sending: false });
        Ok(queue)
    }

    pub(crate) fn send(&mut self, message: Message, delivery: Delivery) -> ApiResult<()> {
        require_content(&message.text, &message.attachments)?;
        self.effects.push(Effect::Store(Write::Accepted(message.id.clone())));
        if self.summary.title.is_empty() {
            self.summary.title = one_line(&message.text, 80);
        }
        // Between two turns, while the first is being recorded, the next message has its place already.
        let is_next = |item: &QueuedMessage| {
            item.delivery == Delivery::Now || (item.delivery == Delivery::AfterTurn && !self.queue.paused)
        };
        let in_line = self.record.behind.is_some() || self.turn.is_some() || self.queue.items.iter().any(is_next);
        let waits = match delivery {
            Delivery::Now => false,
            Delivery::AfterTurn => in_line,
            Delivery::AfterBackground => in_line || self.is_running(),
        };
        // What has nothing to wait for goes ahead of a paused queue.
        let delivery = if waits { delivery } else { Delivery::Now };
        self.queue.items.push(QueuedMessage { message, delivery, sending: false });
        Ok(())
    }

    pub(crate) fn edit_queue(&mut self, edit: QueueEdit) -> ApiResult<()> {
        match edit {
            QueueEdit::Rewrite { id, text } => {
                let at = self.editable(&id)?;
                require_content(&text, &self.queue.items[at].message.attachments)?;
                self.queue.items[at].message.text = text;
            }
            QueueEdit::Remove { id } => {
                self.queue.items.remove(self.editable(&id)?);
            }
            QueueEdit::Move { id, before } => {
                let from = self.editable(&id)?;
                let to = before.map_or(Ok(self.queue.items.len()), |before| self.position(&before))?;
                let item = self.queue.items.remove(from);
                self.queue.items.insert(if to > from { to - 1 } else { to }, item);
            }
            QueueEdit::Deliver { id, delivery } => {
                let at = self.editable(&id)?;
                self.queue.items[at].delivery = delivery;
            }
            QueueEdit::Pause => self.queue.paused = true,
            QueueEdit::Resume => self.queue.paused = false,
        }
        Ok(())
    }

    fn position(&self, id: &MessageId) -> ApiResult<usize> {
        let at = self.queue.items.iter().position(|item| item.message.id == *id);
        at.ok_or_else(|| ApiError::new(ErrorCode::Conflict, "That message has been sent or removed already."))
    }

    fn editable(&self, id: &MessageId) -> ApiResult<usize> {
        let at = self.position(id)?;
        if self.queue.items[at].sending {
            return Err(ApiError::new(ErrorCode::Conflict, "The agent has that message already."));
        }
        Ok(at)
    }

    /// After a Stop or a failure nothing starts by itself. A waiting Send now becomes an ordinary item, so no text is lost.
    pub(crate) fn pause_queue(&mut self) {
        self.queue.paused = !self.queue.items.is_empty();
        for item in self.queue.items.iter_mut().filter(|item| item.delivery == Delivery::Now) {
            item.delivery = Delivery::AfterTurn;
        }
    }

    pub(crate) fn drain_queue(&mut self) {
        if self.turn.is_none() && self.cancelling.is_none() {
            let is_due = |item: &QueuedMessage| {
                !self.queue.paused && (item.delivery != Delivery::AfterBackground || !self.is_running())
            };
            let items = &self.queue.items;
            let next =
                items.iter().position(|item| item.delivery == Delivery::Now).or_else(|| items.iter().position(is_due));
            if let Some(at) = next
                && !self.is_importing()
                && self.record.behind.is_none()
                && self.record_finished_work()
            {
                let item = self.queue.items.remove(at);
                self.begin_turn(item.message);
            }
        }
        // A pause with nothing to hold back would only trap a later message.
        self.queue.paused &= !self.queue.items.is_empty();
    }
}

fn require_content(text: &str, attachments: &[Attachment]) -> ApiResult<()> {
    if text.trim().is_empty() && attachments.is_empty() {
        return Err(ApiError::new(ErrorCode::Invalid, "The message is empty."));
    }
    if text.len() > MESSAGE_BYTES {
        let message = format!(
            "The message is over the limit of {} MiB. Save it to a file, and give the agent its path.",
            MESSAGE_BYTES >> 20
        );
        return Err(ApiError::new(ErrorCode::TooLarge, message));
    }
    Ok(())
}
