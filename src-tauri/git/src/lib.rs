//! What Holdfast does with a repository, through the system's `git` and `gh`.

mod archive;
mod checkpoint;
mod diff;
mod history;
mod index;
mod permissions;
mod publish;
mod repository;
mod run;
mod status;
mod undo;
mod unsaved;
mod worktree;

pub use archive::Archive;
pub use checkpoint::{Checkpoint, LARGEST_FILE};
pub use diff::{Difference, Objects};
pub use history::{Commit, Push};
pub use publish::{Published, find_link};
pub use repository::Repository;
pub use undo::Reversal;
pub use unsaved::UnsavedWork;
