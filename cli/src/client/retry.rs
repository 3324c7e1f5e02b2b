//! Repeating a request, unchanged, while Sayso is down or busy.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use reqwest::header::RETRY_AFTER;
use reqwest::{RequestBuilder, Response, StatusCode};
use sayso_domain::wire::Problem;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use crate::client;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// What the last try gets, beyond the patience, before a silent server is given up on.
const LAST_TRY: Duration = Duration::from_secs(10);

pub struct Reply<T> {
    pub body: T,
    pub retry_after: Option<Duration>,
}

/// `request` must be safe to repeat: a read, or one that carries a key or token.
pub async fn send<T: DeserializeOwned>(
    request: RequestBuilder,
    patience: Duration,
) -> Result<Reply<T>> {
    send_with(request, patience, client::read).await
}

/// The same for any kind of answer. One that breaks off while it is `read` is asked for again.
pub async fn send_with<T, F: Future<Output = Result<T>>>(
    request: RequestBuilder,
    patience: Duration,
    read: impl Fn(Response) -> F,
) -> Result<Reply<T>> {
    let give_up = Instant::now() + patience;
    let mut pause = FIRST_PAUSE;
    loop {
        let mut retry_after = None;
        let attempt = async {
            let request = request.try_clone().context("the key or the URL is malformed")?;
            let response = request.send().await.context("cannot reach Sayso")?;
            let seconds = response.headers().get(RETRY_AFTER);
            let seconds = seconds.and_then(|text| text.to_str().ok()?.parse::<u32>().ok());
            retry_after = seconds.map(|seconds| Duration::from_secs(seconds.into()));
            read(client::accept(response).await?).await
        };
        let error = match tokio::time::timeout_at(give_up + LAST_TRY, attempt).await {
            Ok(Ok(body)) => return Ok(Reply { body, retry_after }),
            Ok(Err(error)) => error,
            Err(_) => anyhow!("Sayso does not answer"),
        };
        let next = Instant::now() + retry_after.unwrap_or(pause).max(pause);
        if error.downcast_ref().is_some_and(is_final) || next > give_up {
            return Err(error);
        }
        tokio::time::sleep_until(next).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

fn is_final(problem: &Problem) -> bool {
    problem.status < 500 && problem.status != StatusCode::TOO_MANY_REQUESTS
}
