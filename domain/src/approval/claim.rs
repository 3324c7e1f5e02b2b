//! The agent takes its one chance to run the tool, and reports what came of it.

use super::{Case, Claim, DecidedBy, Kind, Outcome, Rules, Status, Transition};
use crate::actor::Actor;
use crate::audit::{Event, action};
use crate::policy::Verdict;
use crate::wire::{ClaimRequest, OutcomeRequest};
use crate::{Digest, Refusal, Time, check, json};

impl Case {
    /// When an approval stops being claimable. Never, while its parked run waits for other calls.
    pub fn expires_at(&self) -> Option<Time> {
        let settled_at = self.approval.settlement.as_ref()?.at;
        let from = match &self.run {
            // An undo becomes a task at a fixed time, and must not run once people have that.
            Some(run) if self.approval.undoes.is_none() => {
                run.validity_starts(self.approval.id, settled_at)?
            }
            _ => settled_at,
        };
        Some(from.plus_s(self.approval.terms.valid_for))
    }

    pub fn has_expired(&self, now: Time) -> bool {
        self.expires_at().is_some_and(|at| at <= now)
    }

    fn require_unrevoked(&self, rules: &Rules) -> Result<(), Refusal> {
        let revoked = |cause: &str| Err(Refusal::Revoked(cause.into()));
        let Self { approval, payload, .. } = self;
        if approval.revoked_at.is_some() || approval.erased_at.is_some() {
            return revoked("it was withdrawn");
        }
        if rules.frozen {
            return revoked("the agent is frozen");
        }
        if rules.version == approval.policy_version {
            return Ok(());
        }
        let by_people = approval.settlement.as_ref().is_some_and(|s| s.by == DecidedBy::Person);
        let ruling = rules.policy.rule_on(&payload.as_call(&approval.tool_name));
        match ruling.verdict {
            Verdict::Deny => revoked("the policy now denies this call"),
            Verdict::Review if !by_people => revoked("the policy now holds this call for review"),
            Verdict::Review if !approval.meets(&ruling.terms) => {
                revoked("the policy now demands more of this call's review")
            }
            _ => Ok(()),
        }
    }
}

impl Transition {
    pub(super) fn claim(
        &mut self,
        agent: &Actor,
        request: &ClaimRequest,
        rules: &Rules,
    ) -> Result<(), Refusal> {
        check::label("claim_token", &request.claim_token)?;
        let Case { approval, payload, .. } = &self.case;
        let (asked, approved) = (&request.tool_params, &payload.params);
        let same_params = asked == approved || json::canonical(asked) == json::canonical(approved);
        let require_same_params = || same_params.then_some(()).ok_or(Refusal::ParamsMismatch);
        if approval.is_claimed_by(&request.claim_token) {
            return require_same_params();
        }
        if approval.claim.is_some() {
            return Err(Refusal::AlreadyClaimed);
        }
        if approval.kind == Kind::Task {
            return Err(Refusal::WrongActor);
        }
        if approval.status != Status::Approved {
            return Err(Refusal::NotApproved(approval.status));
        }
        self.case.require_unrevoked(rules)?;
        self.case.require_live_run()?;
        if self.case.has_expired(self.now) {
            return Err(Refusal::Expired);
        }
        require_same_params()?;
        self.take_claim(agent, &request.claim_token);
        Ok(())
    }

    /// A claim answers its own token the same way for ever, so it cannot say whether to go on.
    pub(super) fn require_continuable(&self, token: &str, rules: &Rules) -> Result<(), Refusal> {
        if !self.case.approval.is_claimed_by(token) {
            return Err(Refusal::NotClaimed);
        }
        if self.case.approval.outcome.is_some() {
            return Err(Refusal::AlreadyReported);
        }
        self.case.require_unrevoked(rules)?;
        self.case.require_live_run()
    }

    pub(super) fn take_claim(&mut self, agent: &Actor, token: &str) {
        self.case.approval.claim = Some(Claim { token: Digest::of([token]), at: self.now });
        self.events.push(Event::new(action::CLAIMED, agent));
    }

    pub(super) fn report(
        &mut self,
        agent: &Actor,
        request: &OutcomeRequest,
    ) -> Result<(), Refusal> {
        if !self.case.approval.is_claimed_by(&request.claim_token) {
            return Err(Refusal::NotClaimed);
        }
        let is_kept = self.case.approval.erased_at.is_none();
        let note = self.clean("note", request.note.as_deref())?.filter(|_| is_kept);
        match &self.case.approval.outcome {
            Some(outcome) if outcome.status == request.status => return Ok(()),
            Some(_) => return Err(Refusal::AlreadyReported),
            None => {}
        }
        let mut event = Event::new(action::REPORTED, agent).with("outcome", request.status);
        event.note = note.clone();
        self.events.push(event);
        self.case.approval.outcome = Some(Outcome { status: request.status, at: self.now, note });
        Ok(())
    }
}
