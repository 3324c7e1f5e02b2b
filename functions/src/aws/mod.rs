//! The functions on AWS Lambda, set up from the environment that `infra/template.yaml` gives them.
//!
//! Lambda freezes a process as soon as it has answered, so nothing here runs in the background.

pub mod api;
pub mod sqs;
pub mod telemetry;

use std::env;
use std::sync::Arc;
use std::time::Duration;

use aws_config::SdkConfig;
use aws_config::timeout::TimeoutConfig;

use crate::app::Parts;
use crate::bus::Bus;
use crate::queue::{Queue, Sqs};
use crate::secrets::Keyring;
use crate::store::Store;
use crate::store::records::people::Project;
use crate::usecases::projects::DEFAULT;
use crate::usecases::{Caller, projects};
use crate::{App, Error, Result, Settings};

/// A connection can die while the process is frozen. Three attempts fit in the API's 30 seconds.
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(6);

pub async fn start() -> Result<App> {
    telemetry::log_as_json();
    let timeouts = TimeoutConfig::builder().operation_attempt_timeout(ATTEMPT_TIMEOUT).build();
    let config = aws_config::from_env().timeout_config(timeouts).load().await;
    let settings = Settings {
        public_url: setting("SAYSO_PUBLIC_URL")?,
        allow_private_webhooks: setting("SAYSO_ALLOW_PRIVATE_WEBHOOKS")? == "true",
        holds_waits: false,
    };
    let store = Store::shared(
        aws_sdk_dynamodb::Client::new(&config),
        &setting("SAYSO_TABLE")?,
        Arc::new(keyring(&config).await?),
    );
    let queue = Queue::Sqs(Sqs {
        client: aws_sdk_sqs::Client::new(&config),
        timers_url: setting("SAYSO_TIMERS_URL")?,
        deliveries_url: setting("SAYSO_DELIVERIES_URL")?,
    });
    let bus =
        Bus { client: aws_sdk_eventbridge::Client::new(&config), name: setting("SAYSO_BUS")? };
    // Connects now, while Lambda lends a whole core, and finds a wrong root secret at once.
    store.get(&Project::at(DEFAULT)).await?;
    Ok(Parts { bus: Some(bus), ..Parts::new(settings, store, queue)? }.into())
}

pub fn setting(name: &str) -> Result<String> {
    env::var(name).map_err(|error| Error::internal(format!("{name}: {error}")))
}

async fn keyring(config: &SdkConfig) -> Result<Keyring> {
    let secrets = aws_sdk_secretsmanager::Client::new(config);
    let request = secrets.get_secret_value().secret_id(setting("SAYSO_ROOT_SECRET_ID")?);
    let secret = request.send().await.map_err(Error::unavailable)?;
    Keyring::parse(secret.secret_string().unwrap_or_default())
}

/// Does for a fresh stack what `sayso init` does for a directory.
pub async fn found_first_project(app: &App, owner: &str) -> Result<()> {
    let exists = async || app.store.get(&Project::at(DEFAULT)).await.map(|found| found.is_some());
    if exists().await? {
        return Ok(());
    }
    match projects::create(app, &Caller::system(DEFAULT), owner).await {
        // Another instance may have started at the same moment.
        Err(error) if !exists().await? => Err(error),
        _ => Ok(()),
    }
}
