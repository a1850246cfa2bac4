//! Brings a database up to this version's schema, after copying it.

use std::path::Path;

use sqlx::migrate::Migrator;
use sqlx::{SqliteConnection, query, query_scalar};

pub static MIGRATIONS: Migrator = sqlx::migrate!("../../migrations");

type Cause = Box<dyn std::error::Error + Send + Sync>;

pub async fn run(db: &mut SqliteConnection, migrations: &Migrator, path: &Path) -> Result<(), Cause> {
    let tables: Vec<String> =
        query_scalar("SELECT name FROM sqlite_schema WHERE type = 'table'").fetch_all(&mut *db).await?;
    let stored: Option<i64> = match tables.iter().any(|table| table == "_sqlx_migrations") {
        true => query_scalar("SELECT max(version) FROM _sqlx_migrations").fetch_one(&mut *db).await?,
        false if tables.is_empty() => None,
        false => return Err("it is some other program's database. Move it away".into()),
    };
    let latest = migrations.iter().map(|migration| migration.version).max();
    if stored > latest {
        return Err("it was written by a newer Holdfast. Update Holdfast to open it".into());
    }
    if let Some(version) = stored.filter(|_| stored < latest) {
        let (backup, partial) = (path.with_extension(format!("v{version}.db")), path.with_extension("partial"));
        std::fs::write(&partial, [])?;
        query("VACUUM INTO ?").bind(partial.to_string_lossy()).execute(&mut *db).await?;
        std::fs::rename(partial, backup)?;
    }
    // Only now that the file is known to be ours. The first lets it shrink, and can be set only while it is empty.
    if tables.is_empty() {
        query("PRAGMA auto_vacuum = incremental").execute(&mut *db).await?;
    }
    query("PRAGMA journal_mode = wal").execute(&mut *db).await?;
    Ok(migrations.run(db).await?)
}

#[cfg(test)]
mod tests {
    use sqlx::ConnectOptions;
    use sqlx::sqlite::SqliteConnectOptions;

    use super::*;

    #[tokio::test]
    async fn an_upgrade_leaves_a_copy_and_a_downgrade_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let open = async |name| {
            SqliteConnectOptions::new()
                .filename(folder.path().join(name))
                .create_if_missing(true)
                .connect()
                .await
                .unwrap()
        };
        let (path, mut db) = (folder.path().join("holdfast.db"), open("holdfast.db").await);
        let first = Migrator::with_migrations(MIGRATIONS.iter().take(1).cloned().collect());
        run(&mut db, &first, &path).await.unwrap();
        query("INSERT INTO remembered_options VALUES ('a', '', 'model', 'kept')").execute(&mut db).await.unwrap();

        run(&mut db, &MIGRATIONS, &path).await.unwrap();
        let kept: String = query_scalar("SELECT value FROM remembered_options")
            .fetch_one(&mut open("holdfast.v1.db").await)
            .await
            .unwrap();
        assert_eq!(kept, "kept");
        assert!(run(&mut db, &first, &path).await.unwrap_err().to_string().contains("newer Holdfast"));
    }
}
