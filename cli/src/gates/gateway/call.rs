//! One `tools/call`: hold it, forward what was approved, report what came of it.

use std::time::Duration;

use anyhow::Context;
use sayso_domain::approval::{Feature, Kind, OutcomeStatus};
use sayso_domain::wire::{ApprovalView, CreateRequest};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::catalog::Tool;
use super::message;
use super::relay::Relay;
use crate::gates::gate::{Blocked, Permit};

/// Clients that restart their timeout at each notification then keep waiting.
const PROGRESS_EVERY: Duration = Duration::from_secs(5);
/// Progress must grow, and the server's own follows under the same token, so these stay near zero.
const PROGRESS_STEP: f64 = 1e-9;

impl Relay {
    pub async fn call(&self, request: Value, cancelled: CancellationToken) {
        let id = &request["id"];
        let resumed = self.unfinished.lock().remove(&round_key(&request, &request["params"]));
        let permit = match resumed {
            Some(permit) => permit.renew().await,
            None => self.hold(&request, &cancelled).await,
        };
        match permit {
            Err(blocked) => self.respond(message::tool_error(id, &blocked.message())),
            Ok(permit) if permit.approval().kind == Kind::Question => {
                let answer = permit.approval().response.as_deref().unwrap_or_default();
                self.respond(message::tool_text(id, answer));
                permit.report(OutcomeStatus::Succeeded, None).await;
            }
            Ok(permit) if cancelled.is_cancelled() => {
                let note = "The client cancelled the call before it ran.";
                self.respond(message::tool_error(id, note));
                permit.report(OutcomeStatus::Failed, Some(note.into())).await;
            }
            Ok(permit) => self.forward(&request, permit, cancelled).await,
        }
    }

    async fn hold(
        &self,
        request: &Value,
        cancelled: &CancellationToken,
    ) -> Result<Permit, Blocked> {
        let params = &request["params"];
        let name = params["name"].as_str().context("the call names no tool")?;
        let arguments = match &params["arguments"] {
            Value::Null => Default::default(),
            arguments => arguments.as_object().context("arguments must be an object")?.clone(),
        };
        let (tool_name, input_schema) = match self.tool(name, request).await? {
            Tool::Served { input_schema } => (self.options.server.qualify(name), input_schema),
            Tool::Input => (name.into(), None),
        };
        let call = CreateRequest {
            input_schema,
            run_id: Some(self.run_id.clone()),
            timeout: self.options.timeout,
            supports: Some(vec![Feature::Edit]),
            ..self.options.origin.request(tool_name, arguments, Value::Null)
        };
        let attempt = self.gate.ask(call).await?;
        let progress = self.show_progress(&params["_meta"]["progressToken"], &attempt.approval);
        let is_held = attempt.is_held();
        let stop = async {
            tokio::select! {
                () = cancelled.cancelled() => "the client cancelled the call",
                () = self.stopping.cancelled() => "the MCP session ended",
                never = progress, if is_held => never,
            }
        };
        attempt.permit(stop).await
    }

    /// Goes on for as long as it is awaited.
    fn show_progress<'a>(
        &'a self,
        token: &'a Value,
        approval: &ApprovalView,
    ) -> impl Future<Output = &'static str> + use<'a> {
        let text = format!("Waiting for {:?} approval: {}", approval.level, approval.url);
        async move {
            let mut progress = 0.0;
            loop {
                if !token.is_null() {
                    let params =
                        json!({"progressToken": token, "progress": progress, "message": text});
                    self.client.send(message::notification("notifications/progress", params));
                }
                progress += PROGRESS_STEP;
                tokio::time::sleep(PROGRESS_EVERY).await;
            }
        }
    }

    async fn forward(&self, request: &Value, permit: Permit, cancelled: CancellationToken) {
        let mut approved = request.clone();
        approved["params"]["arguments"] = permit.params.clone().into();
        let mut response = match self.upstream.request(approved, cancelled).await {
            Ok(response) => response,
            Err(error) => {
                let note = format!("The call was sent, and may have run: {error}.");
                self.respond(message::tool_error(&request["id"], &note));
                return permit.report(OutcomeStatus::Failed, Some(note)).await;
            }
        };
        let result = &response["result"];
        if result["resultType"] == "input_required" {
            let round = json!({"requestState": result["requestState"], "inputResponses": {}});
            self.unfinished.lock().insert(round_key(request, &round), permit);
            return self.respond(response);
        }
        let has_failed = result.is_null() || result["isError"] == true;
        let is_task = result["resultType"] == "task" || result.get("task").is_some();
        let content = response.pointer_mut("/result/content").and_then(Value::as_array_mut);
        if let Some((content, edits)) = content.zip(permit.edits()) {
            content.push(json!({"type": "text", "text": edits}));
        }
        // The client need not wait for the report.
        self.respond(response);
        let status = if has_failed { OutcomeStatus::Failed } else { OutcomeStatus::Succeeded };
        permit.report(status, is_task.then(|| "The server started it as a task.".into())).await;
    }
}

/// Tells the client's next round of one call, which answers the server's questions, from a new call.
fn round_key(call: &Value, round: &Value) -> String {
    let (call, state) = (&call["params"], &round["requestState"]);
    let is_continued = !state.is_null() || round.get("inputResponses").is_some();
    json!([call["name"], call["arguments"], state, is_continued]).to_string()
}
