//! The ways in which the rules say no.

use crate::actor::Permission;
use crate::approval::Status;
use crate::run::RunStatus;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),

    #[error("this needs the permission {0}")]
    MissingPermission(Permission),
    #[error("this is not for this kind of caller")]
    WrongActor,
    #[error("the person on whose behalf the agent acts cannot approve the call")]
    SelfApproval,
    #[error("only these may decide: {0}")]
    NotAnApprover(String),
    #[error("two-person review needs a sign-in through the identity provider or an emailed link")]
    Unverified,

    #[error("the call is already {status}, by {by}")]
    AlreadyDecided { status: Status, by: String },
    #[error("you have already approved this call; it needs someone else")]
    AlreadyVoted,
    #[error("the arguments are at revision {0}; review that revision and name it")]
    StaleRevision(u32),
    #[error("a masked part of the arguments could be a command; reveal them, then approve")]
    RevealRequired,
    #[error("a reason is required")]
    ReasonRequired,
    #[error("the policy requires evidence")]
    EvidenceRequired,
    #[error("this is a question: send a response that is not blank")]
    ResponseRequired,
    #[error("a response goes only with approving a question")]
    ResponseNotAllowed,
    #[error("this call cannot be edited: it is a question or a task, or its agent takes no edits")]
    EditNotSupported,
    #[error("the edit is refused: {0}")]
    EditDenied(String),
    #[error("this call cannot be allowed again: {0}")]
    GrantNotAllowed(&'static str),
    #[error("the policy names no further backup approvers")]
    NoEscalation,
    #[error("the agent waits no longer than the timeout that it gave")]
    DeadlineFixed,
    #[error("the call is still open; it must be settled first")]
    StillOpen,

    #[error("the call is {0}, so it must not run")]
    NotApproved(Status),
    #[error("the approval has already been claimed")]
    AlreadyClaimed,
    #[error("these are not the arguments that were approved")]
    ParamsMismatch,
    #[error("the approval was not claimed in time")]
    Expired,
    #[error("the approval is revoked: {0}")]
    Revoked(String),
    #[error("this token has not claimed the approval")]
    NotClaimed,
    #[error("an outcome has already been reported")]
    AlreadyReported,
    #[error("this Idempotency-Key was used for a different call")]
    IdempotencyConflict,

    #[error("the run is {0}")]
    RunEnded(RunStatus),
    #[error("the run is {0}, not resumable")]
    NotResumable(RunStatus),
    #[error("another worker holds the run's lease")]
    AlreadyLeased,
    #[error("the lease has passed to another worker")]
    LeaseLost,
}

impl Refusal {
    /// The HTTP status, and the stable code that programs match on.
    pub fn status_and_code(&self) -> (u16, &'static str) {
        match self {
            Self::Invalid(_) => (422, "invalid_request"),
            Self::TooLarge(_) => (413, "too_large"),
            Self::MissingPermission(_) | Self::WrongActor => (403, "forbidden"),
            Self::SelfApproval => (403, "self_approval"),
            Self::NotAnApprover(_) => (403, "not_an_approver"),
            Self::Unverified => (403, "identity_not_verified"),
            Self::AlreadyDecided { .. } => (409, "already_decided"),
            Self::AlreadyVoted => (409, "already_voted"),
            Self::StaleRevision(_) => (409, "stale_revision"),
            Self::RevealRequired => (409, "reveal_required"),
            Self::ReasonRequired => (422, "reason_required"),
            Self::EvidenceRequired => (422, "evidence_required"),
            Self::ResponseRequired => (422, "response_required"),
            Self::ResponseNotAllowed => (422, "response_not_allowed"),
            Self::EditNotSupported => (409, "edit_not_supported"),
            Self::EditDenied(_) => (422, "edit_denied"),
            Self::GrantNotAllowed(_) => (422, "grant_not_allowed"),
            Self::NoEscalation => (409, "no_escalation"),
            Self::DeadlineFixed => (409, "deadline_fixed"),
            Self::StillOpen => (409, "still_open"),
            Self::NotApproved(_) => (409, "not_approved"),
            Self::AlreadyClaimed => (409, "already_claimed"),
            Self::ParamsMismatch => (409, "params_mismatch"),
            Self::Expired => (409, "approval_expired"),
            Self::Revoked(_) => (409, "revoked"),
            Self::NotClaimed => (409, "not_claimed"),
            Self::AlreadyReported => (409, "already_reported"),
            Self::IdempotencyConflict => (409, "idempotency_conflict"),
            Self::RunEnded(_) => (409, "run_ended"),
            Self::NotResumable(_) => (409, "not_resumable"),
            Self::AlreadyLeased => (409, "already_leased"),
            Self::LeaseLost => (409, "lease_lost"),
        }
    }
}
