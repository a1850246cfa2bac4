//! The files that `@` offers: a project's paths, without the ignored ones, matched fuzzily.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use frizbee::{Config, Matcher};
use holdfast_api::ProjectFiles;
use holdfast_system::off_thread;

const MOST_PATHS: usize = 300_000;
const MOST_OFFERED: usize = 30;
const KEPT_FOR: Duration = Duration::from_secs(120);

struct Listing {
    root: String,
    /// The shallowest first.
    paths: Vec<Box<str>>,
    /// For as long again as the scan took, another would only slow the typing down.
    fresh_until: Instant,
}

/// Keeps the listing of the project that was asked about last, for a short while.
#[derive(Default)]
pub struct Mentions {
    latest: Arc<Mutex<Option<Arc<Listing>>>>,
    scanning: tokio::sync::Mutex<()>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Mentions {
    pub async fn find(&self, root: String, query: String, rescan: bool) -> ProjectFiles {
        let known = lock(&self.latest).clone().filter(|listing| listing.root == root);
        let listing = match known {
            Some(listing) if !rescan || Instant::now() < listing.fresh_until => listing,
            known => self.scan(root, known).await,
        };
        off_thread(move || ProjectFiles { paths: best(&listing.paths, &query), root: listing.root.clone() }).await
    }

    /// Requests that come during a scan share its result.
    async fn scan(&self, root: String, outdated: Option<Arc<Listing>>) -> Arc<Listing> {
        let _alone = self.scanning.lock().await;
        let is_new = |listing: &Arc<Listing>| outdated.as_ref().is_none_or(|old| !Arc::ptr_eq(old, listing));
        if let Some(listing) = lock(&self.latest).clone().filter(|listing| listing.root == root && is_new(listing)) {
            return listing;
        }
        let scan = move || {
            let (began, paths) = (Instant::now(), walk(&root));
            Listing { paths, root, fresh_until: Instant::now() + began.elapsed() }
        };
        let listing = Arc::new(off_thread(scan).await);
        *lock(&self.latest) = Some(listing.clone());
        let (latest, this) = (self.latest.clone(), Arc::downgrade(&listing));
        tokio::spawn(async move {
            tokio::time::sleep(KEPT_FOR).await;
            lock(&latest).take_if(|listing| Arc::as_ptr(listing) == this.as_ptr());
        });
        listing
    }
}

fn walk(root: &str) -> Vec<Box<str>> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
    let relative = |entry: ignore::DirEntry| {
        let path = entry.path().strip_prefix(root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        Some((entry.depth(), if entry.file_type()?.is_dir() { path + "/" } else { path }.into_boxed_str()))
    };
    let readable =
        walk.build().filter_map(|entry| entry.inspect_err(|error| tracing::debug!("Not listed: {error}")).ok());
    let mut paths: Vec<_> = readable.filter(|entry| entry.depth() > 0).filter_map(relative).take(MOST_PATHS).collect();
    paths.sort_unstable_by(|(a, left), (b, right)| {
        (a, left.starts_with('.'), left).cmp(&(b, right.starts_with('.'), right))
    });
    paths.into_iter().map(|(_, path)| path).collect()
}

fn best(paths: &[Box<str>], query: &str) -> Vec<String> {
    if query.is_empty() {
        return paths.iter().take(MOST_OFFERED).map(|path| path.to_string()).collect();
    }
    let mut matches = Matcher::new(query, &Config::default()).match_list(paths);
    // Among the likely ones, a match in the file's own name counts for more than one in its folders.
    matches.truncate(100 * MOST_OFFERED);
    let wanted = query.to_lowercase();
    let in_name =
        |path: &str| path.trim_end_matches('/').rsplit('/').next().unwrap_or(path).to_lowercase().contains(&wanted);
    matches.sort_by_cached_key(|found| !in_name(&paths[found.index as usize]));
    matches.iter().take(MOST_OFFERED).map(|found| paths[found.index as usize].to_string()).collect()
}
