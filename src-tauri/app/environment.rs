//! Keeps what the window needs out of the agents' environment.

use std::env::{join_paths, split_paths};

use holdfast_api::Caller;

const FOR_THE_WINDOW: [&str; 10] = [
    "__NV_DISABLE_EXPLICIT_SYNC",
    "WEBKIT_DISABLE_DMABUF_RENDERER",
    "WEBKIT_INSPECTOR_SERVER",
    "TAURI_WEBVIEW_AUTOMATION",
    "DESKTOP_STARTUP_ID",
    "XDG_ACTIVATION_TOKEN",
    "APPDIR",
    "APPIMAGE",
    "ARGV0",
    "OWD",
];

pub fn for_agents(Caller { mut variables, .. }: Caller) -> Caller {
    // An AppImage puts its own folders on the search paths, and they vanish when the app quits.
    if let Some(bundle) = variables.get("APPDIR").filter(|bundle| bundle.len() > 1).cloned() {
        variables.retain(|_, value| {
            if !value.contains(&bundle) {
                return true;
            }
            let outside = split_paths(value).filter(|path| !path.starts_with(&bundle) && !path.as_os_str().is_empty());
            *value = join_paths(outside).unwrap_or_default().to_string_lossy().into();
            !value.is_empty()
        });
    }
    variables.retain(|name, _| !FOR_THE_WINDOW.contains(&name.as_str()));
    Caller { variables, login_shell: true, machine: None }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn an_agent_gets_nothing_of_the_bundle_or_the_graphics_workarounds() {
        let variables =
            |pairs: &[(&str, &str)]| pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let app = variables(&[
            ("APPDIR", "/tmp/.mount_hf"),
            ("PATH", "/tmp/.mount_hf/usr/bin:/usr/bin"),
            ("LD_LIBRARY_PATH", "/tmp/.mount_hf/usr/lib:"),
            ("WEBKIT_DISABLE_DMABUF_RENDERER", "1"),
            ("EDITOR", "vi"),
        ]);
        let agent = for_agents(Caller { variables: app, ..Caller::default() });
        assert_eq!(agent.variables, variables(&[("PATH", "/usr/bin"), ("EDITOR", "vi")]));
    }
}
