//! A running `tdgrok serve` on loopback, and requests to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

/// It is stopped when this is dropped.
pub(crate) struct Serving {
    process: Child,
    address: String,
}

impl Serving {
    /// Runs a whole `serve` command, and waits until it answers.
    pub(crate) fn launch(serve: &mut Command) -> Result<Self> {
        let process = serve.stderr(Stdio::piped()).spawn()?;
        let mut serving = Self { process, address: String::new() };
        let mut greeting = String::new();
        let mut log = BufReader::new(serving.process.stderr.take().context("no pipe")?);
        while !greeting.contains("http://") && log.read_line(&mut greeting)? > 0 {}
        let (_, address) = greeting.split_once("http://").with_context(|| greeting.clone())?;
        serving.address = address.trim_end().trim_end_matches('/').to_owned();
        // Otherwise it would stall once the pipe is full.
        std::thread::spawn(move || std::io::copy(&mut log, &mut std::io::sink()));
        Ok(serving)
    }

    pub(crate) fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    /// A whole request on a connection of its own. The reply must be a 200.
    pub(crate) fn get(&self, url: &str) -> Result<String> {
        let mut stream = TcpStream::connect(&self.address)?;
        stream.write_all(format!("GET {url} HTTP/1.0\r\nHost: localhost\r\n\r\n").as_bytes())?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply)?;
        let (head, body) = reply.split_once("\r\n\r\n").context("the reply has no body")?;
        ensure!(head.split(' ').nth(1) == Some("200"), "{url} gave {reply:.2000}");
        Ok(body.to_owned())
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

impl Drop for Serving {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
