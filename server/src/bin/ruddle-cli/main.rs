//! The `ruddle-cli` program.

fn main() {
    println!("ruddle-cli {}", ruddle_server::VERSION);
}
