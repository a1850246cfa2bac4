use holdfast_git::UnsavedWork;

use crate::project::Project;

const SUBMODULE: &str = "git -c protocol.file.allow=always submodule -q";

/// With a worktree at `~/tree`, in which `script` has run.
async fn with_worktree(script: &str) -> Project {
    let project = Project::committed("echo 1 > a; echo 'build/' > .gitignore");
    project.sh("git clone -q --bare . ~/remote.git; git remote add origin ~/remote.git");
    project.sh(&format!("{SUBMODULE} add ~/remote.git vendor/library; git commit -qm Library"));
    project.repository().await.add_worktree(&project.home.path().join("tree"), "fix/it").await.unwrap();
    project.sh(&format!("cd ~/tree; {SUBMODULE} update --init\n{script}"));
    project
}

async fn unsaved(project: &Project) -> UnsavedWork {
    project.repository().await.unsaved_work(&project.home.path().join("tree"), "fix/it").await.unwrap()
}

async fn remove(project: &Project) -> Vec<String> {
    let (path, shelter) = (project.home.path().join("tree"), project.home.path().join("rescued"));
    let rescues = project.repository().await.remove_worktree(&path, "fix/it", &shelter).await.unwrap();
    assert!(!path.exists());
    project.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    rescues
}

#[tokio::test]
async fn a_worktree_with_nothing_of_its_own_goes_with_its_branch() {
    let project = with_worktree("").await;
    assert_eq!(unsaved(&project).await, UnsavedWork::default());
    assert!(remove(&project).await.is_empty());
    assert_eq!(project.sh("git branch"), "* main");
}

#[tokio::test]
async fn an_unmerged_branch_outlives_its_worktree() {
    let project = with_worktree("echo 2 > a; git commit -qam Fix; git push -q origin HEAD").await;
    assert_eq!(unsaved(&project).await, UnsavedWork { unmerged: 1, ..UnsavedWork::default() });
    remove(&project).await;
    assert_eq!(project.sh("git log -1 --format=%s fix/it"), "Fix");

    for name in ["fix/it", "-f", "a b"] {
        let refusal = project.repository().await.add_worktree(&project.home.path().join("tree"), name).await;
        assert!(refusal.unwrap_err().message.contains(name));
    }
}

#[tokio::test]
async fn files_that_git_status_does_not_show_are_named_too() {
    for (script, named) in [
        ("git config status.showUntrackedFiles no; echo n > new", "new"),
        ("git update-index --assume-unchanged a; echo mine > a", "a"),
        ("git update-index --skip-worktree a; echo mine > a", "a"),
        ("mkdir build; echo 42 > build/result", "build/"),
        ("git config submodule.vendor/library.ignore all; echo mine > vendor/library/a", "vendor/library/a"),
        ("cd vendor/library; mkdir build; echo 42 > build/result", "vendor/library/build/"),
        ("git submodule -q deinit --all; echo mine > vendor/library/new", "vendor/library/"),
    ] {
        let UnsavedWork { uncommitted, ignored, .. } = unsaved(&with_worktree(script).await).await;
        assert_eq!([uncommitted, ignored].concat(), [named], "{script}");
    }
}

#[tokio::test]
async fn commits_on_no_branch_are_given_one() {
    let detached = "git switch -q --detach; git commit -q --allow-empty -m Adrift";
    for after in [
        "",
        "rm -rf ~/tree",
        "git update-ref refs/worktree/mine HEAD; git switch -q fix/it",
        "GIT_SEQUENCE_EDITOR='echo break >' git rebase -q --interactive fix/it",
        "git bisect start; git switch -q --detach fix/it",
    ] {
        let project = with_worktree(&format!("{detached}; {after}")).await;
        assert!(unsaved(&project).await.adrift, "{after}");
        assert!(remove(&project).await[0].contains("are now on fix/it-rescued-"));
        assert_eq!(project.sh("git log --no-walk --format=%s --branches='fix/*'"), "Adrift");
    }
}

#[tokio::test]
async fn edits_that_a_half_done_rebase_or_merge_has_put_aside_are_kept() {
    let rebase = "GIT_SEQUENCE_EDITOR='echo break >' git rebase -q --interactive --autostash HEAD";
    let merge = "git merge -q --autostash --no-commit --no-ff $(git commit-tree -p HEAD -m Other HEAD^{tree})";
    for operation in [rebase, merge] {
        let project = with_worktree(&format!("echo mine > a; {operation}")).await;
        assert_eq!(unsaved(&project).await, UnsavedWork { adrift: true, ..UnsavedWork::default() }, "{operation}");
        remove(&project).await;
        assert_eq!(project.sh("git show $(git rev-parse --branches='fix/it-rescued-*'):a"), "mine");

        let project = with_worktree(&format!("cd vendor/library; echo mine > a; {operation}")).await;
        assert_eq!(unsaved(&project).await.unpushed_inside, ["vendor/library"], "{operation}");
    }
}

#[tokio::test]
async fn the_commits_and_stashes_of_repositories_inside_are_kept() {
    let commit = "git commit -q --allow-empty -m Mine";
    let stashes = "echo 2 > a; git stash -qm Mine; echo 3 > a; git stash -qm Later";
    for (script, name) in [
        (format!("cd vendor/library; {commit}; cd ../..; git commit -qam Bump"), "vendor/library"),
        (format!("cd vendor/library; {commit}; rm -rf ~/tree"), "vendor/library"),
        (format!("cd vendor/library; {stashes}"), "vendor/library"),
        (format!("git init -q build/experiment; cd build/experiment; {commit}"), "build/experiment"),
    ] {
        let project = with_worktree(&script).await;
        assert_eq!(unsaved(&project).await.unpushed_inside, [name], "{script}");
        assert!(remove(&project).await[0].starts_with(&format!("The commits of {name} are kept in ")));
        let log = project
            .sh("git clone -q ~/rescued/* ~/again; cd ~/rescued/*; git fsck; git log --all --reflog --format=%s");
        assert!(log.contains("Mine"), "{script}: {log}");
    }
}
