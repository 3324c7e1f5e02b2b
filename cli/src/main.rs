//! The `sayso` command: the server, and the clients that talk to it.

mod client;
mod gates;
mod policy;
mod server;
mod trail;

use std::process::ExitCode;

use clap::Parser;

/// With the system's allocator, a third of a large call's time goes into allocating its JSON.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "sayso", version, about)]
enum Command {
    #[command(flatten)]
    Server(server::Command),
    /// Check, try and upload policy files
    #[command(subcommand)]
    Policy(policy::Command),
    #[command(flatten)]
    Trail(trail::Command),
    #[command(flatten)]
    Gates(gates::Command),
}

#[tokio::main]
async fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Server(command) => command.run().await,
        Command::Policy(command) => command.run().await,
        Command::Trail(command) => command.run().await,
        Command::Gates(command) => command.run().await,
    };
    result.unwrap_or_else(|error| {
        // Errors can quote text from agents, which must not steer the terminal.
        eprintln!("sayso: {}", sayso_domain::text::visible(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}
