//! A stretch of network between a replica and its primary, which a test can cut.

use std::io;
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub struct Relay {
    pub port: u16,
    /// The open sockets, or `None` while it is cut.
    sockets: Arc<Mutex<Option<Vec<TcpStream>>>>,
}

impl Relay {
    pub fn to(primary: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let sockets = Arc::new(Mutex::new(Some(Vec::new())));
        let shared = Arc::downgrade(&sockets);
        thread::spawn(move || -> Option<()> {
            loop {
                let near = listener.accept().ok()?.0;
                if let Some(open) = &mut *shared.upgrade()?.lock().unwrap() {
                    let far = TcpStream::connect(primary).ok()?;
                    pump(&near, &far);
                    pump(&far, &near);
                    open.extend([near, far]);
                }
            }
        });
        Self { port, sockets }
    }

    pub fn cut(&self) {
        let open = self.sockets.lock().unwrap().take().unwrap();
        open.iter().for_each(|socket| _ = socket.shutdown(Shutdown::Both));
    }

    pub fn mend(&self) {
        *self.sockets.lock().unwrap() = Some(Vec::new());
    }
}

fn pump(from: &TcpStream, to: &TcpStream) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    thread::spawn(move || {
        _ = io::copy(&mut from, &mut to);
        _ = to.shutdown(Shutdown::Both);
    });
}
