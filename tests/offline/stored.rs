//! What each release stored must open, whole, in this one. `tests/fixtures/stored` has a file for each format.

use std::fs;

use rota::{
    api::{CronService, Worker},
    plan::{World, plan_worker},
    pod::{Snapshot, hash},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

fn stored(kind: &str) -> Vec<Value> {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/stored")).unwrap();
    let texts = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    let objects = texts.flat_map(|text| serde_saphyr::from_multiple::<Value>(&text).unwrap());
    let found: Vec<_> = objects.filter(|object| object["kind"] == kind).collect();
    assert!(!found.is_empty(), "no {kind} is stored");
    found
}

#[track_caller]
fn open_whole<T: DeserializeOwned + Serialize>(stored: &Value) -> T {
    let opened: T = serde_json::from_str(&stored.to_string()).unwrap();
    assert_eq!(&json!(opened), stored);
    opened
}

#[test]
fn a_stored_cron_service_opens_whole_and_is_valid() {
    for object in stored("CronService") {
        assert_eq!(open_whole::<CronService>(&object).check().err(), None);
    }
}

#[test]
fn a_stored_worker_opens_whole_and_keeps_its_version_so_that_no_replica_restarts() {
    for object in stored("Worker") {
        let mut worker: Worker = open_whole(&object);
        let version = std::mem::take(&mut worker.status.version);
        assert_eq!(plan_worker(&worker, &worker.check(), World::default()).status.unwrap().version, version);
    }
}

#[test]
fn a_stored_revision_opens_whole_and_keeps_its_name() {
    for object in stored("ControllerRevision") {
        let data: Snapshot = open_whole(&object["data"]);
        assert_eq!(format!("report-{}", hash(&("report-uid", data))), object["metadata"]["name"]);
    }
}
