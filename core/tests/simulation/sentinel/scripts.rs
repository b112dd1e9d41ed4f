//! The programs that events set off.

use super::*;

#[test]
fn warnings_and_changes_of_primary_reach_the_scripts() {
    let mut world =
        usual("sentinel notification-script m /exit/0; sentinel client-reconfig-script m /exit/00");
    world.run("b CONFIG SET replica-priority 1 => OK\ns1 SENTINEL FAILOVER m => OK\n+3000ms");
    for (sentinel, part) in [(S1, "leader"), (S1 + 1, "observer")] {
        let runs = file_of(&world, sentinel, RUNS_FILE);
        let count = |line: &str| runs.lines().filter(|run| *run == line).count();
        assert_eq!(count("/exit/0 +switch-master|m 10.0.0.1 6379 10.0.0.2 6379"), 1);
        assert_eq!(count(&format!("/exit/00 m|{part}|start|10.0.0.1|6379|10.0.0.2|6379")), 1);
        assert!(!runs.contains("+slave|"), "{runs}");
    }
}

#[test]
fn a_script_is_run_again_if_it_asks_to_be_or_is_killed() {
    let cases = [("/exit/1", 10, "0 1"), ("/exit/2", 1, "0 2"), ("/hang", 10, "9 0")];
    for (path, runs, ending) in cases {
        let mut world = World::new(1);
        let sentinel = world.add_program("s1", SENTINEL, "sentinel deny-scripts-reconfig no");
        let listener = listen(&mut world, sentinel);
        world.run(&format!(
            r#"s1 SENTINEL DEBUG script-retry-delay 10 script-max-runtime 500 => OK
            s1 SENTINEL MONITOR m 10.0.0.9 6379 1 => OK
            s1 SENTINEL SET m notification-script /absent => (error) ERR Notification script seems non existing or non executable
            s1 SENTINEL SET m notification-script {path}; SENTINEL PENDING-SCRIPTS => OK; [["argv", ["{path}", "+set", …], "flags", "scheduled", "pid", "0", "run-delay", "0", "retry-num", "0"]]
            +20000ms
            s1 SENTINEL PENDING-SCRIPTS => []"#
        ));
        assert_eq!(file_of(&world, sentinel, RUNS_FILE).lines().count(), runs);
        assert_eq!(
            events(&mut world, listener).pop(),
            Some(format!("-script-error {path} {ending}"))
        );
    }
}

#[test]
fn the_queue_is_bounded() {
    let mut world = watched(1, "", &format!("{WATCH}; sentinel notification-script m /hang"));
    world.call(S1, &format!("SENTINEL SET m{}", " quorum 2".repeat(300)));
    world.run("+200ms\ns1 info sentinel_running_scripts => 16\ns1 info sentinel_scripts_queue_length => 256");
}
