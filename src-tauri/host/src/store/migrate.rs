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
        std::fs::File::options().write(true).open(&partial)?.sync_all()?;
        std::fs::rename(partial, backup)?;
    }
    // Only now that the file is known to be ours. The first lets it shrink, and can be set only while it is empty.
    if tables.is_empty() {
        query("PRAGMA auto_vacuum = incremental").execute(&mut *db).await?;
    }
    query("PRAGMA journal_mode = wal").execute(&mut *db).await?;
    // A migration that rebuilds a table drops the old one, which would otherwise delete all that refers to it.
    query("PRAGMA foreign_keys = off").execute(&mut *db).await?;
    migrations.run(&mut *db).await?;
    query("PRAGMA foreign_keys = on").execute(db).await?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use sqlx::migrate::{Migration, MigrationType};
    use sqlx::sqlite::SqliteConnectOptions;
    use sqlx::{ConnectOptions, SqlSafeStr};

    use super::*;

    async fn open(path: &Path) -> SqliteConnection {
        SqliteConnectOptions::new().filename(path).create_if_missing(true).connect().await.unwrap()
    }

    #[tokio::test]
    async fn an_upgrade_leaves_a_copy_and_a_downgrade_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("holdfast.db");
        let mut db = open(&path).await;
        let first = Migrator::with_migrations(MIGRATIONS.iter().take(1).cloned().collect());
        run(&mut db, &first, &path).await.unwrap();
        query("INSERT INTO remembered_options VALUES ('a', '', 'model', 'kept')").execute(&mut db).await.unwrap();

        run(&mut db, &MIGRATIONS, &path).await.unwrap();
        let mut copy = open(&folder.path().join("holdfast.v1.db")).await;
        let kept: String = query_scalar("SELECT value FROM remembered_options").fetch_one(&mut copy).await.unwrap();
        assert_eq!(kept, "kept");
        assert!(run(&mut db, &first, &path).await.unwrap_err().to_string().contains("newer Holdfast"));
    }

    #[tokio::test]
    async fn a_migration_that_rebuilds_a_table_keeps_what_refers_to_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("holdfast.db");
        let mut db = open(&path).await;
        let steps = [
            "CREATE TABLE parents (id PRIMARY KEY); CREATE TABLE children (parent REFERENCES parents ON DELETE CASCADE);
             INSERT INTO parents VALUES (1); INSERT INTO children VALUES (1);",
            "CREATE TABLE new (id PRIMARY KEY); INSERT INTO new SELECT id FROM parents;
             DROP TABLE parents; ALTER TABLE new RENAME TO parents;",
        ];
        let migration = |(version, sql): (i64, &'static str)| {
            Migration::new(version, "step".into(), MigrationType::Simple, sql.into_sql_str(), false)
        };
        run(&mut db, &Migrator::with_migrations((1..).zip(steps).map(migration).collect()), &path).await.unwrap();

        let children = || query_scalar::<_, i64>("SELECT count(*) FROM children");
        assert_eq!(children().fetch_one(&mut db).await.unwrap(), 1);
        query("DELETE FROM parents").execute(&mut db).await.unwrap();
        assert_eq!(children().fetch_one(&mut db).await.unwrap(), 0);
    }
}
