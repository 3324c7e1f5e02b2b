//! Seals, roll-ups and retention.

use futures_util::{StreamExt, stream};

use super::PROJECTS_AT_ONCE;
use crate::store::Stored;
use crate::store::records::people::Project;
use crate::usecases::trail::{Budget, erasure, retention, sealing};
use crate::{App, Result};

/// In one process the next pass starts up to a minute after this one ends, and must still be in time for
/// work just beyond [`crate::app::HORIZON_S`].
const LOCAL_BUDGET_S: u64 = 25;
const LAMBDA_BUDGET_S: u64 = 45;

/// Each project gets at least one step of each kind, however busy the others are.
pub async fn pass(app: &App, projects: &[Stored<Project>]) -> Result<()> {
    let budget =
        Budget::of_s(if app.settings.holds_waits { LOCAL_BUDGET_S } else { LAMBDA_BUDGET_S });
    let names: Vec<_> = projects.iter().map(|project| project.name.clone()).collect();
    let results =
        stream::iter(names).map(|name| sweep(app, name, budget)).buffer_unordered(PROJECTS_AT_ONCE);
    results.collect::<Vec<_>>().await.into_iter().collect()
}

async fn sweep(app: &App, project: String, budget: Budget) -> Result<()> {
    let sealed = sealing::sweep(app, &project, budget).await;
    let erased = erasure::sweep(app, &project).await;
    sealed.and(erased).and(retention::sweep(app, &project, budget).await)
}
