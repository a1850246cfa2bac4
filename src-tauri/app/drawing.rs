//! How WebKitGTK draws the windows. The webviews of other platforms need none of this.

use std::path::Path;

use gtk::prelude::GtkSettingsExt;

/// Call it before any other thread exists. A value that the user has set is kept.
#[allow(unsafe_code)]
pub fn prepare() {
    // Without this, windows stay blank on NVIDIA's driver. Other drivers do not read it.
    let explicit_sync = Some("__NV_DISABLE_EXPLICIT_SYNC");
    // Mesa would stand in for the GPU and draw the whole window at every change. WebKit alone draws what has changed.
    let compositor = (!has_gpu(Path::new("/dev"))).then_some("WEBKIT_DISABLE_DMABUF_RENDERER");
    for name in [explicit_sync, compositor].into_iter().flatten().filter(|name| std::env::var_os(name).is_none()) {
        // SAFETY: there is no other thread to read the environment.
        unsafe { std::env::set_var(name, "1") };
    }
}

/// GTK's own caret comes to rest after a few seconds. WebKit's would have the window drawn twice a second for hours,
/// and wakes at every frame if blinking is turned off. So it blinks, once a day.
pub fn steady_caret() {
    const DAY_MS: i32 = 86_400_000;
    if let Some(settings) = gtk::Settings::default() {
        settings.set_gtk_cursor_blink(true);
        settings.set_gtk_cursor_blink_time(DAY_MS);
    }
}

/// A render node, NVIDIA's own device, or that of WSL. A display with no render node is only a framebuffer.
fn has_gpu(devices: &Path) -> bool {
    let mut nodes = devices.join("dri").read_dir().into_iter().flatten().flatten();
    nodes.any(|node| node.file_name().as_encoded_bytes().starts_with(b"renderD"))
        || ["nvidiactl", "dxg"].iter().any(|name| devices.join(name).exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_device_that_renders_counts_as_a_gpu() {
        let with = |device: &str| {
            let devices = tempfile::tempdir().unwrap();
            std::fs::create_dir_all(devices.path().join(device)).unwrap();
            has_gpu(devices.path())
        };
        assert_eq!(["null", "dri/card0", "dri/renderD129", "nvidiactl"].map(with), [false, false, true, true]);
    }
}
