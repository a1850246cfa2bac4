//! A Tauri window that shows one word: the floor for the app's start and memory.

fn main() -> tauri::Result<()> {
    tauri::Builder::default().run(tauri::generate_context!("bench/empty-window/tauri.conf.json"))
}
