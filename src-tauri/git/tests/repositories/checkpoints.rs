use holdfast_api::FileContent;
use holdfast_git::LARGEST_FILE;

use crate::project::{BEFORE, EVERY_CHANGE, Project};

#[tokio::test]
async fn a_checkpoint_leaves_the_git_folder_and_the_files_as_they_were_and_runs_no_hook() {
    let project = Project::committed("echo 1 > a; echo 1 > b");
    project.sh("echo s > a; git stash -q; echo staged > a; git add a; echo more >> a; echo 2 > b; echo n > new");
    project.sh("git update-index --split-index");
    for hook in ["post-index-change", "reference-transaction", "post-checkout", "monitor"] {
        project.script(&format!(".git/hooks/{hook}"), "touch \"$HOME/ran\"");
    }
    project.sh("git config core.fsmonitor .git/hooks/monitor");
    let state = || project.sh("find .git -type f -exec cksum {} + | sort") + &project.files();
    let before = state();

    let repository = project.repository().await;
    let checkpoint = repository.checkpoint(&project.archive).await.unwrap();
    project.objects().await.keep(checkpoint.head.as_ref().unwrap(), &checkpoint.tree).await.unwrap();

    assert_eq!(state(), before);
    assert!(!project.home.path().join("ran").exists());
    let read = format!("GIT_OBJECT_DIRECTORY=~/data/checkpoints/session git cat-file blob {}:a", checkpoint.tree);
    assert_eq!(project.sh(&read), "staged\nmore");
}

#[tokio::test]
async fn a_file_that_was_never_committed_is_in_no_mirror_or_clone_and_goes_with_its_archive() {
    let project = Project::committed("echo 1 > a");
    let turn = project.turn("echo hunter2 > secret").await;
    project.objects().await.keep(&turn.0.tree, &turn.1.tree).await.unwrap();
    project.sh("git init -q --bare ~/mirror; git push -q --mirror ~/mirror; git clone -q . ~/clone");
    let contents =
        project.sh("for copy in . ~/mirror ~/clone; do git -C $copy cat-file --batch-all-objects --batch; done");
    assert!(contents.contains("First") && !contents.contains("hunter2"));
    assert_eq!(project.sh("stat -c %a ~/data/checkpoints/session"), "700");
    project.archive.delete().await.unwrap();
    assert_eq!(project.sh("ls ~/data/checkpoints"), "");
}

#[tokio::test]
async fn a_kept_turn_is_read_and_undone_after_the_commits_around_it_have_been_collected() {
    let project = Project::committed("mkdir d e; echo 1 > d/a; echo 1 > e/b");
    let turn = project.turn("echo 2 > d/a; git commit -qam Second").await;
    project.objects().await.keep(&turn.0.tree, &turn.1.tree).await.unwrap();
    project.sh("echo 2 > e/b; git checkout -q --orphan fresh; git commit -qam Anew; git branch -qD main");
    project.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    assert_eq!(project.changes(&turn).await, ["modified d/a"]);
    project.undo(&turn).await;
    assert_eq!(project.sh("cat d/a e/b"), "1\n2");
}

#[tokio::test]
async fn in_a_repository_that_is_the_home_folder_our_own_data_is_neither_recorded_nor_undone() {
    let mut project = Project::committed("echo 1 > a; mkdir -p .local/holdfast");
    project.archive = holdfast_git::Archive::of(&project.root.join(".local/holdfast"), "session");
    let turn = project.turn("echo 2 > a; echo rows > .local/holdfast/holdfast.db").await;
    assert_eq!(project.changes(&turn).await, ["modified a"]);
}

#[tokio::test]
async fn an_ignored_name_that_is_not_unicode_is_not_read_as_new() {
    let project = Project::committed("echo 'caf*' > .gitignore; echo 1 > $'caf\\xe9'");
    assert_eq!(project.changes(&project.turn(": > .gitignore").await).await, ["modified .gitignore"]);
}

#[tokio::test]
async fn the_patch_of_every_kind_of_change_applies() {
    let project = Project::committed(BEFORE);
    project.sh("git config diff.noprefix true; git config color.ui always; git config diff.external false");
    let turn = project.turn(EVERY_CHANGE).await;
    let after = project.files();
    let patch = project.objects().await.patch(&turn.0, &turn.1).await.unwrap();
    std::fs::write(project.home.path().join("patch"), patch).unwrap();
    project.sh("git reset -q --hard; git clean -qfd; git apply ~/patch");
    assert_eq!(project.files(), after);
}

#[tokio::test]
async fn the_list_knows_renames_binary_files_and_lines() {
    let project = Project::committed(BEFORE);
    let (objects, turn) = (project.objects().await, project.turn(EVERY_CHANGE).await);
    let files = objects.difference(&turn.0, &turn.1).await.unwrap().files;
    let file = |path: &str| files.iter().find(|file| file.path == path).unwrap();
    assert_eq!(file("moved").old_path.as_deref(), Some("long"));
    assert_eq!(file("image").content, FileContent::Binary);
    assert_eq!((file("a b").added, file("gone").removed, file("tool").added), (1, 1, 0));
    assert_eq!(objects.hunks(None, file("line\nbreak").after.as_deref()).await.unwrap(), "@@ -0,0 +1 @@\n+2\n");
    assert!(objects.hunks(Some("--output=x"), None).await.is_err());
}

#[tokio::test]
async fn ignored_and_very_large_files_are_left_out_and_never_read_as_new_or_deleted() {
    let project = Project::committed("printf '.env\\nbuild/\\n' > .gitignore; echo small > grows");
    let large = format!("truncate -s {}", LARGEST_FILE + 1);
    project.sh(&format!("echo key > .env; mkdir build; echo o > build/o; {large} shrinks"));
    let turn = project.turn(&format!("echo log > .gitignore; echo l > log; {large} grows new; echo s > shrinks")).await;
    assert_eq!(project.changes(&turn).await, ["modified .gitignore"]);
    assert_eq!(turn.1.too_large, ["grows", "new"]);

    project.plan(&turn).await.apply().await.unwrap();
    assert_eq!(
        project.sh("cat .env build/o shrinks log; stat -c %s grows"),
        format!("key\no\ns\nl\n{}", LARGEST_FILE + 1)
    );
}

#[tokio::test]
async fn an_edit_of_the_same_size_in_the_same_second_is_seen() {
    let project = Project::committed("echo 1 > a");
    assert_eq!(project.changes(&project.turn("echo 2 > a").await).await, ["modified a"]);
}

#[tokio::test]
async fn it_works_with_no_commit_a_locked_index_a_conflict_a_pipe_and_a_repository_inside() {
    let empty = Project::new("");
    assert_eq!(empty.changes(&empty.turn("echo 1 > a").await).await, ["added a"]);

    let project = Project::committed("echo 1 > a; echo 1 > b; mkdir d; echo 1 > d/x");
    project.sh(
        "git switch -qc other; echo 2 > a; git commit -qam Other; git switch -q main; echo 3 > a; git commit -qam Main",
    );
    project.sh("git rebase other || touch .git/index.lock");
    let turn = project.turn("echo 4 > a; rm b; mkfifo b; git init -q inner; mv d e; ln -s e d").await;
    assert_eq!(project.changes(&turn).await, ["modified a", "deleted b", "added d", "renamed e/x"]);
}
