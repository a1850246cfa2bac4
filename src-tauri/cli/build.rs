//! The views are built in, so new ones have to cause a build.

fn main() {
    println!("cargo::rerun-if-changed=../../dist");
}
