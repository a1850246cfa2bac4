//! `holdfast completions`.

use clap::{Command, CommandFactory};
use clap_complete::Shell;

use crate::arguments::Arguments;
use crate::print;

pub fn run(shell: Shell) {
    let all = Arguments::command();
    // The generators would offer the hidden commands too.
    let shown = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut grammar =
        Command::new("holdfast").version(holdfast_api::VERSION).args(all.get_arguments()).subcommands(shown);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut grammar, "holdfast", &mut script);
    print::out_part(&String::from_utf8_lossy(&script));
}
