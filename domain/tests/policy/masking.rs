use sayso_domain::mask::{MASKED, Mask};
use serde_json::{Value, json};

fn masked(mask: Mask, params: Value) -> Value {
    mask.object(params.as_object().unwrap()).into()
}

#[test]
fn secret_looking_keys_are_masked_at_any_depth() {
    #[rustfmt::skip]
    let keys = [
        "api_key", "apiKey", "X-API-Key", "APIKEY", "password", "PGPASSWORD", "new_password2",
        "password_confirmation", "client_secret", "AWS_SECRET_ACCESS_KEY", "token", "githubToken",
        "Authorization", "auth", "Set-Cookie", "private_key_pem", "credentials", "api_keys", "pin",
        "otp", "card_cvv", "db_pass",
    ];
    for key in keys {
        let shown = masked(Mask::default(), json!({"a": [{key: "x"}], key: {"n": 1}}));
        assert_eq!(shown, json!({"a": [{key: MASKED}], key: MASKED}), "{key}");
    }
}

#[test]
fn a_value_is_masked_if_its_neighbour_names_a_secret() {
    let params = |secret| {
        json!({
            "fields": [{"name": "password", "value": secret}, {"name": "city", "value": "Bonn"}],
            "argv": ["login", "--api-key", secret, "--user", "a"],
        })
    };
    assert_eq!(masked(Mask::default(), params("x")), params(MASKED));
    assert_eq!(Mask::default().flags(params("x").as_object().unwrap()).len(), 2);
}

#[test]
fn ordinary_keys_are_left_alone() {
    #[rustfmt::skip]
    let keys = [
        "max_tokens", "tokens", "token_count", "next_page_token", "author", "authority", "key",
        "primary_key", "public_key", "secretary", "secret_name", "password_length", "bypass",
        "spin", "shipping", "value", "", "größe",
    ];
    for key in keys {
        assert_eq!(masked(Mask::default(), json!({key: "x"})), json!({key: "x"}), "{key}");
    }
    let flags = json!({"show_password": true, "token": null});
    assert_eq!(masked(Mask::default(), flags.clone()), flags);
}

#[test]
fn credentials_are_masked_inside_text() {
    let random = "A1b2C3d4E5f6G7h8I9j0";
    for (before, secret, after) in [
        ("use ", format!("sk-proj-{random}"), "."),
        ("", format!("ghp_{random}"), " now"),
        ("line\\n", format!("xoxb-12-{random}"), ""),
        ("see file.", format!("sk_live_{random}"), ""),
        ("/#", format!("sayso_link_{}", "aB-_3".repeat(8)), ""),
        ("id ", format!("AKIA{}", "ABCD2345".repeat(2)), ""),
        ("", format!("whsec_ab+{random}/x=="), ""),
        ("", format!("eyJhbGciOiJIUzI1NiJ9.e30.{random}"), ""),
        ("curl -H 'Authorization: Bearer ", random.into(), "' x"),
        ("authorization: bearer ", "abcdefghijklmnopqrst".into(), ""),
        ("authorization: bearer ", "abcd-efgh-ijkl-mn".into(), ""),
        ("BEARER ", "abcdefghijklmnop".into(), ""),
        ("Authorization: Basic ", "dXNlcjpwYXNz".into(), ""),
        ("Authorization: token ", random.into(), ""),
        ("postgres://app:", "p@ss!".into(), "@db.example.com/x"),
        ("https://example.com/?a=1&access_token=", "abc".into(), "&b=2"),
        ("DB_PASSWORD=", "hunter2".into(), " ./run"),
        ("mysql --password ", "hunter2".into(), " db"),
        ("{\"api_key\": \"", "a b".into(), "\"}"),
        ("{\\\"api_key\\\": \\\"", "abc".into(), "\\\"}"),
        ("password: ", "hunter2".into(), "\nuser: a"),
        (
            "-----BEGIN RSA PRIVATE KEY-----",
            "\nMII+/\nab==\n".into(),
            "-----END RSA PRIVATE KEY-----",
        ),
    ] {
        let shown = Mask::default().text(&format!("{before}{secret}{after}"));
        assert_eq!(shown, format!("{before}{MASKED}{after}"));
    }
}

#[test]
fn ordinary_text_and_commands_stay_readable() {
    for text in [
        "Reset your password: click here.",
        "Basic information for the bearer of this letter",
        "A Basic JavaScript course on bearer responsibilities",
        "def f(password: Optional[str]): token = self.get_token()",
        "pip install sk-learn-tutorial-2024 in ASIA",
        "https://example.com:8080/a@b max_tokens=100",
        "TOKEN=$(rm -rf x) ls",
        "TOKEN=\"$(rm -rf x)\" ls",
        "TOKEN= rm x",
        "echo \"token=\"; rm x; echo \"done\"",
        "echo \"token=\" hi >file \"\"",
        "echo \"token=\";{touch,file};\"\"",
        "echo -----BEGIN PRIVATE KEY-----\ntouch file\necho -----END PRIVATE KEY-----",
        "if token == other",
        "3f2a9c1e-7b4d-4e8a-9c1e-7b4d4e8a9c1e da39a3ee5e6b4b0d3255bfef95601890afd80709",
    ] {
        assert_eq!(Mask::default().text(text), text);
    }
    assert_eq!(Mask::default().text("TOKEN=a;rm x"), "TOKEN=[masked];rm x");
}

