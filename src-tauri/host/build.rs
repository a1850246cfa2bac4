//! The migrations are built in, so a new one has to cause a build.

fn main() {
    println!("cargo::rerun-if-changed=../../migrations");
}
