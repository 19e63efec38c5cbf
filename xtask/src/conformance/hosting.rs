//! docker-compose.yml and its nginx configuration, as far as they can be run without Docker.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::project::IndexInput;
use crate::server::Server;
use crate::{folders, tools};

const LOGIN: &str = "reader:opensesame";
/// The same login, hashed by `openssl passwd -apr1`.
const HTPASSWD: &str = "reader:$apr1$vfBXGpWV$fY2TOqqYzxEWeiWSLvk2i0";
const RECORD: &str = "/record/demo/VADD_h";

/// nginx on a port of its own on loopback. It is stopped when this is dropped.
struct Proxy {
    process: Child,
    address: String,
    _folder: TempDir,
}

pub(super) fn compose() -> Result<()> {
    let (open, locked) = (compose_config(None)?, compose_config(Some(HTPASSWD))?);
    let services = &open["services"];
    let expect = |what: &str, found: &Value, wanted: Value| {
        ensure!(*found == wanted, "{what}: expected {wanted}, found {found}");
        println!("{what}: {found}");
        Ok(())
    };
    expect(
        "the source is read-only",
        &services["indexer"]["volumes"][0]["read_only"],
        json!(true),
    )?;
    for name in ["replica-1", "replica-2"] {
        let volume = &services[name]["volumes"][0];
        let found = json!([volume["source"], volume["read_only"], services[name]["ports"]]);
        expect(
            &format!("{name}'s volume, read-only, ports"),
            &found,
            json!(["snapshots", true, null]),
        )?;
    }
    expect("nginx is published on", &services["nginx"]["ports"][0]["host_ip"], json!("127.0.0.1"))?;
    let asks =
        |config: &Value| config["services"]["nginx"]["environment"]["TDGROK_ASKS_PASSWORD"].clone();
    expect("it asks for a password", &json!([asks(&open), asks(&locked)]), json!(["", "yes"]))?;
    // Compose prints each `$` doubled, so that what it prints can be read again.
    let passwords = locked["configs"]["htpasswd"]["content"].as_str().unwrap_or_default();
    ensure!(passwords.replace("$$", "$").contains(HTPASSWD), "the passwords became {passwords:?}");

    let variables =
        services["nginx"]["environment"].as_object().context("nginx has no variables")?;
    fill_template(variables.keys().map(|name| (name.as_str(), ""))).map(drop)
}

pub(super) fn nginx() -> Result<()> {
    let data = IndexInput::demo().index()?;
    let [first, second] = [data.serve()?, data.serve()?];

    let locked = Proxy::start([&first, &second], true)?;
    locked.expect(RECORD, &[], 401)?;
    locked.expect(RECORD, &["--user", "reader:wrong"], 401)?;
    locked.expect(RECORD, &["--user", LOGIN], 200)?;
    locked.expect("/healthz", &[], 200)?;
    drop(locked);

    let open = Proxy::start([&first, &second], false)?;
    open.expect("/metrics", &[], 404)?;
    open.expect(RECORD, &["--header", "Host: elsewhere.example"], 403)?;
    let counts = || -> Result<_> { Ok([records_served(&first)?, records_served(&second)?]) };
    let before = counts()?;
    (0..4).try_for_each(|_| open.expect(RECORD, &[], 200))?;
    let after = counts()?;
    ensure!(
        after[0] > before[0] && after[1] > before[1],
        "a replica got nothing: {before:?} to {after:?}"
    );

    expect_no_request_takes_a_replica_out(&open)?;

    println!("stopping one replica");
    drop(first);
    let encode = ["--json", r#"{"target": "Wren", "text": "addi r1, r2, -5"}"#];
    (0..2).try_for_each(|_| open.expect("/api/v1/projects/demo/encode", &encode, 200))?;
    (0..2).try_for_each(|_| open.expect(RECORD, &[], 200))
}

fn expect_no_request_takes_a_replica_out(proxy: &Proxy) -> Result<()> {
    let large = tempfile::NamedTempFile::new()?;
    fs::write(&large, " ".repeat(2_000_000))?;
    let upload = format!("@{}", large.path().display());
    for lines in [100, 225, 225, 400] {
        let text = "addi+r1%2Cr2%2C1%0A".repeat(lines);
        let url = format!("/workbench/demo?target=Wren&flip=8&text={text}");
        proxy.expect(&url, &["--location"], 200)?;
        // The server may hang up before nginx has sent it all, and nginx then says 502.
        let status = proxy.status("/api/v1/projects/demo/encode", &["--data-binary", &upload])?;
        ensure!([413, 502].contains(&status), "too large a body gave {status}");
        proxy.expect(RECORD, &[], 200)?;
    }
    Ok(())
}

fn compose_config(htpasswd: Option<&str>) -> Result<Value> {
    let plugin = || -> Result<Command> {
        tools::output(tools::program("docker")?.args(["compose", "version"]))?;
        let mut docker = tools::program("docker")?;
        docker.arg("compose");
        Ok(docker)
    };
    let mut compose = plugin().or_else(|_| tools::program("docker-compose"))?;
    compose.current_dir(folders::workspace()).args(["config", "--format", "json"]);
    compose.env("TDGROK_SOURCE", "./demo").env("TDGROK_HTPASSWD", htpasswd.unwrap_or_default());
    Ok(serde_json::from_str(&tools::text(compose.env_remove("TDGROK_PUBLISH"))?)?)
}

/// Fills in the configuration's variables, as envsubst does in nginx's image.
fn fill_template<'a>(variables: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<String> {
    let mut text = fs::read_to_string(folders::workspace().join("deploy/nginx.conf.template"))?;
    for (name, value) in variables {
        text = text.replace(&format!("${{{name}}}"), value);
    }
    ensure!(!text.contains("${"), "nginx's configuration has a variable with no value:\n{text}");
    Ok(text)
}