#[test]
fn policy_paths_are_masked() {
    let params = json!({"people": [{"ssn": 1, "name": "a"}, {"SSN": null}], "a.b": true});
    for path in
        ["people.ssn", "people.*.ssn", "people[*].ssn", "param.people[].ssn", "/people/*/ssn"]
    {
        assert_eq!(
            masked(Mask { paths: &[path.into(), "a.b".into()], secrets: &[] }, params.clone()),
            json!({"people": [{"ssn": MASKED, "name": "a"}, {"SSN": MASKED}], "a.b": MASKED}),
            "{path}"
        );
    }
    let shown = masked(Mask { paths: &["people[1]".into()], secrets: &[] }, params);
    assert_eq!(shown["people"], json!([{"ssn": 1, "name": "a"}, MASKED]));
}

#[test]
fn a_sensitive_answer_is_masked_wherever_it_turns_up() {
    let mask = Mask { paths: &[], secrets: &[" 007310 ".into(), "310-x".into(), " ".into()] };
    let params = json!({
        "exact": " 007310 ", "inside": "code=007310-x!", "number": [7310, 7310.0, 731],
        "a 007310": 1, "a 7310": 2,
    });
    assert_eq!(
        masked(mask, params),
        json!({
            "exact": " [masked] ", "inside": "code=[masked]!", "number": [MASKED, MASKED, 731],
            "a [masked]": 1, "a [masked] 5": 2,
        })
    );
}

#[test]
fn revealing_shows_everything_but_sensitive_answers() {
    let mask = Mask { paths: &["dob".into()], secrets: &["007310".into()] };
    let params = json!({"dob": "x", "cmd": "TOKEN=t", "password": ["p", "007310"], "otp": 7310});
    assert_eq!(
        Value::from(mask.only_answers(params.as_object().unwrap())),
        json!({"dob": "x", "cmd": "TOKEN=t", "password": ["p", MASKED], "otp": MASKED})
    );
}

#[test]
fn credentials_and_personal_data_are_flagged() {
    let params = json!({
        "a/b": {"token": "x"}, "dob": "x", "cmd": "PASSWORD=x", "code": "is 007310",
        "list": ["to a@example.com.", "+49 30 1234567", "4111 1111 1111 1111", "078-05-1120"],
        "payee": "DE89 3704 0044 0532 0130 00 EUR", "card": 4111111111111111u64,
        "plain": ["4111111111111112", "2026-01-02T10:00:00+01:00", "pkg@1.2.3", "DE00370400440532013000"],
    });
    let mask = Mask { paths: &["dob".into()], secrets: &["007310".into()] };
    let flags = mask.flags(params.as_object().unwrap());
    let found: Vec<_> = flags.iter().map(|flag| json!([flag.path, flag.kind])).collect();
    assert_eq!(
        json!(found),
        json!([
            ["/a~1b/token", "credential"],
            ["/dob", "policy"],
            ["/cmd", "credential"],
            ["/code", "sensitive_answer"],
            ["/list/0", "email"],
            ["/list/1", "phone"],
            ["/list/2", "card_number"],
            ["/list/3", "national_id"],
            ["/payee", "iban"],
            ["/card", "card_number"],
        ])
    );
}

#[test]
fn a_mailing_list_does_not_bury_a_credential() {
    let params = json!({"to": vec!["a@example.com"; 1_000], "password": "x"});
    let flags = Mask::default().flags(params.as_object().unwrap());
    assert_eq!((flags.len(), flags[50].path.as_str()), (51, "/password"));
}

#[test]
fn a_masked_part_is_told_from_a_masked_field() {
    let key = format!("sk-{}", "a1B2".repeat(6));
    let mask = Mask { paths: &["ids[0]".into(), "note".into()], secrets: &["007310".into()] };
    let hides_a_part = |params: &Value| mask.hides_a_part(params.as_object().unwrap());
    for plain in [
        json!({"config": [{"api_key": "x"}], "auth": {"command": "TOKEN=x"}}),
        json!({"fields": [{"name": "password", "value": "x"}]}),
        json!({"ids": ["x"], "note": "TOKEN=x"}),
        json!({"text": "the code is 007310", "codes": [7310], "quote": "a [masked] b"}),
    ] {
        assert!(!hides_a_part(&plain), "{plain}");
    }
    let many_fields = vec![json!({"password": "x"}); 100];
    for partial in [
        json!({"command": "echo token=reboot"}),
        json!({"file": key}),
        json!({"to": "ASIAPACIFICSALES2027Q1"}),
        json!({"command": format!("{key} x")}),
        json!({"steps": [{"argv": ["rm", "--token", "/home"]}]}),
        json!({"argv": [["rm", key]]}),
        json!({"env": {"token=reboot": 1}}),
        json!({"first": many_fields, "then": "token=reboot"}),
    ] {
        assert!(hides_a_part(&partial), "{partial}");
    }
}

#[test]
fn values_that_are_hidden_whole_are_listed() {
    let key = format!("sk-{}", "a1B2".repeat(6));
    let params = json!({
        "auth": {"user": "root", "pin": 1234, "n": 1}, "argv": ["--token", "abcd", key],
        "dob": "1990-01-01", "text": "plain",
    });
    let mask = Mask { paths: &["dob".into()], secrets: &[] };
    let hidden = mask.hidden_values(params.as_object().unwrap());
    assert_eq!(hidden, ["root", "1234", "abcd", &key, "1990-01-01"]);
}
