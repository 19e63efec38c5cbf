//! The editor: what it can do, and the messages that go to it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicI32, Ordering};

use lsp_server::Message;
use lsp_types::notification::{Notification, ShowMessage};
use lsp_types::request::Request;
use lsp_types::{MessageType, ShowMessageParams, Url, WorkspaceFolder};
use parking_lot::Mutex;
use serde_json::Value;

pub(crate) struct Client {
    send: Box<dyn Fn(Message) + Send + Sync>,
    capabilities: Value,
    /// The workspace's folders, by their real paths.
    folders: Mutex<Vec<PathBuf>>,
    requests: AtomicI32,
}

impl Client {
    /// `initialize` has the parameters of that request. They are read leniently, since editors
    /// state capabilities that the protocol's types do not know.
    pub(crate) fn new(send: Box<dyn Fn(Message) + Send + Sync>, initialize: &Value) -> Client {
        let folders = initialize["workspaceFolders"].as_array().into_iter().flatten();
        let uris = folders.map(|folder| &folder["uri"]).chain([&initialize["rootUri"]]);
        let mut folders: Vec<PathBuf> =
            uris.filter_map(|uri| real_folder(&uri.as_str()?.parse().ok()?)).collect();
        folders.sort();
        folders.dedup();
        let capabilities = initialize["capabilities"].clone();
        Client { send, capabilities, folders: folders.into(), requests: AtomicI32::new(0) }
    }

    /// `capability` is a JSON pointer into the client's capabilities.
    pub(crate) fn can(&self, capability: &str) -> bool {
        self.capabilities.pointer(capability) == Some(&Value::Bool(true))
    }

    pub(crate) fn folders(&self) -> Vec<PathBuf> {
        self.folders.lock().clone()
    }

    pub(crate) fn change_folders(&self, added: &[WorkspaceFolder], removed: &[WorkspaceFolder]) {
        let removed: Vec<PathBuf> = removed.iter().filter_map(|it| real_folder(&it.uri)).collect();
        let mut folders = self.folders.lock();
        folders.retain(|folder| !removed.contains(folder));
        folders.extend(added.iter().filter_map(|it| real_folder(&it.uri)));
    }

    pub(crate) fn send(&self, message: impl Into<Message>) {
        (self.send)(message.into());
    }

    pub(crate) fn notify<N: Notification>(&self, parameters: N::Params) {
        self.send(lsp_server::Notification::new(N::METHOD.to_owned(), parameters));
    }

    /// Sends a request whose answer does not matter.
    pub(crate) fn ask<R: Request>(&self, parameters: R::Params) {
        let id = self.requests.fetch_add(1, Ordering::Relaxed);
        self.send(lsp_server::Request::new(id.into(), R::METHOD.to_owned(), parameters));
    }

    pub(crate) fn warn(&self, message: String) {
        self.notify::<ShowMessage>(ShowMessageParams { typ: MessageType::WARNING, message });
    }
}

fn real_folder(uri: &Url) -> Option<PathBuf> {
    uri.to_file_path().ok()?.canonicalize().ok()
}
