//! Changes to the settings file that leave the rest of it as the user wrote it.

use std::sync::{Mutex, PoisonError};

use holdfast_api::{ApiError, ApiResult, ErrorCode, SettingEdit};
use holdfast_client::Paths;
use serde::Serialize;
use toml_edit::{Decor, DocumentMut, Item, RawString, Table, TableLike, Value};

use super::{BYTE_ORDER_MARK, Settings, in_plain_words, read};

impl Settings {
    /// All of the edits or none. A file with a mistake is left alone.
    pub fn update(paths: &Paths, edits: &[SettingEdit]) -> ApiResult<Self> {
        static WRITING: Mutex<()> = Mutex::new(());
        let _writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
        let path = paths.settings();
        let before = read(&path)?;
        super::parse::<Self>(&path, &before)?;

        let mut document: DocumentMut = before.trim_start_matches(BYTE_ORDER_MARK).parse().map_err(refusal)?;
        let mut orphans = String::new();
        for edit in edits {
            let value = (!edit.value.is_null()).then(|| edit.value.serialize(toml_edit::ser::ValueSerializer::new()));
            apply(document.as_table_mut(), &edit.key, value.transpose().map_err(refusal)?, &mut orphans)?;
        }
        let mut after = format!("{document}{orphans}");
        let settings = toml_edit::de::from_str(&after).map_err(|error| refusal(in_plain_words(error.message())))?;

        if before.contains("\r\n") {
            after = after.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if before.starts_with(BYTE_ORDER_MARK) {
            after.insert(0, BYTE_ORDER_MARK);
        }
        crate::files::replace(&path, after.as_bytes())?;
        Ok(settings)
    }
}

fn refusal(cause: impl std::fmt::Display) -> ApiError {
    ApiError::new(ErrorCode::Invalid, format!("Not saved: {cause}."))
}

/// The comments of whatever is removed are added to `orphans`.
fn apply(table: &mut dyn TableLike, key: &[String], value: Option<Value>, orphans: &mut String) -> ApiResult<()> {
    match (key, value) {
        ([], _) => return Err(refusal("no setting is named")),
        ([name], None) => {
            collect_comments(table, name, orphans);
            table.remove(name);
        }
        ([name], Some(mut value)) => match table.get_mut(name).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => {
                collect_comments(table, name, orphans);
                table.remove(name);
                table.insert(name, Item::Value(value));
            }
        },
        ([name, ..], None) if !table.contains_key(name) => {}
        ([name, rest @ ..], value) => {
            if !table.contains_key(name) {
                let mut inner = Table::new();
                inner.set_implicit(true);
                table.insert(name, Item::Table(inner));
            }
            let inner = table.get_mut(name).and_then(Item::as_table_like_mut);
            apply(inner.ok_or_else(|| refusal(format!("`{name}` has no settings under it")))?, rest, value, orphans)?;
        }
    }
    Ok(())
}

fn collect_comments(table: &dyn TableLike, name: &str, into: &mut String) {
    let Some((key, item)) = table.get_key_value(name) else { return };
    let own = item.as_table().map(Table::decor).or(item.as_value().map(Value::decor));
    let texts = [Some(key.leaf_decor()), own].into_iter().flatten().flat_map(|d: &Decor| [d.prefix(), d.suffix()]);
    let lines = texts.flatten().filter_map(RawString::as_str).flat_map(str::lines).map(str::trim);
    into.extend(lines.filter(|line| line.starts_with('#')).flat_map(|line| [line, "\n"]));
    if let Some(inner) = item.as_table_like() {
        inner.iter().for_each(|(name, _)| collect_comments(inner, name, into));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    /// The same table, in each way that TOML has of writing one.
    const FILES: &[&str] = &[
        "# Mine\n[hooks]\ntime_limit = '5s'",
        "# Mine\nhooks = { time_limit = '5s' }\n",
        "hooks.time_limit = '5s' # Mine",
        "\u{feff}[hooks] # Mine\r\ntime_limit = '5s'\r\non_complete = \"\"\"\r\nold\r\n\"\"\"\r\n[hold]\r\n",
    ];

    proptest! {
        #[test]
        fn any_text_is_saved_as_it_is_and_the_rest_stays(file in select(FILES), text in "(?s)([\r\n\"'\\\\#]|.){0,20}") {
            let home = tempfile::tempdir().unwrap();
            let paths = Paths::within(home.path().into());
            std::fs::write(paths.settings(), file).unwrap();
            let key = vec!["hooks".into(), "on_complete".into()];
            for value in [Some(text), None] {
                Settings::update(&paths, &[SettingEdit { key: key.clone(), value: value.clone().into() }]).unwrap();
                let hooks = Settings::load(&paths).unwrap().hooks;
                prop_assert_eq!((hooks.on_complete, hooks.time_limit.as_secs()), (value, 5));
                prop_assert!(read(&paths.settings()).unwrap().contains("# Mine"));
            }
        }
    }
}
