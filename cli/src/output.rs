//! Printing for people or for scripts. Nothing that is printed can steer the terminal.

use std::io::{ErrorKind, Write};

use anyhow::Result;
use comfy_table::Table;
use comfy_table::presets::NOTHING;
use sayso_domain::{json, text};
use serde::Serialize;

const CELL_CHARS: usize = 100;

#[derive(clap::Args)]
pub struct Output {
    /// Print all of it, as JSON
    #[arg(long, global = true)]
    json: bool,
}

impl Output {
    pub fn print<T: Serialize>(
        &self,
        value: &T,
        in_words: impl FnOnce(&T) -> String,
    ) -> Result<()> {
        let shown = match self.json {
            true => json::visible(&serde_json::to_value(value)?),
            false => text::visible(&in_words(value)).into_owned(),
        };
        match writeln!(std::io::stdout(), "{shown}") {
            // `head` has seen enough.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        }
    }
}

/// One line a row, so that no text can pass for another row.
pub fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut table = Table::new();
    table.load_preset(NOTHING).set_header(header);
    table.add_rows(rows.map(|row| row.map(|cell| text::one_line(&cell, CELL_CHARS))));
    table.column_iter_mut().for_each(|column| {
        column.set_padding((0, 2));
    });
    table.trim_fmt()
}

pub fn commas(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// A line on standard error. It can quote agents and reviewers, who must not steer the terminal.
pub fn tell(message: impl std::fmt::Display) {
    let message = format!("{message:#}");
    let _ = writeln!(std::io::stderr(), "sayso: {}", text::visible(&message));
}
