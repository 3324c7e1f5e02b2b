//! What the tools do: the dashboard's use cases, less what a model must not do unasked.

use sayso_domain::Refusal;
use sayso_domain::actor::Permission;
use sayso_domain::approval::{Approval, Case, Command, Status};
use sayso_domain::audit::{Event, action};
use sayso_domain::limits::{PAGE_DEFAULT_ITEMS, PAGE_MAX_ITEMS};
use sayso_domain::policy::Level;
use sayso_domain::wire::{DecideRequest, Decision};
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::decision::approvals::view;
use crate::store::Batch;
use crate::usecases::credentials::MemberAccess;
use crate::usecases::inbox::{self, Filter};
use crate::usecases::{approvals, audit};
use crate::{App, Error, Result};

#[derive(Clone)]
pub struct Reviewer {
    pub app: App,
    pub access: MemberAccess,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct List {
    status: Option<Status>,
    environment: Option<String>,
    agent: Option<String>,
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Get {
    approval_id: Uuid,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decide {
    approval_id: Uuid,
    reason: Option<String>,
    evidence: Option<String>,
    response: Option<String>,
    revision: Option<u32>,
}

impl Reviewer {
    pub async fn list(
        &self,
        List { status, environment, agent, limit, cursor }: List,
    ) -> Result<Value> {
        let project = &self.access.require(Permission::View)?.project;
        let status = status.or(Some(Status::Pending));
        let filter = Filter { status, environment, agent, ..Filter::default() };
        let limit = limit.unwrap_or(PAGE_DEFAULT_ITEMS).clamp(1, PAGE_MAX_ITEMS);
        let cursor = cursor.as_deref().filter(|cursor| !cursor.is_empty());
        Ok(json!(inbox::list(&self.app, project, &filter, cursor, limit).await?))
    }

    pub async fn get(&self, Get { approval_id }: Get) -> Result<Value> {
        let caller = self.access.require(Permission::View)?;
        self.show(&approvals::get(&self.app, caller, approval_id).await?).await
    }

    pub async fn approve(&self, vote: Decide) -> Result<Value> {
        let seen = approvals::get(&self.app, &self.access.caller, vote.approval_id).await?.approval;
        if !self.access.holder.mcp_approve {
            let detail = "this key cannot approve through MCP; make one with mcp_approve";
            return self.refuse(&seen, "mcp_approve_off", detail).await;
        }
        if seen.terms.level == Level::L3 {
            let detail = "L3 calls cannot be approved through MCP; use the dashboard";
            return self.refuse(&seen, "mcp_level_too_high", detail).await;
        }
        if seen.needs_reveal {
            let detail =
                "a masked part could be a command, so a person must reveal and approve this";
            return self.refuse(&seen, "reveal_required", detail).await;
        }
        // An edit can raise the level, so the vote must not be for one that is yet to come.
        if vote.revision > Some(seen.revision) {
            return Err(Refusal::StaleRevision(seen.revision).into());
        }
        self.decide(Decision::Approved, vote).await
    }

    pub async fn reject(&self, vote: Decide) -> Result<Value> {
        self.decide(Decision::Rejected, vote).await
    }

    async fn decide(&self, status: Decision, vote: Decide) -> Result<Value> {
        let Decide { approval_id, reason, evidence, response, revision } = vote;
        let request =
            DecideRequest { reason, evidence, response, revision, ..DecideRequest::new(status) };
        let command = Command::Decide(request);
        self.show(&approvals::act(&self.app, &self.access.caller, approval_id, &command).await?)
            .await
    }

    async fn show(&self, case: &Case) -> Result<Value> {
        Ok(json!(view(&self.app, &self.access, case).await?.0))
    }

    async fn refuse(&self, approval: &Approval, code: &str, detail: &str) -> Result<Value> {
        let caller = &self.access.caller;
        let event =
            Event::new(action::REFUSED, &caller.actor).with("command", "decide").with("code", code);
        let entry = audit::entry(&self.app, caller, event).about_approval(approval);
        audit::commit(&self.app, Batch::new(), entry).await?;
        Err(Error::refused(403, code, detail))
    }
}
