//! A socket into an embedded database, and its clock. Run it with
//! `cargo run -p ruddle-example --example sockets`.

use std::error::Error;
use std::io::{self, Write};
use std::net::TcpStream;
use std::time::Duration;

use ruddle_server::{Config, Database, Reply};

fn main() -> Result<(), Box<dyn Error>> {
    let database = Database::in_memory(Config::default())?;

    // Any Redis client could take this URL, in this process or another.
    let url = database.listen_tcp(0)?;
    let (_, address) = url.rsplit_once('@').ok_or("the URL has no password")?;
    let password = database.port_password()?.ok_or("no password was made up")?;
    let mut socket = TcpStream::connect(address)?;
    write!(socket, "AUTH {password}\r\nZADD board 2.5 bob\r\nEXPIRE board 3600\r\nQUIT\r\n")?;
    assert_eq!(io::read_to_string(socket)?, "+OK\r\n:1\r\n:1\r\n+OK\r\n");

    let mut connection = database.connect()?;
    println!("bob has {} points", connection.call(&["ZSCORE", "board", "bob"])?);

    database.advance(Duration::from_secs(3600))?;
    assert_eq!(connection.call(&["EXISTS", "board"])?, Reply::Integer(0));
    Ok(())
}
