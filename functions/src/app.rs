//! What every function works with.

use std::ops::Deref;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use sayso_domain::limits::PENDING_PER_AGENT;
use tokio_util::sync::CancellationToken;

use crate::bus::Bus;
use crate::clock::Clock;
use crate::identity::Provider;
use crate::notify::Notifier;
use crate::queue::Queue;
use crate::store::{Batch, Hint, Key, Store};
use crate::usecases::policies::PolicyCache;
use crate::usecases::waiting::Waiters;
use crate::{Error, Result};

/// Work due within this time is queued now. Later work is left to a later sweep, one a minute.
pub const HORIZON_S: u32 = 90;

const WRITES_AT_ONCE: usize = 50;

#[derive(Clone, Debug)]
pub struct Settings {
    /// The origin that people open, without a trailing slash.
    pub public_url: String,
    pub allow_private_webhooks: bool,
    /// Off on Lambda, where a held request occupies a whole instance.
    pub holds_waits: bool,
}

#[derive(Clone)]
pub struct App(Arc<Parts>);

pub struct Parts {
    pub settings: Settings,
    pub store: Store,
    pub queue: Queue,
    pub bus: Option<Bus>,
    pub identity: Option<Provider>,
    pub notifier: Notifier,
    /// How many calls one agent may have pending.
    pub max_pending: u32,
    pub clock: Clock,
    pub policies: PolicyCache,
    pub waiters: Waiters,
    /// Cancelled when the process is asked to stop.
    pub stopping: CancellationToken,
}

impl Parts {
    /// Sign-in, notification and limit settings come from the environment. There is no bus until one is set.
    pub fn new(settings: Settings, store: Store, queue: Queue) -> Result<Self> {
        Ok(Self {
            identity: Provider::from_env()?,
            notifier: Notifier::from_env(&settings)?,
            max_pending: max_pending()?,
            settings,
            store,
            queue,
            bus: None,
            clock: Clock::System,
            policies: PolicyCache::default(),
            waiters: Waiters::default(),
            stopping: CancellationToken::new(),
        })
    }
}

fn max_pending() -> Result<u32> {
    const NAME: &str = "SAYSO_MAX_PENDING";
    let Ok(text) = std::env::var(NAME) else { return Ok(PENDING_PER_AGENT) };
    let limit = text.parse().ok().filter(|&limit| limit > 0);
    limit.ok_or_else(|| Error::internal(format!("{NAME} must be a whole number above 0")))
}

impl From<Parts> for App {
    fn from(parts: Parts) -> Self {
        Self(Arc::new(parts))
    }
}

impl Deref for App {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl App {
    /// Writes all of `batch` or none of it, then tells the queues of work that is due soon.
    pub async fn commit(&self, batch: Batch) -> Result<()> {
        self.hint(self.store.write(batch).await?).await;
        Ok(())
    }

    /// Commits any number of writes that need not happen together. After an error, some have.
    pub async fn commit_each(&self, batch: Batch) -> Result<()> {
        let writes = stream::iter(self.store.pieces(batch)).map(|piece| self.store.write(piece));
        let (mut writes, mut hints) = (writes.buffer_unordered(WRITES_AT_ONCE), Vec::new());
        let mut outcome = Ok(());
        while let Some(written) = writes.next().await {
            outcome = outcome.and(written.map(|more| hints.extend(more)));
        }
        self.hint(hints).await;
        outcome
    }

    pub async fn delete<T>(&self, key: Key<T>) -> Result<()> {
        let mut batch = Batch::new();
        batch.delete(key);
        self.commit(batch).await
    }

    async fn hint(&self, mut hints: Vec<Hint>) {
        let now = self.clock.now();
        hints.retain(|hint| hint.at <= now.plus_s(HORIZON_S));
        // The table is the truth, and the sweeper finds what a lost hint leaves undone.
        if let Err(error) = self.queue.send(hints, now).await {
            tracing::warn!(%error, "could not queue work; it is left to the sweeper");
        }
    }

    /// Whether a person can prove who they are to someone other than an admin.
    pub fn verifies_identities(&self) -> bool {
        self.identity.is_some() || self.notifier.has_email()
    }
}
