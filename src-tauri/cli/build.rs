fn main() {
    // A release build embeds the views; a debug build reads them from the folder as it runs.
    let release = std::env::var("PROFILE").is_ok_and(|profile| profile == "release");
    println!("cargo::rerun-if-changed={}", if release { "../../dist" } else { "build.rs" });
}
