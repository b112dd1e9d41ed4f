//! A leaderboard in an embedded database. Run it with `cargo run -p ruddle-example`.

use ruddle_server::{Config, Database, Error};

fn main() -> Result<(), Error> {
    let database = Database::in_memory(Config::default())?;
    let mut connection = database.connect()?;

    connection.call(&["ZADD", "board", "1", "ann", "2.5", "bob"])?;
    let score = connection.call(&["ZSCORE", "board", "bob"])?;
    println!("bob has {score} points");
    Ok(())
}
