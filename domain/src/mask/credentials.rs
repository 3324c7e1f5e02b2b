//! Credentials inside text. A match stops at what a shell would act on, so that a command stays
//! readable after `token=`.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::keys;

/// How well-known issuers start their keys.
#[rustfmt::skip]
const KEY_PREFIXES: [&str; 30] = [
    "sayso_agent_", "sayso_person_", "sayso_cookie_", "sayso_link_",
    "sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_",
    "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-",
    "AKIA", "ASIA", "AIza", "ya29.", "npm_", "pypi-", "hf_", "SG.",
];
const KEY_MIN_BYTES: usize = 20;
/// Keeps the scan linear in a word with thousands of parts.
const PARTS_TRIED: usize = 8;
/// How far to look for a closing quote, or for the `@` after a password in a URL.
const LOOKAHEAD_BYTES: usize = 512;

/// Byte ranges, in order.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let (mut found, mut start) = (Vec::new(), 0);
    while start < bytes.len() {
        let end = start + run(&bytes[start..], is_word);
        if end == start {
            // Skip the letter of `\n` in text that holds escaped text.
            start += 1 + usize::from(matches!(bytes[start..], [b'\\', b'n' | b'r' | b't', ..]));
            continue;
        }
        let (word, rest) = (&text[start..end], &bytes[end..]);
        let key = part_starts(word)
            .find_map(|at| Some(start + at..start + at + issued_key(&word[at..], rest)?));
        let secret = key.or_else(|| {
            let within = private_key(word, rest)
                .or_else(|| url_password(rest))
                .or_else(|| after_scheme(word, rest))
                .or_else(|| assigned(word, rest))?;
            Some(end + within.start..end + within.end)
        });
        start = secret.as_ref().map_or(end, |secret| secret.end);
        found.extend(secret);
    }
    found
}

/// Whether all of `text` is one API key or JSON Web Token.
pub fn is_issued_key(text: &str) -> bool {
    let (word, rest) = text.split_at(run(text.as_bytes(), is_word));
    issued_key(word, rest.as_bytes()) == Some(text.len())
}

fn run(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !wanted(byte)).unwrap_or(bytes.len())
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

fn is_base64(byte: u8) -> bool {
    is_word(byte) || matches!(byte, b'+' | b'/' | b'=' | b'~')
}

/// Where a key may start in a word such as `backup.sk_live_...`.
fn part_starts(word: &str) -> impl Iterator<Item = usize> {
    let room = &word.as_bytes()[..word.len().saturating_sub(KEY_MIN_BYTES)];
    let separators = room.iter().enumerate().filter(|(_, byte)| !byte.is_ascii_alphanumeric());
    [0].into_iter().chain(separators.map(|(index, _)| index + 1).take(PARTS_TRIED))
}

/// Unlike a name or an English word.
fn looks_random(bytes: &[u8]) -> bool {
    let has = |kind: fn(&u8) -> bool| bytes.iter().skip(1).any(kind);
    has(u8::is_ascii_digit) || (has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase))
}

/// The length of an API key or a JSON Web Token that starts with this word.
fn issued_key(word: &str, rest: &[u8]) -> Option<usize> {
    let word = word.trim_end_matches('.');
    if word.len() < KEY_MIN_BYTES && !word.starts_with("whsec_") {
        return None;
    }
    if word.starts_with("eyJ") && word.matches('.').count() >= 2 {
        return Some(word.len());
    }
    let prefix = KEY_PREFIXES.into_iter().find(|prefix| word.starts_with(prefix))?;
    let body = &word.as_bytes()[prefix.len()..];
    match prefix {
        "AKIA" | "ASIA" => body.iter().all(u8::is_ascii_alphanumeric).then_some(word.len()),
        "whsec_" => Some(word.len() + run(rest, is_base64)).filter(|&n| n >= KEY_MIN_BYTES),
        _ if prefix.starts_with("sayso_") && body.len() >= 40 => Some(word.len()),
        // A long unbroken run, where a name such as `sk-learn-tutorial-2024` has short words.
        _ => body
            .split(|byte| !byte.is_ascii_alphanumeric())
            .any(|part| part.len() >= 16 || (part.len() >= 10 && looks_random(part)))
            .then_some(word.len()),
    }
}

/// The body of a PEM block.
fn private_key(word: &str, rest: &[u8]) -> Option<Range<usize>> {
    if word != "PRIVATE" {
        return None;
    }
    let header = [" KEY-----", " KEY BLOCK-----"];
    let start = header.into_iter().find(|end| rest.starts_with(end.as_bytes()))?.len();
    let in_body = |byte: u8| is_base64(byte) || b" \t\r\n\\:,".contains(&byte);
    let end = (start..rest.len())
        .find(|&index| !in_body(rest[index]) || rest[index..].starts_with(b"-----"))
        .unwrap_or(rest.len());
    // Below the first line, only a header has words. Anything else with words could be a command.
    let has_words = |line: &[u8]| {
        let gap = line.trim_ascii().iter().position(u8::is_ascii_whitespace);
        gap.is_some_and(|gap| line.trim_ascii()[gap - 1] != b':')
    };
    let lines = rest[start..end].split_inclusive(|&byte| byte == b'\n').enumerate();
    let kept = lines.take_while(|(number, line)| *number == 0 || !has_words(line));
    let end = start + kept.map(|(_, line)| line.len()).sum::<usize>();
    rest[start..end].iter().any(u8::is_ascii_alphanumeric).then_some(start..end)
}

