use holdfast_git::UnsavedWork;

use crate::project::Project;

fn with_remote() -> Project {
    let project = Project::committed("echo 1 > a; echo 1 > b; echo 1 > c");
    project.sh("git init -q --bare ~/remote.git; git remote add origin ~/remote.git");
    project
}

#[tokio::test]
async fn a_commit_takes_the_chosen_files_and_leaves_the_rest_staged() {
    let project = with_remote();
    project.sh("echo 2 > a; echo 2 > b; git add b; rm c; echo n > ./-n; echo s > '*'; echo u > untracked");
    let paths = ["a", "c", "-n", "*"].map(String::from);
    let commit = project.repository().await.commit("-Fix it\n\nWhy.", &paths).await.unwrap();
    assert_eq!(project.sh("git log -1 --format='%H %s'"), format!("{} -Fix it", commit.id));
    assert_eq!(project.sh("git status --porcelain"), "M  b\n?? untracked");
}

#[tokio::test]
async fn a_commit_that_a_hook_refuses_leaves_nothing_staged() {
    let project = with_remote();
    project.script(".git/hooks/pre-commit", "echo Lint failed; exit 1");
    project.sh("echo n > new");
    let refusal = project.repository().await.commit("Add", &["new".into()]).await.unwrap_err();
    assert_eq!(refusal.detail.unwrap(), "Lint failed");
    assert_eq!(project.sh("git status --porcelain"), "?? new");
}

#[tokio::test]
async fn a_push_is_found_again_and_one_that_is_behind_is_rejected() {
    let project = with_remote();
    let repository = project.repository().await;
    assert_eq!(repository.publishing().await.unwrap().unpushed, 1);
    let push = repository.push().await.unwrap().push;
    assert_eq!(repository.publishing().await.unwrap().unpushed, 0);
    assert_eq!(repository.pushes(1_000_000_000_000).await.unwrap(), [push]);
    assert_eq!(repository.pushes(4_000_000_000_000).await.unwrap(), []);

    project.sh("git commit -q --amend -m Rewritten");
    assert!(repository.push().await.err().unwrap().message.contains("rejected"));
    assert_eq!(project.sh("git -C ~/remote.git log --format=%s main"), "First");
}

#[tokio::test]
async fn a_worktree_knows_its_unsaved_work_and_an_unmerged_branch_outlives_it() {
    let project = with_remote();
    let (repository, path) = (project.repository().await, project.home.path().join("tree"));
    repository.add_worktree(&path, "fix/it").await.unwrap();
    let worktree = project.open(&path).await;
    assert_eq!(worktree.common, repository.common);
    assert_eq!(worktree.unsaved_work("fix/it").await.unwrap(), UnsavedWork::default());

    project.sh("cd ~/tree; echo 2 > a; git commit -qam Fix; git push -q origin HEAD; echo n > new");
    assert_eq!(
        worktree.unsaved_work("fix/it").await.unwrap(),
        UnsavedWork { uncommitted: vec!["new".into()], unmerged: 1 }
    );
    repository.remove_worktree(&path, "fix/it").await.unwrap();
    assert!(!path.exists());
    assert_eq!(project.sh("git log -1 --format=%s fix/it"), "Fix");

    for name in ["fix/it", "-f", "a b"] {
        assert!(repository.add_worktree(&path, name).await.unwrap_err().message.contains(name));
    }
}