fn records_served(server: &Server) -> Result<u64> {
    let metrics = server.get("/metrics")?;
    let counters = metrics.lines().filter(|it| it.contains("_total{") && it.contains("/record/"));
    counters.map(|line| Ok(line.rsplit(' ').next().unwrap_or_default().parse::<u64>()?)).sum()
}

impl Proxy {
    fn start(replicas: [&Server; 2], asks_password: bool) -> Result<Proxy> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string();
        let [first, second] = replicas.map(|it| it.origin().replace("http://", ""));
        let site = fill_template([
            ("TDGROK_LISTEN", address.as_str()),
            ("TDGROK_REPLICA_1", &first),
            ("TDGROK_REPLICA_2", &second),
            ("TDGROK_ASKS_PASSWORD", if asks_password { "yes" } else { "" }),
        ])?;
        let folder =
            tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o755)).tempdir()?;
        let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let scratch = scratch.map(|kind| format!("{kind}_temp_path {kind};")).concat();
        let main = "daemon off; master_process off; pid nginx.pid; events {}";
        let config = folder.path().join("nginx.conf");
        fs::write(&config, format!("{main} http {{ access_log off; {scratch}\n{site} }}"))?;
        fs::write(folder.path().join("htpasswd"), format!("# name:hash\n{HTPASSWD}\n"))?;

        let mut nginx = tools::program("nginx")?;
        nginx.args(["-e", "error.log", "-p"]).arg(folder.path()).arg("-c").arg(config);
        let mut proxy =
            Proxy { process: nginx.stdin(Stdio::null()).spawn()?, address, _folder: folder };
        let deadline = Instant::now() + Duration::from_secs(20);
        while TcpStream::connect(&proxy.address).is_err() {
            let is_running = proxy.process.try_wait()?.is_none();
            ensure!(is_running && Instant::now() < deadline, "nginx did not start");
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(proxy)
    }

    fn expect(&self, path: &str, options: &[&str], status: u16) -> Result<()> {
        let found = self.status(path, options)?;
        ensure!(found == status, "{path:.80} {options:?} gave {found}, not {status}");
        println!("{status} {path:.80} {}", options.join(" "));
        Ok(())
    }

    fn status(&self, path: &str, options: &[&str]) -> Result<u16> {
        let mut curl = tools::program("curl")?;
        curl.args(["--silent", "--noproxy", "*", "--output", "/dev/null"]);
        curl.args(["--write-out", "%{http_code}"]);
        let found = tools::text(curl.args(options).arg(format!("http://{}{path}", self.address)))?;
        Ok(found.parse()?)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
