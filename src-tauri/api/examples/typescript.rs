//! Prints the TypeScript for the API.

fn main() {
    print!("{}", holdfast_api::typescript());
}
