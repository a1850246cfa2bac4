//! Shortened ids.

use holdfast_api::{ApiError, ApiResult, ErrorCode, SessionId};

pub fn short(session: &SessionId) -> String {
    session.0.chars().take(8).collect()
}

/// The one item whose id is `wanted`, or else begins so.
pub fn find<'a, T>(noun: &str, wanted: &str, items: &'a [T], id: impl Fn(&T) -> &str) -> ApiResult<&'a T> {
    if let Some(exact) = items.iter().find(|item| id(item) == wanted) {
        return Ok(exact);
    }
    let fitting: Vec<_> = items.iter().filter(|item| !wanted.is_empty() && id(item).starts_with(wanted)).collect();
    let listed = |items: Vec<&T>| items.into_iter().map(&id).collect::<Vec<_>>().join(", ");
    let (code, message) = match fitting[..] {
        [only] => return Ok(only),
        [] if items.is_empty() => {
            (ErrorCode::NotFound, format!("There is no {noun} “{wanted}”: this session has none."))
        }
        [] => (
            ErrorCode::NotFound,
            format!("There is no {noun} “{wanted}”. Take one of: {}.", listed(items.iter().collect())),
        ),
        _ => (ErrorCode::Ambiguous, format!("“{wanted}” fits more than one {noun}. Take one of: {}.", listed(fitting))),
    };
    Err(ApiError::new(code, message))
}

/// An agent's id as one word of a command that the user may paste into a shell.
pub fn quoted(id: &str) -> String {
    shlex::try_quote(id).map_or_else(|_| "…".into(), Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_id_wins_over_a_longer_one_and_a_shared_start_is_refused() {
        let found = |wanted| find("task", wanted, &["t1", "t10", "u7"], |id| id).copied().map_err(|error| error.code);
        assert_eq!(found("t1"), Ok("t1"));
        assert_eq!(found("u"), Ok("u7"));
        assert_eq!(found("t"), Err(ErrorCode::Ambiguous));
        assert_eq!(found(""), Err(ErrorCode::NotFound));
    }
}
