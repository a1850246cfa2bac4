use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use holdfast_api::{ApiResult, UndoAction, word};
use holdfast_git::{Archive, Checkpoint, Objects, Repository, Reversal};
use holdfast_system::Variables;
use tempfile::TempDir;

/// A repository in a home of its own.
pub struct Project {
    pub home: TempDir,
    pub root: PathBuf,
    pub archive: Archive,
    variables: Arc<Variables>,
}

impl Project {
    /// `script` runs after `git init`.
    pub fn new(script: &str) -> Self {
        let home = TempDir::new().unwrap();
        let root = home.path().join(r#"a: "project\"#);
        fs::create_dir(&root).unwrap();
        // Git's own upkeep runs detached, and would change the repository under a test.
        let config = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n\
            [maintenance]\nauto = false\n[receive]\nautogc = false\n";
        fs::write(home.path().join(".gitconfig"), config).unwrap();
        let variables = [("PATH", "/usr/local/bin:/usr/bin:/bin"), ("HOME", home.path().to_str().unwrap())];
        let variables = Arc::new(variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect());
        let project = Self { archive: Archive::of(&home.path().join("data"), "session"), home, root, variables };
        project.sh(&format!("git init -q\n{script}"));
        project
    }

    /// With what `script` makes as its first commit.
    pub fn committed(script: &str) -> Self {
        Self::new(&format!("{script}\ngit add -A; git commit -qm First"))
    }

    pub fn set(&mut self, name: &str, value: &str) {
        Arc::make_mut(&mut self.variables).insert(name.into(), value.into());
    }

    pub fn sh(&self, script: &str) -> String {
        let mut shell = Command::new("bash");
        let output =
            shell.args(["-ec", script]).env_clear().envs(&*self.variables).current_dir(&self.root).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().into()
    }

    pub fn script(&self, path: &str, body: &str) {
        fs::write(self.root.join(path), format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(self.root.join(path), PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// Every file's and folder's name, kind, permissions and content.
    pub fn files(&self) -> String {
        self.sh("find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} + | sort")
    }

    pub async fn open(&self) -> ApiResult<Repository> {
        Repository::open(&self.root, self.variables.clone()).await
    }

    pub async fn repository(&self) -> Repository {
        self.open().await.unwrap()
    }

    pub async fn objects(&self) -> Objects {
        self.repository().await.objects(&self.archive)
    }

    /// The checkpoints around `script`.
    pub async fn turn(&self, script: &str) -> (Checkpoint, Checkpoint) {
        let repository = self.repository().await;
        let before = repository.checkpoint(&self.archive).await.unwrap();
        self.sh(script);
        (before, repository.checkpoint(&self.archive).await.unwrap())
    }

    pub async fn changes(&self, (before, after): &(Checkpoint, Checkpoint)) -> Vec<String> {
        let files = self.objects().await.difference(before, after).await.unwrap().files;
        files.into_iter().map(|file| format!("{} {}", word(file.change), file.path)).collect()
    }

    pub async fn undo(&self, turn: &(Checkpoint, Checkpoint)) {
        self.plan(turn).await.apply().await.unwrap();
    }

    pub async fn plan(&self, (before, after): &(Checkpoint, Checkpoint)) -> Reversal {
        self.repository().await.plan_undo(&self.archive, &[(before, after)], |_| true).await.unwrap()
    }
}

pub fn conflicts(reversal: &Reversal) -> Vec<String> {
    reversal.files().filter(|(_, action)| *action == UndoAction::Conflict).map(|(path, _)| path).collect()
}

pub const BEFORE: &str = r#"seq 100 > long; echo gone > gone; echo a > 'a b'; printf '\0\1' > image; echo x > tool
    mkdir folder; echo in > folder/in; echo f > file; printf 'caf\xe9\r\n' > latin; ln -s long link"#;

/// Every kind of change, to names of every kind.
pub const EVERY_CHANGE: &str = r#"mv long moved; rm gone; echo b >> 'a b'; printf '\0\2' > image; chmod +x tool
    rm -r folder; echo now > folder; rm file; mkdir file; echo in > file/in; printf 'th\xe9\r\n\033[0m' >> latin
    ln -sfn tool link; echo 1 > ./-rf; echo 2 > $'line\nbreak'; echo 3 > ':(glob)*'; echo 4 > $'\xff'; : > empty"#;
