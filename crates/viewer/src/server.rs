//! Accepts connections, and gives each a thread.

use std::{
    io::{self, BufReader, Read},
    net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::Arc,
    thread,
    time::Duration,
};

use crate::{
    api::Api,
    guard::Guard,
    http::{Head, Response},
};

/// A browser opens about six.
const MAX_CONNECTIONS: usize = 128;
/// A connection that moves no byte for this long is closed.
const IDLE: Duration = Duration::from_secs(30);

/// A viewer that has its port.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    site: Arc<Site>,
}

/// What the connections share.
struct Site {
    guard: Guard,
    api: Api,
}

impl Server {
    pub(crate) fn bind(port: u16, api: Api) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let site = Arc::new(Site { guard: Guard::new()?, api });
        Ok(Self { address: listener.local_addr()?, listener, site })
    }

    /// The page's address. It holds the token, so whoever has it can see and render the scene.
    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.address, self.site.guard.token())
    }

    /// Serves until the process ends.
    pub fn run(self) -> ! {
        loop {
            if self.accept().is_err() {
                // Out of files or threads, most likely, until some connection ends.
                thread::sleep(Duration::from_millis(100));
            }
        }
    }

    fn accept(&self) -> io::Result<()> {
        let (stream, _) = self.listener.accept()?;
        if Arc::strong_count(&self.site) <= MAX_CONNECTIONS {
            let site = self.site.clone();
            thread::Builder::new().spawn(move || site.serve(&stream))?;
        }
        Ok(())
    }
}

impl Site {
    fn serve(&self, mut stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(IDLE))?;
        stream.set_write_timeout(Some(IDLE))?;
        let mut reader = BufReader::new(stream);
        loop {
            let head = match Head::read(&mut reader) {
                Ok(Some(head)) => head,
                Ok(None) => return Ok(()),
                Err(refusal) => break refusal.write(&mut stream, "", true)?,
            };
            let answer = self.answer(&head, &mut reader);
            let is_last = answer.is_err() || head.is_last();
            answer.unwrap_or_else(|refusal| refusal).write(&mut stream, &head.method, is_last)?;
            if is_last {
                break;
            }
        }
        // To close with bytes unread would reset the connection, and lose the message.
        stream.shutdown(Shutdown::Write)?;
        io::copy(&mut reader.take(1 << 20), &mut io::sink()).map(drop)
    }

    /// Fails if the request is refused before all of it is read.
    fn answer(
        &self,
        head: &Head,
        reader: &mut BufReader<&TcpStream>,
    ) -> Result<Response, Response> {
        let (target, mut reply) = (self.guard.admit(head)?, *reader.get_ref());
        let body = head.read_body(reader, &mut reply)?;
        Ok(self.api.answer(&head.method, target, &body).unwrap_or_else(|refusal| refusal))
    }
}
