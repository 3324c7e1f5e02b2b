//! What the policy in the editor would say about a call. Only the server can check schemas and
//! shell commands, so it judges.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use sayso_domain::policy::Verdict;
use sayso_domain::wire::{Trial, TrialRequest};

use crate::api::{Answer, Request};
use crate::clock;
use crate::components::*;
use crate::i18n::explain;
use crate::session::Session;

/// How long typing must pause before the server is asked.
const PAUSE: Duration = Duration::from_millis(200);

pub fn trial(session: Session, yaml: Memo<String>) -> AnyView {
    let tool = RwSignal::default();
    let [params, context] = [(); 2].map(|()| RwSignal::new("{}".to_owned()));
    let wanted = Memo::new(move |_| -> Result<_, String> {
        let Some(tool_name) = filled(tool) else { return Ok(None) };
        let (tool_params, context) = (read_object(&params.get())?, read_object(&context.get())?);
        Ok(Some(TrialRequest { yaml: yaml.get(), tool_name, tool_params, context }))
    });
    let answer = RwSignal::new(None::<Answer<Trial>>);
    Effect::new(move || {
        answer.set(None);
        let Ok(Some(trial)) = wanted.get() else { return };
        let request = Request::post(session.api("policy/trial")).json(&trial);
        let ask = async move {
            let answered = request.answer().await;
            // A verdict must not outlive a change to what it is about.
            if wanted.try_get_untracked() == Some(Ok(Some(trial))) {
                answer.set(Some(answered));
            }
        };
        if let Ok(timer) = set_timeout_with_handle(move || spawn_local(ask), PAUSE) {
            on_cleanup(move || timer.clear());
        }
    });
    let result = move || match (wanted.get(), answer.get()) {
        (Err(cause), _) => notice("warning", cause),
        (Ok(None), _) => hint(t!("trial-hint")),
        (_, None) => loading(),
        (_, Some(Ok(trial))) => ruling(trial),
        (_, Some(Err(problem))) => notice("warning", explain(&problem)),
    };
    view! {
        <div class="form trial">
            <Field label="tool" value=tool example="shop.refund" />
            {group("pair", (code_field("arguments-json", params), code_field("context-json", context)))}
            {announced(live(result))}
        </div>
    }
    .drawn()
}

pub fn verdict_tag(verdict: Verdict) -> AnyView {
    match verdict {
        Verdict::Allow => tag("good", t!("ruling-allow")),
        Verdict::Review => tag("warning", t!("ruling-review")),
        Verdict::Deny => tag("danger", t!("ruling-deny")),
    }
}

fn ruling(trial: Trial) -> AnyView {
    let Trial { verdict, level, rule, effect, denial, approvers, timeout } = trial;
    let held = verdict == Verdict::Review;
    let facts = facts(vec![
        ("ruling", Some(group("tags", (verdict_tag(verdict), held.then(|| level_tag(level)))))),
        ("rule", Some(mono(&rule))),
        ("effect", effect.as_deref().map(exposed)),
        ("who-decides", held.then(|| deciders(&approvers).drawn())),
        ("timeout", held.then(|| clock::seconds(timeout).drawn())),
        ("agent-told", denial.as_deref().map(exposed)),
    ]);
    group("panel padded", facts)
}
