//! One spelling for each JSON value, for comparing and hashing.

use std::fmt::Write;

use serde_json::Value;

use super::Object;

/// Keys sorted and numbers normalised, so `{"b":1.0,"a":2}` and `{"a":2,"b":1}` read the same.
/// Stored digests rest on this text: it must never change.
pub fn canonical(object: &Object) -> String {
    let mut text = String::new();
    write_object(object, &mut text);
    text
}

/// Whether two values are the same, whatever their key order and the spelling of their numbers.
pub fn equal(left: &Value, right: &Value) -> bool {
    let text = |value| {
        let mut text = String::new();
        write_value(value, &mut text);
        text
    };
    left == right || text(left) == text(right)
}

fn write_object(object: &Object, out: &mut String) {
    let mut members: Vec<_> = object.iter().collect();
    members.sort_unstable_by_key(|(key, _)| *key);
    out.push('{');
    for (key, value) in members {
        write_text(key, out);
        write_value(value, out);
    }
    out.push('}');
}

fn write_value(value: &Value, out: &mut String) {
    match value {
        Value::Null => out.push('n'),
        Value::Bool(flag) => out.push(if *flag { 't' } else { 'f' }),
        Value::Number(number) => write_number(number.as_str(), out),
        Value::String(text) => write_text(text, out),
        Value::Array(items) => {
            out.push('[');
            items.iter().for_each(|item| write_value(item, out));
            out.push(']');
        }
        Value::Object(object) => write_object(object, out),
    }
}

/// A length prefix keeps text apart from structure without escaping it.
fn write_text(text: &str, out: &mut String) {
    let _ = write!(out, "s{}:{text}", text.len());
}

/// The digits without outer zeros, and a power of ten. Big integers would take most of a large
/// call's time here.
fn write_number(number: &str, out: &mut String) {
    let (decimal, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let Ok(exponent) = exponent.parse::<i64>() else { return out.extend(["d", number, ";"]) };
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
    let digits = [whole.trim_start_matches('-'), fraction].concat();
    let leading = digits.trim_end_matches('0');
    let power =
        i128::from(exponent) + (digits.len() - leading.len()) as i128 - fraction.len() as i128;
    let sign = if whole.starts_with('-') { "-" } else { "" };
    let _ = match leading.trim_start_matches('0') {
        "" => write!(out, "d0e0;"),
        significant => write!(out, "d{sign}{significant}e{power};"),
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(left: &str, right: &str) -> bool {
        equal(&serde_json::from_str(left).unwrap(), &serde_json::from_str(right).unwrap())
    }

    #[test]
    fn key_order_and_number_spelling_do_not_matter() {
        assert!(same(r#"{"a":[1.50,100,-0],"b":null}"#, r#"{"b":null,"a":[1.5,1e2,0.0]}"#));
    }

    #[test]
    fn values_that_differ_stay_apart() {
        assert!(!same("9007199254740993", "9007199254740992"));
        assert!(!same("0.1", "0.10000000000000000001"));
        assert!(!same("1", r#""1""#));
        assert!(!same("1", "true"));
        assert!(!same(r#"["a","b"]"#, r#"["as1:b"]"#));
        assert!(!same("[1,2]", "[2,1]"));
    }

    #[test]
    fn numbers_are_normalised_as_a_decimal_library_does_it() {
        let wholes = ["0", "-0", "7", "-120", "1000", "90071992547409930000000000000000000000000"];
        let fractions = ["", ".0", ".5", ".050", ".000", ".10000000000000000000001"];
        for exponent in ["", "e0", "E+3", "e-2", "e007", "e-9999"] {
            for number in wholes.iter().flat_map(|a| fractions.map(|b| format!("{a}{b}{exponent}")))
            {
                let decimal = number.parse::<bigdecimal::BigDecimal>().unwrap().normalized();
                let (mantissa, scale) = decimal.into_bigint_and_exponent();
                let mut text = String::new();
                write_number(&number, &mut text);
                assert_eq!(text, format!("d{mantissa}e{};", -scale), "{number}");
            }
        }
    }

    #[test]
    fn the_spelling_is_fixed() {
        let object = serde_json::from_str(r#"{"b":[120,"é",true],"a":{"c":null}}"#).unwrap();
        assert_eq!(canonical(&object), "{s1:a{s1:cn}s1:b[d12e1;s2:ét]}");
    }
}
