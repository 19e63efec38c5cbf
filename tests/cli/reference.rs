use std::fs;

use crate::support::Workspace;

#[test]
fn completions_and_man_pages_know_each_commands_options() {
    let workspace = Workspace::new(&[]);
    for shell in ["bash", "fish", "zsh"] {
        assert!(workspace.stdout(&format!("completions {shell}")).contains("allow-host"));
    }
    workspace.stdout("man man/man1");
    let page = |name| fs::read_to_string(workspace.path("man/man1").join(name)).unwrap();
    assert!(page("tdgrok.1").contains(r"tdgrok\-serve(1)"));
    assert!(page("tdgrok-serve.1").contains(r"allow\-host"));
}
