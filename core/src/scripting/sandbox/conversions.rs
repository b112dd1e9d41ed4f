//! `tonumber` and `tostring`. Nearly every number in a script is an integer, which has a fast way.

use rilua::stdlib::base;
use rilua::{RustFn, Val};

use crate::scripting::values::{self, Returned, State, argument, give, text_argument};
use crate::text::{IntText, parse_int};

/// From here on, Lua's 14 digits need an exponent.
const MIN_ROUNDED: f64 = 1e14;

pub const FUNCTIONS: &[(&str, RustFn)] = &[("tonumber", tonumber), ("tostring", tostring)];

fn tonumber(state: &mut State) -> Returned {
    let number = match state.opt_integer(2, 10)? {
        10 => match values::bytes(state, argument(state, 1)).and_then(parse_int) {
            Some(integer) => Some(integer as f64),
            None if values::arguments(state).is_empty() => {
                return Err(state.arg_error(1, "value expected"));
            }
            None => argument(state, 1).as_number().or_else(|| parse_decimal(state)),
        },
        radix @ 2..=36 => parse_unsigned(&text_argument(state, 1)?, radix as u32),
        _ => return Err(state.arg_error(2, "base out of range")),
    };
    give(state, number.map_or(Val::Nil, Val::Num))
}

fn parse_decimal(state: &State) -> Option<f64> {
    values::bytes(state, argument(state, 1)).and_then(|_| state.check_number(1).ok())
}

/// As C's `strtoul`, which saturates, and wraps a negative number around.
fn parse_unsigned(text: &[u8], radix: u32) -> Option<f64> {
    let text = text.trim_ascii();
    let digits = match text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text) {
        [b'0', b'x' | b'X', rest @ ..] if radix == 16 => rest,
        digits => digits,
    };
    let value = digits.iter().try_fold(0u64, |value, &digit| {
        let digit = char::from(digit).to_digit(radix)?;
        Some(value.saturating_mul(radix.into()).saturating_add(digit.into()))
    });
    let value = value.filter(|_| !digits.is_empty())?;
    Some(if text[0] == b'-' { value.wrapping_neg() } else { value } as f64)
}

fn tostring(state: &mut State) -> Returned {
    let text = match argument(state, 1) {
        Val::Num(number) if (1.0..MIN_ROUNDED).contains(&number.abs()) && number.fract() == 0.0 => {
            values::string(state, &*IntText::new(number as i64))
        }
        Val::Num(number) if number.is_nan() && number.is_sign_positive() => {
            values::string(state, "nan")
        }
        // This is `cjson.null`.
        Val::LightUserdata(0) => values::string(state, "userdata: (nil)"),
        _ => return base::lua_tostring(state),
    };
    give(state, text)
}
