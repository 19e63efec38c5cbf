//! Reads the editor's messages. It changes the documents and hands requests on, and never waits.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self as notified, Notification as Notified};
use lsp_types::request::{RegisterCapability, Request as _, Shutdown};
use lsp_types::{FileChangeType, FileEvent, NumberOrString, Registration, RegistrationParams};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use tdgrok_tablegen::Cancellation;

use crate::client::Client;
use crate::documents::Documents;
use crate::error::{Error, Refusal, Result, contained};
use crate::evaluator;
use crate::options::Options;
use crate::routes::{self, Route};
use crate::view::Context;
use crate::world::World;

/// The numbers of threads, in the order of the lanes.
const THREADS: [usize; 2] = [3, 2];
/// Values nest thousands deep, and spelling one recurses. Only the pages that it touches take memory.
const STACK_BYTES: usize = 64 << 20;
/// The files that can change which roots there are.
const WATCHED: &str = "**/{*.td,CMakeLists.txt,tdgrok.toml,tablegen_compile_commands.yml}";

struct Server {
    world: World,
    routes: Vec<Route>,
    /// The requests that have no answer yet.
    pending: Mutex<FxHashMap<RequestId, Cancellation>>,
}

struct Job<'a> {
    request: Request,
    route: &'a Route,
    documents: Arc<Documents>,
    cancellation: Cancellation,
}

/// Speaks the Language Server Protocol on standard input and output, until the editor says `exit`.
pub fn serve(options: Options) -> std::result::Result<(), Error> {
    let (connection, threads) = Connection::stdio();
    let outcome = run(connection, options);
    // The reader knows the cause if a message was malformed. It has ended, unless the editor is still there.
    match outcome {
        Ok(true) => threads.join().map_err(|cause| Error(cause.to_string())),
        Ok(false) => Err(Error(match threads.join() {
            Ok(()) => "the editor left without `shutdown`".to_owned(),
            Err(cause) => format!("cannot read the editor's message: {cause}"),
        })),
        Err(error) => Err(error),
    }
}

/// Tells whether the editor asked for a shutdown before it left.
pub(crate) fn run(connection: Connection, options: Options) -> std::result::Result<bool, Error> {
    let (id, initialize) = match connection.initialize_start() {
        Err(error) if error.channel_is_disconnected() => return Ok(false),
        start => start.map_err(|cause| Error(cause.to_string()))?,
    };
    let Connection { sender, receiver } = connection;
    let client = Client::new(Box::new(move |message| _ = sender.send(message)), &initialize);
    let about = json!({ "name": "tdgrok", "version": env!("CARGO_PKG_VERSION") });
    client.send(Response::new_ok(
        id,
        json!({ "capabilities": routes::capabilities(), "serverInfo": about }),
    ));

    let server = &Server {
        world: World::new(options, client),
        routes: routes::all(),
        pending: Mutex::default(),
    };
    let [(quick, quick_jobs), (slow, slow_jobs)] = [mpsc::channel(), mpsc::channel()];
    let queues = [Mutex::new(quick_jobs), Mutex::new(slow_jobs)];
    thread::scope(|scope| {
        scope.spawn(|| evaluator::run(&server.world));
        for (queue, count) in queues.iter().zip(THREADS) {
            for _ in 0..count {
                let thread = thread::Builder::new().stack_size(STACK_BYTES);
                thread
                    .spawn_scoped(scope, || server.work(queue))
                    .expect("the system has no room for another thread");
            }
        }
        let was_shut_down = server.listen(receiver.iter(), [quick, slow]);
        server.close();
        Ok(was_shut_down)
    })
}

impl Server {
    fn listen<'a>(
        &'a self,
        messages: impl Iterator<Item = Message>,
        lanes: [Sender<Job<'a>>; 2],
    ) -> bool {
        let mut is_shut_down = false;
        for message in messages {
            match message {
                Message::Request(request) if is_shut_down => {
                    self.respond(
                        request.id,
                        Err(Refusal::new(ErrorCode::InvalidRequest, "the server is shut down")),
                    );
                }
                Message::Request(request) if request.method == Shutdown::METHOD => {
                    is_shut_down = true;
                    self.respond(request.id, Ok(Value::Null));
                }
                Message::Request(request) => self.queue(request, &lanes),
                Message::Notification(notification)
                    if notification.method == notified::Exit::METHOD =>
                {
                    break;
                }
                Message::Notification(notification) => {
                    let method = notification.method.clone();
                    let heard =
                        contained(|| self.hear(notification).map_err(|cause| cause.to_string()));
                    if let Err(cause) = heard.and_then(|heard| heard) {
                        self.world.client.warn(format!("tdgrok ignores this {method}: {cause}"));
                    }
                }
                Message::Response(_) => {}
            }
        }
        is_shut_down
    }

