//! A client for tests. In its texts, `§` marks the cursor.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use lsp_server::{Connection, Message, Notification, Request, ResponseError};
use lsp_types::{Position, Range, TextEdit, Url};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::source::Source;
use crate::{Error, Options, main_loop};

const PATIENCE: Duration = Duration::from_secs(60);

pub(super) struct Editor {
    connection: Connection,
    server: Option<JoinHandle<Result<bool, Error>>>,
    folder: TempDir,
    unread: VecDeque<Message>,
    /// The last diagnostics of each URI.
    shown: BTreeMap<String, Value>,
    texts: BTreeMap<String, String>,
    count: i32,
}

impl Editor {
    /// The files make a repository. None of them is open yet.
    pub(super) fn with(files: &[(&str, &str)]) -> Editor {
        let editor = Editor::outside_any_tree();
        fs::create_dir(editor.path(".git")).unwrap();
        files.iter().for_each(|(name, text)| editor.write(name, text));
        editor
    }

    pub(super) fn on_demo() -> Editor {
        let (editor, demo) =
            (Editor::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("../demo"));
        for folder in ["", "base"] {
            let files =
                fs::read_dir(demo.join(folder)).unwrap().flatten().filter(|it| it.path().is_file());
            for file in files {
                let name = Path::new(folder).join(file.file_name());
                editor.write(name.to_str().unwrap(), &fs::read_to_string(file.path()).unwrap());
            }
        }
        editor
    }

