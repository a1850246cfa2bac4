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
async fn a_commit_keeps_its_message_and_a_push_takes_one_branch_whatever_the_settings() {
    for setting in ["push.default matching", "push.default nothing", "remote.origin.push '+refs/heads/*:refs/heads/*'"]
    {
        let project = with_remote();
        project.sh(
            "git branch other; git push -q origin main other; git commit -q --allow-empty -m Mine; git branch -f other",
        );
        project.sh(&format!("git config {setting}; git config commit.cleanup strip; echo 2 > a"));
        let repository = project.repository().await;
        repository.commit("#12 is fixed", &["a".into()]).await.unwrap();
        repository.push().await.unwrap();
        assert_eq!(project.sh("git -C ~/remote.git for-each-ref --format='%(subject)'"), "#12 is fixed\nFirst");
        project.sh("git commit -q --amend -m Rewritten");
        assert!(repository.push().await.err().unwrap().message.contains("rejected"), "{setting}");
    }
}
