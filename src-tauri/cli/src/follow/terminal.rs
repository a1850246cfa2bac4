//! Lines that the user types.

use std::io::IsTerminal;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

pub struct Terminal(UnboundedReceiver<String>);

impl Terminal {
    /// `None` when nobody can see a question or type an answer.
    pub fn open() -> Option<Self> {
        if !(std::io::stdin().is_terminal() && std::io::stderr().is_terminal() && platform::is_foreground()) {
            return None;
        }
        platform::discard_input();
        let (sender, lines) = unbounded_channel();
        std::thread::spawn(move || {
            std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Some(Self(lines))
    }

    /// What was typed before a question appeared is no answer to it.
    pub fn discard_input(&mut self) {
        platform::discard_input();
        while self.0.try_recv().is_ok() {}
    }

    /// `None` after Ctrl-D.
    pub async fn line(&mut self) -> Option<String> {
        self.0.recv().await
    }
}

#[cfg(unix)]
mod platform {
    use rustix::termios::{QueueSelector, tcflush, tcgetpgrp};

    /// A job in the background would be suspended for reading.
    pub fn is_foreground() -> bool {
        tcgetpgrp(std::io::stdin()).is_ok_and(|group| group == rustix::process::getpgrp())
    }

    pub fn discard_input() {
        if let Err(error) = tcflush(std::io::stdin(), QueueSelector::IFlush) {
            crate::print::note(format!("What you typed earlier could not be discarded: {error}."));
        }
    }
}

#[cfg(windows)]
mod platform {
    pub fn is_foreground() -> bool {
        true
    }

    pub fn discard_input() {}
}
