//! A running `tdgrok serve` on loopback, and requests to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

/// A server that hangs must fail its check, not hold up the others for ever.
const LONGEST_SILENCE: Duration = Duration::from_secs(120);

/// The process is killed when this is dropped.
pub(crate) struct Server {
    process: Child,
    address: String,
}

pub(crate) struct Response {
    pub(crate) status: u16,
    /// The status line and the headers, in lower case.
    pub(crate) headers: String,
    pub(crate) body: Vec<u8>,
}

impl Server {
    /// Runs a whole `serve` command, and waits until it says where it listens.
    pub(crate) fn launch(serve: &mut Command) -> Result<Self> {
        let process = serve.stderr(Stdio::piped()).spawn()?;
        let mut server = Self { process, address: String::new() };
        let mut greeting = String::new();
        let mut log = BufReader::new(server.process.stderr.take().context("no pipe")?);
        while !greeting.contains("http://") && log.read_line(&mut greeting)? > 0 {}
        let (_, address) = greeting.split_once("http://").with_context(|| greeting.clone())?;
        server.address = address.trim_end().trim_end_matches('/').to_owned();
        // The rest of its log is read and dropped, or it would stall once the pipe is full.
        std::thread::spawn(move || std::io::copy(&mut log, &mut std::io::sink()));
        Ok(server)
    }

    pub(crate) fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Makes a whole request, on a connection of its own.
    pub(crate) fn request(&self, url: &str) -> Result<Response> {
        let mut stream = TcpStream::connect(&self.address)?;
        stream.set_read_timeout(Some(LONGEST_SILENCE))?;
        stream.write_all(format!("GET {url} HTTP/1.0\r\nHost: localhost\r\n\r\n").as_bytes())?;
        let mut reply = Vec::new();
        stream.read_to_end(&mut reply).with_context(|| format!("{url} was not answered"))?;
        let end =
            reply.windows(4).position(|it| it == b"\r\n\r\n").context("the reply has no body")?;
        let headers = String::from_utf8_lossy(&reply[..end]).to_lowercase();
        let status = headers.split(' ').nth(1).context("the reply has no status")?.parse()?;
        reply.drain(..end + 4);
        Ok(Response { status, headers, body: reply })
    }

    /// The body of a reply, which must be a 200.
    pub(crate) fn get(&self, url: &str) -> Result<String> {
        let Response { status, body, .. } = self.request(url)?;
        let body = String::from_utf8(body)?;
        ensure!(status == 200, "{url} gave {status}: {body:.2000}");
        Ok(body)
    }

    pub(crate) fn json(&self, url: &str) -> Result<serde_json::Value> {
        serde_json::from_str(&self.get(url)?).with_context(|| format!("{url} gave no JSON"))
    }

    /// The most memory that it has held so far, as Linux reports it.
    pub(crate) fn peak_mebibytes(&self) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let peak =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
        Ok(peak.trim().trim_end_matches(" kB").parse::<f64>()? / 1024.0)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Spells a name or a path as a part of a URL.
pub(crate) fn escaped(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'/' | b'_' | b'.' | b'-' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(escape).collect()
}
