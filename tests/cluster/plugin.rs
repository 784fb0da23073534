//! The plugin's online verbs, as a user or a pipeline runs them.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use rota::api::{CronState, Phase, WorkerState};
use serde_json::{Value, json};

use crate::support::{IMAGE, Test, assert_says, program, until};

struct Said {
    code: i32,
    out: String,
    err: String,
}

fn start(t: &Test, line: &str) -> Child {
    let mut command = Command::new(program("kubectl-rota"));
    command.args(["-n", &t.namespace]).args(line.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

fn finish(child: Child) -> Said {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Said { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

#[track_caller]
fn rota(t: &Test, line: &str, code: i32) -> Said {
    let said = finish(start(t, line));
    assert_eq!(said.code, code, "{line}\n{}{}", said.out, said.err);
    said
}

#[test]
fn a_waited_run_streams_each_attempt_and_exits_with_the_jobs_code() {
    let t = Test::new();
    let spec = json!({"retries": 1, "retryDelay": "1s", "timeZone": "Asia/Tokyo"});
    t.cron("job", spec, "echo $ROTA_ATTEMPT $ROTA_SCHEDULED_TIME; printf 'no end'; exit 7");
    t.cron("fine", json!({}), "true");
    let [first, second] = [1, 2].map(|attempt| format!("{attempt} 2026-02-28T15:00:00Z\nno end"));
    assert_eq!(rota(&t, "run job --wait --for 2026-03-01", 7).out, first.clone() + &second);

    assert_eq!(rota(&t, "logs job", 0).out, second);
    assert_eq!(rota(&t, "logs job --run 1 --attempt 1", 0).out, first);
    assert_says(&rota(&t, "logs job --attempt 3", 1).err, &["only 2 attempts"]);
    let runs: Value = serde_json::from_str(&rota(&t, "runs job -o json", 0).out).unwrap();
    assert_eq!([&runs[0]["attempts"], &runs[0]["exitCode"]], [2, 7]);
    assert!(runs[0]["lateSeconds"].as_i64().unwrap() < 3600);
    assert_says(&rota(&t, "describe job", 0).out, &["The last run failed", "exited with code 7"]);
    let failing = rota(&t, "list --failing", 0).out;
    assert!(failing.contains("✗") && !failing.contains("fine") && !failing.contains('\x1b'), "{failing}");

    let pod = t.finished("job", 1).pod.unwrap();
    t.delete("Pod", &pod);
    until("the pod is gone", || t.get("Pod", &pod).is_none());
    assert_says(&rota(&t, "logs job", 1).err, &["is gone"]);
}

#[test]
fn the_kubelets_complaint_about_a_removed_container_is_not_the_jobs_output() {
    let t = Test::new();
    t.cron("job", json!({}), "echo own; hold");
    t.run_now("job");
    let pod = t.run_when("job", "a start", |run| run.phase == Phase::Running).pod.unwrap();
    until("the job has written", || rota(&t, "logs job", 0).out == "own\n");
    // The kubelet removes the container of a pod that is deleted while it runs, and the finalizer keeps the pod.
    t.patch("Pod", &pod, &json!({"metadata": {"finalizers": ["rota.dev/test"]}}));
    t.delete("Pod", &pod);
    until("the container is removed", || rota(&t, "logs job", 0).out != "own\n");
    for line in ["logs job", "logs job -f"] {
        let said = rota(&t, line, 0);
        assert_eq!(said.out, "");
        assert_says(&said.err, &["no longer has"]);
    }
    t.patch("Pod", &pod, &json!({"metadata": {"finalizers": null}}));
}

#[test]
fn a_skip_is_reported_at_once_and_a_stopped_run_is_no_success() {
    let t = Test::new();
    t.cron("job", json!({}), "hold");
    let waiting = start(&t, "run job --wait");
    t.started("job", 1);
    assert_says(&rota(&t, "run job --wait", 125).err, &["nothing was run"]);
    rota(&t, "run job", 125);
    assert_says(&rota(&t, "stop job --wait", 0).out, &["run 1", "stopped"]);
    assert_ne!(finish(waiting).code, 0);
    assert!(matches!(&t.ledger("job").0[..], [process] if process.exit_code == Some(0)));
    assert_says(&rota(&t, "stop job", 1).err, &["no run under way"]);
}

#[test]
fn requests_made_at_once_each_get_one_run() {
    let t = Test::new();
    t.cron("job", json!({"concurrencyPolicy": "Allow", "history": {"succeededPods": 9}}), "echo $ROTA_RUN");
    let clients = [(); 4].map(|()| start(&t, "run job --wait"));
    let mut results = clients.map(finish).map(|said| (said.code, said.out));
    results.sort();
    assert_eq!(results, [1, 2, 3, 4].map(|number| (0, format!("{number}\n"))));
    assert_eq!(t.ledger("job").0.len(), 4);
}

#[test]
fn a_wait_that_gets_no_answer_leaves_no_run_behind() {
    let t = Test::without_operator();
    t.cron("job", json!({}), "true");
    assert_says(&rota(&t, "run job --wait", 125).err, &["withdrawn"]);
    t.start_operator(&[]);
    assert_eq!(t.cron_in("job", CronState::Idle).runs, []);
}

#[test]
fn a_pause_by_selector_outlasts_an_apply() {
    let t = Test::without_operator();
    let manifest = json!({
        "apiVersion": "rota.dev/v1alpha1", "kind": "CronService",
        "metadata": {"name": "same", "labels": {"team": "a"}}, "spec": {"image": IMAGE},
    });
    let file = t.directory.join("job.json");
    std::fs::write(&file, manifest.to_string()).unwrap();
    let apply = || t.kubectl(&["apply", "--server-side", "--field-manager=gitops", "-f", file.to_str().unwrap()]);
    let paused = |kind| t.get(kind, "same").unwrap()["spec"]["suspend"] == true;
    apply();
    t.create("Worker", "same", json!({"spec": {"image": IMAGE}}));

    assert_says(&rota(&t, "pause same", 1).err, &["cronservice/same", "worker/same"]);
    assert_says(&rota(&t, "pause --selector=", 1).err, &["--all"]);
    rota(&t, "pause -l team=b", 1);
    assert_eq!(rota(&t, "pause -l team=a", 0).out, "cronservice/same paused\n");
    apply();
    assert_eq!([paused("CronService"), paused("Worker")], [true, false]);
    assert!(t.get("CronService", "same").unwrap()["metadata"]["managedFields"].to_string().contains("rota-cli"));
    rota(&t, "resume cronservice/same", 0);
    assert!(!paused("CronService"));
    assert_says(&rota(&t, "describe other", 1).err, &["no CronService or Worker named other"]);
    assert_eq!(rota(&t, &format!("__complete -- logs -n {} sa", t.namespace), 0).out.lines().next(), Some("same"));
}

#[test]
fn a_workers_log_is_followed_through_a_restart_until_the_pipe_closes() {
    let t = Test::new();
    t.worker(
        "feed",
        json!({"replicas": 2, "minReady": "0s"}),
        "echo up $process; hold gate; while :; do echo more; nap 1; done",
    );
    t.started("feed", 2);
    t.worker_in("feed", WorkerState::Running);
    let mut following = start(&t, "logs feed -f");
    let mut lines = BufReader::new(following.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut seen: Vec<_> = lines.by_ref().take(2).collect();
    seen.sort();
    assert_eq!(rota(&t, "logs feed --tail 1", 0).out, seen.join("\n") + "\n");

    rota(&t, "restart feed", 0);
    seen.extend(lines.by_ref().take(2));
    seen.sort();
    seen.dedup();
    assert_eq!(seen.iter().map(|line| &line[..6]).collect::<Vec<_>>(), ["[0] up", "[0] up", "[1] up", "[1] up"]);
    drop(lines);
    t.open("gate");
    let said = finish(following);
    assert!(said.code == 141 && !said.err.contains("error"), "{} {}", said.code, said.err);
}

#[test]
fn render_and_usage_go_by_the_last_complete_rollout() {
    let t = Test::new();
    let container = |image: &str, memory: &str| {
        let resources = json!({"requests": {"memory": memory}});
        json!({"name": "app", "image": image, "command": ["sleep", "600"], "ports": [{"containerPort": 80}], "resources": resources})
    };
    let template = |container| json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container], "terminationGracePeriodSeconds": 1}});
    let spec = json!({"selector": {"matchLabels": {"app": "web"}}, "template": template(container(IMAGE, "64Mi"))});
    t.create("Deployment", "web", json!({"spec": spec}));
    t.create("CronService", "job", json!({"spec": {"attachTo": {"name": "web"}, "startCommand": "true"}}));
    t.cron_in("job", CronState::Idle);
    t.patch("Deployment", "web", &json!({"spec": {"paused": true, "template": template(container("next:2", "1Gi"))}}));

    let rendered = rota(&t, "render job -o json", 0);
    assert_says(&rendered.err, &["leaves out", "port"]);
    let pod: Value = serde_json::from_str(&rendered.out).unwrap();
    rota(&t, "run job --wait", 0);
    let run = t.finished("job", 1);
    let real = t.get("Pod", &run.pod.unwrap()).unwrap();
    for field in ["name", "image", "command", "resources"] {
        assert_eq!(pod["spec"]["containers"][0][field], real["spec"]["containers"][0][field]);
    }
    assert_eq!((run.phase, run.image.as_deref()), (Phase::Succeeded, Some(IMAGE)));

    t.create("Worker", "feed", json!({"spec": {"attachTo": {"name": "gone"}}}));
    let usage = rota(&t, "usage --memory-price 2 -o json", 1);
    assert_says(&usage.err, &["worker/feed is not counted"]);
    assert_eq!(serde_json::from_str::<Value>(&usage.out).unwrap()[1]["memoryGiB"], 0.0625);
}
