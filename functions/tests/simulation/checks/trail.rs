//! State and audit trail agree, and each entry was sealed and announced.

use sayso_domain::approval::Approval;
use sayso_domain::audit::{Chain, Entry};
use sayso_domain::wire::channels::DeliveryStatus;
use sayso_functions::store::records::agents::Agent;
use sayso_functions::store::records::channels::Delivery;
use sayso_functions::store::records::entries::{Announcement, Logged};
use serde_json::{Value, json};

use super::{Table, records};
use crate::clients::Request;
use crate::tenant::{OWNER, PROJECTS};
use crate::world::World;

pub(super) fn check_stored(world: &World, table: &Table) {
    let entries = || table.entries.iter().map(|logged| &logged.entry);
    for approval in &table.approvals {
        agrees_with_its_chain(approval, entries().filter(|it| it.chain == approval.id).collect());
    }
    for logged in &table.entries {
        let Entry { action, chain, approval_id, .. } = &logged.entry;
        assert!(logged.sealed, "{action} of {chain} is not sealed");
        assert!(logged.announcement != Announcement::Due, "{action} of {chain} is not announced");
        let is_stored = |id| table.approvals.iter().any(|approval| approval.id == id);
        assert!(approval_id.is_none_or(is_stored), "{action} of {chain} is about nothing");
    }
    for Agent { scope, pending, .. } in records(world, &table.items) {
        let held = table.approvals.iter().filter(|it| it.scope == scope && it.is_pending());
        assert_eq!(pending as usize, held.count(), "sealing miscounted in {}", scope.project);
    }
    notifications_arrived(world, table);
}

fn agrees_with_its_chain(approval: &Approval, entries: Vec<&Entry>) {
    let (id, mut chain) = (approval.id, Chain::default());
    for entry in &entries {
        chain.follow(entry).unwrap_or_else(|cause| panic!("an entry of {id} is broken: {cause}"));
    }
    assert_eq!(chain, approval.chain, "{id} names another end of its chain");
    for (action, times) in [
        ("decided", usize::from(approval.settlement.is_some())),
        ("claimed", approval.claim.is_some().into()),
        ("reported", approval.outcome.is_some().into()),
        ("revoked", approval.revoked_at.is_some().into()),
        ("edited", approval.revision as usize - 1),
        ("escalated", approval.escalations),
    ] {
        let logged = entries.iter().filter(|entry| entry.action == action).count();
        assert_eq!(logged, times, "how often {id} was {action}, by its trail and by its state");
    }
    if let Some(last) = entries.iter().find(|entry| entry.action == "decided") {
        let decision =
            last.decision.unwrap().to_string().replace("timeout_auto_reject", "timed_out");
        assert_eq!(decision, approval.status.to_string(), "the trail of {id} has another outcome");
    }
}

/// Each event has one delivery, which either reached the receiver or is logged as failed.
fn notifications_arrived(world: &World, table: &Table) {
    let deliveries = records::<Delivery>(world, &table.items);
    let mailbox = world.receiver.mailbox.lock();
    for entry in table.entries.iter().map(|logged| &logged.entry) {
        let event = match entry.action.as_str() {
            "requested" | "escalated" | "edited" => format!("approval_{}", entry.action),
            "decided" if entry.seq > 1 => "approval_decided".into(),
            "run_resumable" => entry.action.clone(),
            _ => continue,
        };
        let place = Logged::at(&entry.project_id, entry.approval_id, entry.chain, entry.seq);
        let is_for_it = |it: &&Delivery| {
            it.news.is_some_and(|news| news.entry(&it.project).place == place.place)
        };
        let [delivery] = deliveries.iter().filter(is_for_it).collect::<Vec<_>>()[..] else {
            panic!("{event} of {} has not exactly one delivery", entry.chain);
        };
        let Some((project, body)) = mailbox.received.get(&delivery.id.to_string()) else {
            let has_failed = delivery.status == DeliveryStatus::Failed;
            assert!(
                has_failed && mailbox.refuses == Some(&event),
                "{event} of {} was lost",
                entry.chain
            );
            continue;
        };
        assert_eq!((project, &body["type"]), (&entry.project_id, &json!(event)));
        assert_eq!(body["approval_id"], json!(entry.approval_id));
        if event == "approval_decided" {
            let approval = table.approvals.iter().find(|approval| approval.id == entry.chain);
            assert_eq!(body["status"], json!(approval.unwrap().status), "a webhook's outcome");
        }
    }
    let is_logged = |id: &String| deliveries.iter().any(|delivery| delivery.id.to_string() == *id);
    assert!(mailbox.received.keys().all(is_logged), "a webhook is not in the delivery log");
}

pub(super) fn verify(world: &mut World, table: &Table) {
    for project in PROJECTS {
        let mut path = "audit/verify".to_string();
        let last = loop {
            let page = world.ask(Request::by(OWNER, project, "GET", &path, json!({})));
            assert_eq!(page["fault"], Value::Null, "the trail of {project} does not verify");
            let Some(cursor) = page["next_cursor"].as_str() else { break page };
            path = format!("audit/verify?cursor={cursor}");
        };
        let entries = table.entries.iter().filter(|logged| logged.entry.project_id == project);
        assert_eq!(last["entries"], entries.count(), "seals must cover each entry once");
    }
}