    fn queue<'a>(&'a self, request: Request, lanes: &[Sender<Job<'a>>; 2]) {
        let Some(route) = self.routes.iter().find(|route| route.method == request.method) else {
            let message = format!("tdgrok does not answer {}", request.method);
            return self.respond(request.id, Err(Refusal::new(ErrorCode::MethodNotFound, message)));
        };
        let (documents, cancellation) =
            (Arc::clone(&self.world.state().documents), Cancellation::default());
        self.pending.lock().insert(request.id.clone(), cancellation.clone());
        _ = lanes[route.lane as usize].send(Job { request, route, documents, cancellation });
    }

    fn work(&self, queue: &Mutex<Receiver<Job>>) {
        let next = || queue.lock().recv().ok();
        for Job { request, route, documents, cancellation } in std::iter::from_fn(next) {
            if cancellation.is_cancelled() {
                continue;
            }
            let context = Context { world: &self.world, documents };
            let answer =
                contained(|| cancellation.govern(|| (route.answer)(&context, request.params)));
            let answer = answer
                .unwrap_or_else(|message| Err(Refusal::new(ErrorCode::InternalError, message)));
            if self.pending.lock().remove(&request.id).is_some() {
                self.respond(request.id, answer);
            }
        }
    }

    fn hear(&self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        fn read<N: Notified>(parameters: Value) -> serde_json::Result<N::Params> {
            serde_json::from_value(parameters)
        }
        let world = &self.world;
        match method.as_str() {
            notified::Initialized::METHOD => self.ask_to_hear_of_files(),
            notified::DidOpenTextDocument::METHOD => {
                let opened = read::<notified::DidOpenTextDocument>(params)?.text_document;
                world.open(opened.uri, opened.version, &opened.text);
            }
            notified::DidChangeTextDocument::METHOD => {
                let changed = read::<notified::DidChangeTextDocument>(params)?;
                let (uri, version) = (changed.text_document.uri, changed.text_document.version);
                world.edit(|documents| documents.change(&uri, version, &changed.content_changes));
            }
            notified::DidCloseTextDocument::METHOD => {
                let uri = read::<notified::DidCloseTextDocument>(params)?.text_document.uri;
                world.edit(|documents| documents.close(&uri));
            }
            notified::DidChangeWatchedFiles::METHOD => {
                let moves_roots = |it: &FileEvent| {
                    it.typ != FileChangeType::CHANGED || !it.uri.path().ends_with(".td")
                };
                if read::<notified::DidChangeWatchedFiles>(params)?.changes.iter().any(moves_roots)
                {
                    world.trees.forget();
                }
                world.edit(|_| {});
            }
            notified::DidChangeWorkspaceFolders::METHOD => {
                let event = read::<notified::DidChangeWorkspaceFolders>(params)?.event;
                world.client.change_folders(&event.added, &event.removed);
                world.edit(|_| {});
            }
            notified::Cancel::METHOD => self.cancel(match read::<notified::Cancel>(params)?.id {
                NumberOrString::Number(number) => number.into(),
                NumberOrString::String(text) => text.into(),
            }),
            _ => {}
        }
        Ok(())
    }

    fn ask_to_hear_of_files(&self) {
        if self.world.client.can("/workspace/didChangeWatchedFiles/dynamicRegistration") {
            let method = notified::DidChangeWatchedFiles::METHOD.to_owned();
            let register_options = Some(json!({ "watchers": [{ "globPattern": WATCHED }] }));
            let registrations = vec![Registration { id: method.clone(), method, register_options }];
            self.world.client.ask::<RegisterCapability>(RegistrationParams { registrations });
        }
    }

    fn cancel(&self, id: RequestId) {
        let Some(cancellation) = self.pending.lock().remove(&id) else { return };
        self.world.update(|_| cancellation.cancel());
        self.respond(id, Err(Refusal::cancelled()));
    }

    fn close(&self) {
        self.world.update(|state| {
            self.pending.lock().drain().for_each(|(_, cancellation)| cancellation.cancel());
            state.is_closed = true;
            state.round.cancel();
        });
    }

    fn respond(&self, id: RequestId, answer: Result<Value>) {
        self.world.client.send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err(Refusal { code, message }) => Response::new_err(id, code as i32, message),
        });
    }
}