/// The password of `://user:password@host`.
fn url_password(rest: &[u8]) -> Option<Range<usize>> {
    let after = rest.strip_prefix(b"://")?;
    let after = &after[..after.len().min(LOOKAHEAD_BYTES)];
    let authority = &after[..run(after, |byte| byte > b' ' && !b"/?#\\\"'`;|<>(".contains(&byte))];
    let at = authority.iter().rposition(|&byte| byte == b'@')?;
    let colon = authority[..at].iter().position(|&byte| byte == b':')?;
    Some(3 + colon + 1..3 + at).filter(|password| !password.is_empty())
}

/// The `x` of `Bearer x`, `Basic x` or `token x`.
fn after_scheme(word: &str, rest: &[u8]) -> Option<Range<usize>> {
    let bearer = word.eq_ignore_ascii_case("bearer");
    if !bearer && word != "Basic" && !word.eq_ignore_ascii_case("token") {
        return None;
    }
    let token = rest.strip_prefix(b" ")?;
    let token = &token[..run(token, is_base64)];
    let is_login = || BASE64_STANDARD.decode(token).is_ok_and(|pair| pair.contains(&b':'));
    let is_letters = token.iter().all(u8::is_ascii_alphabetic);
    // As in "bearer responsibilities".
    let is_prose = word == "bearer" && is_letters && token.len() < KEY_MIN_BYTES;
    let plausible = match word {
        "Basic" if is_letters => token.len() >= 8 && is_login(),
        _ => {
            (token.len() >= 8 && looks_random(token)) || (bearer && token.len() >= 16 && !is_prose)
        }
    };
    plausible.then_some(1..1 + token.len())
}

/// The value of `password=x`, `"password": "x"` or `--password x`.
fn assigned(word: &str, rest: &[u8]) -> Option<Range<usize>> {
    let is_quote = |byte: u8| matches!(byte, b'"' | b'\'');
    let spaces = |from: usize| from + run(&rest[from..], |byte| byte == b' ');
    let sign_at = spaces(run(rest, |byte| is_quote(byte) || byte == b'\\'));
    let (start, in_prose) = match rest.get(sign_at)? {
        b'=' => (spaces(sign_at + 1), false),
        b':' => (spaces(sign_at + 1), true),
        _ if word.starts_with("--") && rest.starts_with(b" ") => (spaces(0), false),
        _ => return None,
    };
    if !keys::is_secret(word) {
        return None;
    }
    let start = start + usize::from(rest[start..].starts_with(b"\\\""));
    let value = &rest[start..];
    // A variable, the next option, a comparison or a structure.
    let first = *value.first().filter(|first| !b"$-={".contains(first))?;
    if is_quote(first) {
        let inner = &value[1..value.len().min(LOOKAHEAD_BYTES)];
        let inner = &inner[..inner.iter().position(|&byte| byte == first)?];
        let inner = inner.strip_suffix(b"\\").unwrap_or(inner);
        let has = |any: &[u8]| inner.iter().any(|byte| any.contains(byte));
        // The quote may close a string instead, as in `echo "token="; rm x; echo "done"`.
        let acts = has(b"`\n")
            || (has(b" \t{") && has(b";|&<>"))
            || inner.first().is_some_and(|first| b";|&<>".contains(first))
            || inner.windows(2).any(|pair| pair == b"$(");
        return (!inner.is_empty() && !acts).then_some(start + 1..start + 1 + inner.len());
    }
    let value = &value[..run(value, |byte| byte > b' ' && !b"\"'`;&|<>(),\\".contains(&byte))];
    // `TOKEN= rm x` runs `rm`, and "your password: click here" is a sentence.
    let detached = rest[sign_at] == b'=' && sign_at == 0 && start > 1;
    let wordlike = value.iter().all(|byte| byte.is_ascii_alphabetic() || b".!?".contains(byte))
        && !looks_random(value);
    // Source code, as in `token = get_token()` or `password: Optional[str]`.
    let is_name = value.iter().all(|byte| byte.is_ascii_alphabetic() || b"_.[]".contains(byte));
    let is_call = rest.get(start + value.len()) == Some(&b'(');
    let is_code = is_name && (is_call || (in_prose && value.ends_with(b"]")));
    let plain = value.is_empty() || is_code || detached || (in_prose && wordlike);
    (!plain).then_some(start..start + value.len())
}
