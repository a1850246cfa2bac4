//! What users set in git changes neither what is recorded nor what is undone.

use crate::project::{BEFORE, EVERY_CHANGE, Project};

const SETTINGS: &str = "color.ui=always core.quotePath=false core.abbrev=5 core.autocrlf=input core.safecrlf=true \
    core.ignoreStat=true core.untrackedCache=true index.version=4 diff.noprefix=true diff.mnemonicPrefix=true \
    diff.external=false diff.context=0 diff.renames=copies diff.relative=true diff.suppressBlankEmpty=true \
    diff.loud.textconv=rev diff.loud.command=false status.showUntrackedFiles=no \
    status.showStash=true status.renames=copies status.short=true log.date=relative log.decorate=full \
    format.pretty=oneline i18n.logOutputEncoding=latin1 submodule.recurse=true safe.bareRepository=explicit";

fn configure(project: &mut Project) {
    project.sh(&format!("for each in {SETTINGS}; do git config --global ${{each/=/ }}; done"));
    project.sh("echo '* diff=loud' > .git/info/attributes");
    for (name, value) in [("LANGUAGE", "de"), ("LC_ALL", "C.UTF-8"), ("GIT_TRACE", "1"), ("GIT_EXTERNAL_DIFF", "false")]
    {
        project.set(name, value);
    }
}

#[tokio::test]
async fn every_kind_of_change_is_listed_and_undone_alike() {
    let (plain, mut project) = (Project::committed(BEFORE), Project::committed(BEFORE));
    configure(&mut project);
    let (before, turn) = (project.files(), project.turn(EVERY_CHANGE).await);
    assert_eq!(project.changes(&turn).await, plain.changes(&plain.turn(EVERY_CHANGE).await).await);
    project.undo(&turn).await;
    assert_eq!(project.files(), before);
}

#[tokio::test]
async fn hunks_commits_and_pushes_read_alike() {
    let mut project =
        Project::committed("printf 'one\\n\\ntwo\\n' > a; git init -q --bare ~/r; git remote add origin ~/r");
    configure(&mut project);
    let turn = project.turn("echo three >> a; git commit -qam Café; git push -q origin main").await;
    let (repository, objects) = (project.repository().await, project.objects().await);
    let file = objects.difference(&turn.0, &turn.1).await.unwrap().files.remove(0);
    let hunks = objects.hunks(file.before.as_deref(), file.after.as_deref()).await.unwrap();
    assert_eq!(hunks, "@@ -1,3 +1,4 @@\n one\n \n two\n+three\n");
    assert_eq!(repository.commits(&turn.0, &turn.1, 1_000_000_000_000).await.unwrap()[0].subject, "Café");
    assert_eq!(repository.pushes(1_000_000_000_000).await.unwrap()[0].target, "origin/main");
}

#[tokio::test]
async fn an_edit_of_a_file_that_git_was_told_to_overlook_is_seen_and_undone() {
    for flag in ["assume-unchanged", "skip-worktree"] {
        let project = Project::committed("echo shared > config");
        project.sh(&format!("git update-index --{flag} config; echo mine > config"));
        let turn = project.turn("echo agent > config").await;
        assert_eq!(project.changes(&turn).await, ["modified config"]);
        project.undo(&turn).await;
        assert_eq!(project.sh("cat config; git status --porcelain"), "mine");
    }
}

#[tokio::test]
async fn an_undo_in_a_sparse_checkout_keeps_the_users_files_outside_it_and_brings_in_no_others() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let project = Project::committed("mkdir in out; echo 1 > in/a; echo 1 > out/b");
        project.sh(&format!("git sparse-checkout set --cone {index} in; mkdir notes; echo mine > notes/plan"));
        let (before, turn) = (project.files(), project.turn("echo 2 > in/a").await);
        assert_eq!(project.changes(&turn).await, ["modified in/a"]);
        project.undo(&turn).await;
        assert_eq!(project.files(), before);
    }
}

#[tokio::test]
async fn a_shallow_partial_clone_is_recorded_and_undone_without_asking_its_remote() {
    let mut project = Project::committed("mkdir in out; echo 1 > in/a; echo old > out/b");
    project.sh("git switch -qc next; echo 2 > in/a; echo new > out/b; git commit -qam Next; git switch -q main");
    project.sh("git clone -q --bare . ~/origin; git -C ~/origin config uploadpack.allowFilter true");
    project.sh("git clone -q --depth 1 --no-single-branch --filter=blob:none --sparse file://$HOME/origin ~/clone");
    project.root = project.home.path().join("clone");
    project.sh("git sparse-checkout set in; git switch -q next; git switch -q main");
    project.sh("git config remote.origin.uploadpack 'touch ~/asked; git-upload-pack'");

    let turn = project.turn("git switch -q next").await;
    assert_eq!(project.changes(&turn).await, ["modified in/a"]);
    let repository = project.repository().await;
    let undo = repository.plan_undo(&project.archive, &[(&turn.0, &turn.1)], |path| path == "in/a").await.unwrap();
    undo.apply().await.unwrap();
    assert_eq!(project.sh("cat in/a"), "1");
    assert!(!project.home.path().join("asked").exists());
}

#[tokio::test]
async fn a_repository_with_sha_256_ids_is_recorded_and_undone() {
    let project = Project::committed("rm -r .git; git init -q --object-format=sha256; echo 1 > a");
    let (before, turn) = (project.files(), project.turn("mv a b").await);
    project.objects().await.keep(&turn.0.tree, &turn.1.tree).await.unwrap();
    project.undo(&turn).await;
    assert_eq!(project.files(), before);
}

#[tokio::test]
async fn a_repository_of_another_user_is_refused_with_gits_own_advice() {
    let mut project = Project::committed("echo 1 > a");
    project.set("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    assert!(project.open().await.err().unwrap().detail.unwrap().contains("safe.directory"));
}
