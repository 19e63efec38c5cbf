//! A client of a language server, for the checks and the benchmark.

use std::collections::BTreeMap;
use std::fs;
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::tools;

const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub(crate) struct Editor {
    server: Child,
    input: ChildStdin,
    messages: Receiver<Message>,
    /// The parameters of the last diagnostics of each URI.
    pub(crate) shown: BTreeMap<String, Value>,
    /// Requests and versions are numbered together.
    count: i32,
}

/// An open file, whose text must be ASCII wherever a position is asked for.
pub(crate) struct Document {
    pub(crate) uri: String,
    pub(crate) text: String,
    version: i32,
}

impl Editor {
    pub(crate) fn of_tdgrok() -> Result<Editor> {
        Editor::start(tools::tdgrok()?.arg("lsp"))
    }

    pub(crate) fn start(command: &mut Command) -> Result<Editor> {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
        let (mut output, (sender, messages)) = (BufReader::new(output), mpsc::channel());
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                _ = sender.send(message);
            }
        });
        let mut editor = Editor { server, input, messages, shown: BTreeMap::new(), count: 0 };
        editor.request("initialize", json!({ "capabilities": {} }))?;
        editor.notify("initialized", json!({}))?;
        Ok(editor)
    }

    /// Opens a file, and waits for its diagnostics.
    pub(crate) fn open(&mut self, path: &Path) -> Result<Document> {
        let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
        self.count += 1;
        let document = Document { uri: uri(path)?, text, version: self.count };
        let opened = json!({ "uri": document.uri, "languageId": "tablegen", "version": self.count, "text": document.text });
        self.notify("textDocument/didOpen", json!({ "textDocument": opened }))?;
        self.diagnostics(&document).map(|_| document)
    }

    pub(crate) fn close(&mut self, document: Document) -> Result<()> {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": document.uri } }))
    }

    /// Replaces `length` bytes, and does not wait.
    pub(crate) fn edit(
        &mut self,
        document: &mut Document,
        offset: usize,
        length: usize,
        text: &str,
    ) -> Result<()> {
        let range = json!({ "start": document.position(offset), "end": document.position(offset + length) });
        document.text.replace_range(offset..offset + length, text);
        self.count += 1;
        document.version = self.count;
        let changed = json!({ "uri": document.uri, "version": self.count });
        let changes = json!([{ "range": range, "text": text }]);
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": changed, "contentChanges": changes }),
        )
    }

    /// Waits for the first diagnostics of the document's latest text.
    pub(crate) fn diagnostics(&mut self, document: &Document) -> Result<Vec<Value>> {
        self.until(&document.uri, |shown| shown["version"] == document.version)
    }

    /// Waits until what was last published for a URI passes a test, and gives its errors.
    pub(crate) fn until(&mut self, uri: &str, test: impl Fn(&Value) -> bool) -> Result<Vec<Value>> {
        while !self.shown.get(uri).is_some_and(&test) {
            self.receive()?;
        }
        // LLVM's own files have a few true warnings.
        let all = self.shown[uri]["diagnostics"].as_array().into_iter().flatten();
        Ok(all.filter(|it| it["severity"] == 1).cloned().collect())
    }

    /// A request below `textDocument/`. `more` is an object with its other parameters.
    pub(crate) fn ask(
        &mut self,
        method: &str,
        document: &Document,
        offset: usize,
        mut more: Value,
    ) -> Result<Value> {
        (more["textDocument"], more["position"]) =
            (json!({ "uri": document.uri }), document.position(offset));
        self.request(&format!("textDocument/{method}"), more)
    }

    pub(crate) fn request(&mut self, method: &str, parameters: Value) -> Result<Value> {
        self.count += 1;
        Message::from(Request::new(self.count.into(), method.to_owned(), parameters))
            .write(&mut self.input)?;
        loop {
            if let Message::Response(response) = self.receive()? {
                return response.response_result.map_err(|error| anyhow!(error.message));
            }
        }
    }

    /// A line of Linux's status of the server, such as `VmHWM`, in MiB.
    pub(crate) fn mebibytes(&self, key: &str) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.server.id()))?;
        let line = status.lines().find(|line| line.starts_with(key));
        let kibibytes = line.and_then(|it| it.split_whitespace().nth(1)).context("no such line")?;
        Ok(kibibytes.parse::<f64>()? / 1024.0)
    }

    fn notify(&mut self, method: &str, parameters: Value) -> Result<()> {
        Ok(Message::from(Notification::new(method.to_owned(), parameters))
            .write(&mut self.input)?)
    }

    fn receive(&mut self) -> Result<Message> {
        let message =
            self.messages.recv_timeout(LONGEST_WAIT).context("the server says nothing")?;
        if let Message::Notification(Notification { method, params }) = &message
            && method == "textDocument/publishDiagnostics"
        {
            self.shown
                .insert(params["uri"].as_str().unwrap_or_default().to_owned(), params.clone());
        }
        Ok(message)
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

impl Document {
    pub(crate) fn find(&self, text: &str) -> Result<usize> {
        self.text.find(text).with_context(|| format!("{} lacks {text}", self.uri))
    }

    pub(crate) fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        json!({ "line": before.matches('\n').count(), "character": offset - start })
    }
}

/// The path must have nothing that a URI escapes.
pub(crate) fn uri(path: &Path) -> Result<String> {
    Ok(format!("file://{}", path.canonicalize()?.display()))
}
