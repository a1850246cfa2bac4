use crate::project::{BEFORE, EVERY_CHANGE, Project, conflicts};

#[tokio::test]
async fn every_kind_of_change_is_undone_and_the_undo_can_be_undone() {
    let project = Project::committed(BEFORE);
    project.sh("echo mine >> 'a b'; git add 'a b'; echo unstaged >> 'a b'; chmod 600 'a b'");
    let (before, index) = (project.files(), project.sh("cksum .git/index"));
    let turn = project.turn(EVERY_CHANGE).await;
    let after = project.files();

    let undo = project.plan(&turn).await;
    undo.apply().await.unwrap();
    assert_eq!((project.files(), project.sh("cksum .git/index")), (before, index));
    assert_eq!(project.plan(&turn).await.files().count(), 0);

    project.plan(&(undo.now.clone(), undo.result())).await.apply().await.unwrap();
    assert_eq!(project.files(), after);
}

#[tokio::test]
async fn a_later_edit_on_other_lines_survives() {
    let project = Project::committed("seq 20 > a");
    let turn = project.turn("sed -i s/^2$/agent/ a").await;
    project.sh("sed -i s/^19$/user/ a");
    project.plan(&turn).await.apply().await.unwrap();
    assert_eq!(project.sh("cat a"), project.sh("seq 20 | sed s/^19$/user/"));
}

#[tokio::test]
async fn whatever_is_in_the_way_is_named_and_nothing_changes() {
    let cases = [
        ("echo agent > a", "echo user > a", "a"),
        ("echo agent > new", "echo user >> new", "new"),
        ("echo agent > a", "rm a", "a"),
        ("rm a", "echo user > a", "a"),
        ("rm a", "mkdir a; echo user > a/inside", "a/inside"),
        ("rm a", "mkdir a; echo user > a/x.log", "a"),
        ("rm -r d", "echo user > d", "d"),
        ("rm -r d", "echo user > d; echo /d >> .git/info/exclude", "d/x"),
        ("git rm -q a", "echo user > a; echo a >> .git/info/exclude", "a"),
        ("rm a", "truncate -s 11M a", "a"),
    ];
    for (agent, user, named) in cases {
        let project =
            Project::committed("echo 1 > a; echo 1 > other; mkdir d; echo 2 > d/x; echo '*.log' > .gitignore");
        let turn = project.turn(&format!("{agent}; echo 2 > other")).await;
        project.sh(user);
        let (before, undo) = (project.files(), project.plan(&turn).await);
        assert_eq!(conflicts(&undo), [named], "{agent}, then {user}");
        assert_eq!(undo.apply().await.unwrap_err().detail.unwrap(), named);
        assert_eq!(project.files(), before);
    }
}

#[tokio::test]
async fn an_edit_between_the_plan_and_the_undo_stops_all_of_it() {
    let project = Project::committed("echo 1 > a; echo 1 > z");
    let undo = project.plan(&project.turn("echo 2 > a; echo 2 > z").await).await;
    project.sh("echo 3 > z");
    assert!(undo.apply().await.unwrap_err().detail.unwrap().contains("'z'"));
    assert_eq!(project.sh("cat a z"), "2\n3");
}

#[tokio::test]
async fn undoing_several_turns_keeps_what_the_user_did_between_them() {
    let project = Project::committed("seq 30 > a");
    let first = project.turn("sed -i s/^2$/first/ a; echo 1 > brief").await;
    project.sh("sed -i s/^15$/user/ a; echo mine > notes");
    let second = project.turn("sed -i s/^29$/second/ a; rm brief").await;
    let spans = [(&second.0, &second.1), (&first.0, &first.1)];
    project.repository().await.plan_undo(&project.archive, &spans, |_| true).await.unwrap().apply().await.unwrap();
    assert_eq!(project.sh("ls; cat a"), project.sh("echo a; echo notes; seq 30 | sed s/^15$/user/"));
}

#[tokio::test]
async fn line_endings_that_git_would_convert_come_back_as_they_were() {
    let project =
        Project::committed("echo '* text=auto' > .gitattributes; printf 'one\\r\\ntwo\\r\\n' > dos; echo a > unix");
    let before = project.files();
    let turn = project.turn("printf 'three\\r\\n' >> dos; echo b >> unix").await;
    project.plan(&turn).await.apply().await.unwrap();
    assert_eq!(project.files(), before);
}

#[tokio::test]
async fn private_files_and_folders_come_back_private() {
    for agent in [
        "rm -r tracked untracked tool keys shared",
        "mv tracked moved; mv keys open; chmod 755 open",
        "for file in tracked untracked tool; do echo new > next; mv next $file; done",
        "mv keys/deep/id keys/deep/other",
    ] {
        let project =
            Project::committed("mkdir -p keys/deep; seq 9 | tee tracked tool shared > keys/deep/id; chmod +x tool");
        project.sh("echo key > untracked; chmod 600 tracked keys/deep/id; chmod 400 untracked; chmod 700 tool keys; chmod 664 shared");
        let before = project.files();
        let turn = project.turn(agent).await;
        project.undo(&turn).await;
        assert_eq!(project.files(), before, "{agent}");
    }
}

#[tokio::test]
async fn a_program_can_still_be_run_after_an_undo_where_git_overlooks_that() {
    let project = Project::committed("git config core.fileMode false; seq 9 | tee edited gone > plain");
    project.sh("git update-index --chmod=+x plain; echo 1 > untracked; chmod 755 edited gone untracked");
    let before = project.files();
    let turn = project.turn("echo more | tee -a edited >> plain; rm gone untracked").await;
    project.undo(&turn).await;
    assert_eq!(project.files(), before);
}

#[tokio::test]
async fn a_file_made_private_since_stays_so_and_a_redo_brings_a_private_one_back_private() {
    let project = Project::committed("echo 1 > a");
    let turn = project.turn("echo 2 > a; umask 077; echo key > new").await;
    project.sh("chmod 600 a");
    let undo = project.plan(&turn).await;
    undo.apply().await.unwrap();
    project.undo(&(undo.now.clone(), undo.result())).await;
    assert_eq!(project.sh("stat -c %a a new"), "600\n600");
}