    pub(super) fn outside_any_tree() -> Editor {
        let (theirs, connection) = Connection::memory();
        let server = Some(std::thread::spawn(move || main_loop::run(theirs, Options::default())));
        let (folder, (unread, shown, texts)) = (tempfile::tempdir().unwrap(), Default::default());
        let mut editor = Editor { connection, server, folder, unread, shown, texts, count: 0 };
        let capabilities = json!({
            "textDocument": { "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } },
            "window": { "showDocument": { "support": true } },
        });
        editor.request("initialize", json!({ "capabilities": capabilities })).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    pub(super) fn uri(&self, name: &str) -> String {
        name.parse().unwrap_or_else(|_| Url::from_file_path(self.path(name)).unwrap()).to_string()
    }

    pub(super) fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub(super) fn text(&self, name: &str) -> String {
        self.texts
            .get(name)
            .cloned()
            .unwrap_or_else(|| fs::read_to_string(self.path(name)).unwrap())
    }

    /// Gives a document this text, without waiting. It returns the parameters for the cursor.
    pub(super) fn type_in(&mut self, name: &str, marked: &str) -> Value {
        let (text, uri) = (marked.replace('§', ""), self.uri(name));
        self.count += 1;
        let document =
            json!({ "uri": uri, "version": self.count, "languageId": "tablegen", "text": text });
        match self.texts.insert(name.to_owned(), text.clone()) {
            None => self.notify("textDocument/didOpen", json!({ "textDocument": document })),
            Some(_) => self.notify(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
            ),
        }
        let before = Source::new("", &marked[..marked.find('§').unwrap_or(0)]);
        let position = before.position(before.text.len());
        json!({ "textDocument": { "uri": uri }, "position": position })
    }

    /// The same, but it waits until the text has been evaluated.
    pub(super) fn set(&mut self, name: &str, marked: &str) -> Value {
        let cursor = self.type_in(name, marked);
        self.await_version(name, self.count);
        cursor
    }

    /// Opens a file, with the cursor in the first place that has this marked text.
    pub(super) fn at(&mut self, name: &str, marked: &str) -> Value {
        let (text, plain) = (self.text(name), marked.replace('§', ""));
        assert!(text.contains(&plain), "{name} lacks {plain}");
        self.set(name, &text.replacen(&plain, marked, 1))
    }

    pub(super) fn close(&mut self, name: &str) {
        self.texts.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    pub(super) fn await_version(&mut self, name: &str, version: i32) {
        let uri = self.uri(name);
        while self.shown.get(&uri).is_none_or(|shown| shown["version"] != version) {
            self.receive();
        }
    }

    pub(super) fn diagnostics(&self, name: &str) -> Vec<Value> {
        self.shown
            .get(&self.uri(name))
            .map(|it| it["diagnostics"].as_array().unwrap().clone())
            .unwrap_or_default()
    }

    /// Waits until a file shows just these problems, each as `line: the first line of its message`.
    #[track_caller]
    pub(super) fn expect_problems(&mut self, name: &str, expected: &[&str]) {
        let line = |it: &Value| {
            let message = it["message"].as_str().unwrap().lines().next().unwrap();
            format!("{}: {message}", it["range"]["start"]["line"].as_u64().unwrap() + 1)
        };
        loop {
            let shown: Vec<String> = self.diagnostics(name).iter().map(line).collect();
            if shown == expected {
                return;
            }
            let message = self.connection.receiver.recv_timeout(PATIENCE / 4);
            self.take(
                message.unwrap_or_else(|_| panic!("{name} shows {shown:?}, and not {expected:?}")),
            );
        }
    }

    pub(super) fn notify(&self, method: &str, parameters: Value) {
        self.connection
            .sender
            .send(Notification::new(method.to_owned(), parameters).into())
            .unwrap();
    }

    pub(super) fn start(&mut self, method: &str, parameters: Value) -> i32 {
        self.count += 1;
        self.connection
            .sender
            .send(Request::new(self.count.into(), method.to_owned(), parameters).into())
            .unwrap();
        self.count
    }

    pub(super) fn answer(&mut self, id: i32) -> Result<Value, ResponseError> {
        self.find(|message| match message {
            Message::Response(response) if response.id == id.into() => {
                Some(response.response_result.clone())
            }
            _ => None,
        })
    }

    pub(super) fn request(
        &mut self,
        method: &str,
        parameters: Value,
    ) -> Result<Value, ResponseError> {
        let id = self.start(method, parameters);
        self.answer(id)
    }

    /// A request below `textDocument/`, whose parameters are those of both objects.
    pub(super) fn ask(
        &mut self,
        method: &str,
        cursor: &Value,
        more: Value,
    ) -> Result<Value, ResponseError> {
        let mut parameters = cursor.clone();
        parameters.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.request(&format!("textDocument/{method}"), parameters)
    }

    /// The parameters of the next notification or request of this name from the server.
    pub(super) fn heard(&mut self, method: &str) -> Value {
        self.find(|message| match message {
            Message::Notification(it) if it.method == method => Some(it.params.clone()),
            Message::Request(it) if it.method == method => Some(it.params.clone()),
            _ => None,
        })
    }

    pub(super) fn has_unread(&self) -> bool {
        !self.unread.is_empty()
    }

    /// Each location as `file:line:text`.
    pub(super) fn places(&self, locations: &Value) -> Vec<String> {
        let place = |location: &Value| {
            let name = self.name_of(location["uri"].as_str().unwrap());
            let range: Range = serde_json::from_value(location["range"].clone()).unwrap();
            let source = Source::new("", &self.text(&name));
            format!("{name}:{}:{}", range.start.line + 1, &source.text[source.offsets(range)])
        };
        locations.as_array().into_iter().flatten().map(place).collect()
    }

    /// The text that each file would have after a workspace edit.
    pub(super) fn edited(&self, edit: &Value) -> Vec<(String, String)> {
        let changes: BTreeMap<String, Vec<TextEdit>> =
            serde_json::from_value(edit["changes"].clone()).unwrap();
        let apply = |(uri, edits): (String, Vec<TextEdit>)| {
            let (name, mut text) = (self.name_of(&uri), self.text(&self.name_of(&uri)));
            let source = Source::new("", &text);
            edits
                .iter()
                .rev()
                .for_each(|it| text.replace_range(source.offsets(it.range), &it.new_text));
            (name, text)
        };
        changes.into_iter().map(apply).collect()
    }

    pub(super) fn exit(&mut self) -> bool {
        self.notify("exit", Value::Null);
        self.server.take().unwrap().join().unwrap().unwrap()
    }

    fn name_of(&self, uri: &str) -> String {
        let path = Url::parse(uri).unwrap().to_file_path().unwrap();
        path.strip_prefix(self.path("")).unwrap().to_str().unwrap().to_owned()
    }

    fn find<T>(&mut self, wanted: impl Fn(&Message) -> Option<T>) -> T {
        loop {
            if let Some(position) = self.unread.iter().position(|it| wanted(it).is_some()) {
                return wanted(&self.unread.remove(position).unwrap()).unwrap();
            }
            self.receive();
        }
    }

    fn receive(&mut self) {
        let message = self.connection.receiver.recv_timeout(PATIENCE);
        self.take(message.expect("the server says nothing"));
    }

    fn take(&mut self, message: Message) {
        match message {
            Message::Notification(it) if it.method == "textDocument/publishDiagnostics" => {
                self.shown.insert(it.params["uri"].as_str().unwrap().to_owned(), it.params);
            }
            other => self.unread.push_back(other),
        }
    }
}

pub(super) fn everything() -> Value {
    json!(Range::new(Position::new(0, 0), Position::new(1 << 20, 0)))
}

pub(super) fn each(list: &Value, key: &str) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|it| it[key].as_str().unwrap().to_owned()).collect()
}
