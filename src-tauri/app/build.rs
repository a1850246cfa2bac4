fn main() {
    // The views are embedded. Without them the app still compiles, and says at its start what to do.
    std::fs::create_dir_all("dist").expect("the checkout is writable");
    println!("cargo::rerun-if-changed=dist");
    tauri_build::build();
}
