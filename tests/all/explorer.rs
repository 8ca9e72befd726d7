//! Whom the explorer answers. Its page is tested in a browser, in `tests/browser`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

/// A running explorer, and its address.
struct Explorer(Child, String);

impl Explorer {
    fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hustings"));
        command.args("explore chang-roberts -n 2 --port 0".split(' ')).stdout(Stdio::piped());
        let mut explorer = Self(command.spawn().unwrap(), String::new());
        let mut lines = BufReader::new(explorer.0.stdout.as_mut().unwrap()).lines();
        let address = |line: String| Some(line.strip_prefix("http://")?.split('/').next()?.into());
        explorer.1 = lines.find_map(|line| address(line.unwrap())).unwrap();
        explorer
    }

    fn status(&self, request: &str, headers: &str) -> u16 {
        let (mut stream, mut reply) = (TcpStream::connect(&self.1).unwrap(), String::new());
        write!(stream, "{request} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n\r\n").unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply.split(' ').nth(1).unwrap().parse().unwrap()
    }
}

impl Drop for Explorer {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
fn the_explorer_answers_its_own_page_and_no_other_site() {
    let explorer = Explorer::start();
    let own = format!("Host: {}", explorer.1);
    for request in ["GET /", "GET /.view/0", "POST /.search", "GET /.status"] {
        for (headers, status) in [
            (own.clone(), 200),
            (format!("{own}\r\nOrigin: http://{}", explorer.1), 200),
            ("host: LOCALHOST:8080\r\norigin: http://localhost:8080".to_owned(), 200),
            ("Host: site.example".to_owned(), 403),
            ("Host: localhost.site.example:3000".to_owned(), 403),
            (format!("{own}\r\nOrigin: http://site.example"), 403),
            (format!("{own}\r\nOrigin: http://127.0.0.1:1"), 403),
            (format!("{own}\r\nOrigin: null"), 403),
        ] {
            assert_eq!(explorer.status(request, &headers), status, "{request}: {headers}");
        }
    }
}
