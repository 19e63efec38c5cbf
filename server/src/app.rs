//! What all requests share: the options, the projects and the workers.

use std::net::IpAddr;
use std::sync::Arc;

use crate::addresses::ServerAddresses;
use crate::clients::Clients;
use crate::guards::Guards;
use crate::memory::Memory;
use crate::options::Options;
use crate::projects::LiveProjects;
use crate::workers::Workers;

pub(crate) struct App {
    pub(crate) options: Options,
    pub(crate) guards: Guards,
    pub(crate) addresses: ServerAddresses,
    pub(crate) projects: Arc<LiveProjects>,
    pub(crate) workers: Workers,
    pub(crate) clients: Arc<Clients>,
}

impl App {
    pub(crate) fn new(
        projects: LiveProjects,
        options: Options,
        memory: Memory,
        listening_on: IpAddr,
    ) -> App {
        let clients = Clients::new(projects.last_seen().iter().count(), memory.waiting_bytes());
        App {
            guards: Guards::new(listening_on, &options.allowed_hosts),
            addresses: ServerAddresses::new(options.base_path.as_str()),
            options,
            projects: Arc::new(projects),
            workers: Workers::new(memory),
            clients: Arc::new(clients),
        }
    }
}
