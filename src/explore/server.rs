//! stateright's server, behind one that can answer in its place.

use stateright::Model;
use std::fmt::Debug;
use std::hash::Hash;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use tiny_http::{Header, Request, Response, Server};

const FORBIDDEN: &str =
    "The explorer answers only its own page. Open it at 127.0.0.1 or localhost.";

pub(crate) struct Reply {
    pub status: u16,
    pub body: String,
}

/// stateright's own explorer, on a loopback port of its own. It answers whoever finds that port, and
/// cannot be stopped. So one that knows a model is started only when its routes are asked for.
pub(crate) struct Upstream(SocketAddr);

/// A model without states.
struct Nothing;

impl Model for Nothing {
    type State = ();
    type Action = ();

    fn init_states(&self) -> Vec<()> {
        Vec::new()
    }

    fn actions(&self, (): &(), _: &mut Vec<()>) {}

    fn next_state(&self, (): &(), (): ()) -> Option<()> {
        None
    }
}

impl Upstream {
    /// One that has only the page, its style sheet and its scripts to give.
    pub fn of_files() -> io::Result<Self> {
        Self::start(Nothing)
    }

    pub fn start<M>(model: M) -> io::Result<Self>
    where
        M: Model + Send + Sync + 'static,
        M::State: Clone + Debug + Hash + PartialEq + Send + Sync,
        M::Action: Clone + Debug + PartialEq + Send + Sync,
    {
        // stateright prefers a `ui` folder in the working directory to its own pages.
        std::env::set_current_dir(tempfile::tempdir()?)?;
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let server = std::thread::spawn(move || drop(model.checker().serve(address)));
        while let Err(why) = TcpStream::connect(address) {
            if server.is_finished() {
                return Err(why);
            }
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        Ok(Self(address))
    }

    pub fn ask(&self, method: &str, url: &str) -> Reply {
        let ask = || {
            let (mut stream, mut text) = (TcpStream::connect(self.0).ok()?, String::new());
            // In this version of HTTP, the body is all that follows the head.
            stream.write_all(format!("{method} {url} HTTP/1.0\r\n\r\n").as_bytes()).ok()?;
            stream.read_to_string(&mut text).ok()?;
            let (head, body) = text.split_once("\r\n\r\n")?;
            Some(Reply { status: head.split(' ').nth(1)?.parse().ok()?, body: body.to_owned() })
        };
        ask().unwrap_or(Reply { status: 502, body: String::new() })
    }
}

/// Whether a request may come from our own page, or from a program that is no browser.
///
/// Any site that the user visits can send requests to loopback. The browser then names that site
/// as the `Origin`, or as the `Host` if the site has pointed its own name at 127.0.0.1. The port is
/// not compared with ours, since a tunnel may change it.
fn is_local(request: &Request) -> bool {
    let values = |name: &'static str| {
        let headers = request.headers().iter().filter(move |header| header.field.equiv(name));
        headers.map(|header| header.value.as_str().to_ascii_lowercase())
    };
    let is_loopback = |host: String| {
        let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
        ["127.0.0.1", "localhost", "[::1]"].contains(&name.map_or(&host[..], |(name, _)| name))
    };
    let is_own = |origin: String| values("Host").any(|host| origin == format!("http://{host}"));
    values("Host").all(is_loopback) && values("Origin").all(is_own)
}

/// From now on, has `answer` reply to each method and URL that comes to `port`.
pub(crate) fn serve(
    port: TcpListener,
    answer: impl Fn(&str, &str) -> Reply + Send + Sync + 'static,
) -> io::Result<()> {
    let (server, answer) =
        (Server::from_listener(port, None).map_err(io::Error::other)?, Arc::new(answer));
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let answer = answer.clone();
            std::thread::spawn(move || {
                let url = request.url();
                let (path, _) = url.split_once('?').unwrap_or((url, ""));
                let kind = match path.rsplit_once('.') {
                    None => "text/html",
                    Some((_, "css")) => "text/css",
                    Some((_, "js")) => "text/javascript",
                    Some(_) => "application/json",
                };
                let Reply { status, body } = match is_local(&request) {
                    true => answer(request.method().as_str(), url),
                    false => Reply { status: 403, body: FORBIDDEN.to_owned() },
                };
                let header =
                    |name, value: &str| Header::from_bytes(name, value).expect("it is ASCII");
                let response = Response::from_data(body)
                    .with_status_code(status)
                    .with_header(header("Content-Type", &format!("{kind}; charset=utf-8")))
                    .with_header(header("Cache-Control", "no-store"));
                // A browser that has moved on needs no answer.
                request.respond(response).ok();
            });
        }
    });
    Ok(())
}
