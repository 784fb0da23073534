//! Lets a Worker that a quota has refused wait, with no calls, until a quota of its namespace changes.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use jiff::{SignedDuration, Timestamp};

use super::{
    Operator,
    cache::{Key, Memo},
    client::{Head, collection},
    watch::{self, Feed},
};

/// Refusals that get the usual back-off first. The API server's own view of a quota can lag the operator's.
const EAGER_TRIES: u32 = 2;
/// A pod can also come to fit because a LimitRange or a webhook has changed, and those are not watched.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(1);
/// A quota changes with every pod of its namespace, so changes are gathered for this long.
const GATHER: SignedDuration = SignedDuration::from_secs(2);

#[derive(Default)]
pub struct Waiting {
    by_namespace: HashMap<Rc<str>, HashSet<Key>>,
    /// Quotas are watched from the first refusal.
    watched: bool,
}

/// Notes a refusal. Returns how long to wait if it is a quota's, and only a change of the quota is worth a try.
pub fn wait(operator: &Rc<Operator>, key: &Key, memo: &Memo, message: &str) -> Option<SignedDuration> {
    if !message.contains("exceeded quota") {
        return None;
    }
    let mut waiting = operator.waiting_for_quota.borrow_mut();
    waiting.by_namespace.entry(key.namespace.clone()).or_default().insert(key.clone());
    if !std::mem::replace(&mut waiting.watched, true) {
        watch::start(operator, &Quotas);
    }
    (memo.refusals >= EAGER_TRIES).then_some(LONGEST_WAIT)
}

#[derive(Clone)]
struct Quotas;

impl Feed for Quotas {
    /// The namespace.
    type Item = String;
    const CHANGES_ONLY: bool = true;

    fn path(&self, namespace: Option<&str>) -> String {
        collection("v1", namespace, "resourcequotas") + "?"
    }

    fn parse(&self, _: &Operator, object: &str) -> serde_json::Result<(u64, String)> {
        let Head { metadata } = serde_json::from_str(object)?;
        Ok((metadata.version(), metadata.namespace))
    }

    fn apply(&self, operator: &Rc<Operator>, namespace: String, _: bool) {
        let keys = operator.waiting_for_quota.borrow_mut().by_namespace.remove(&*namespace);
        try_soon(operator, keys.into_iter().flatten());
    }

    fn replace(&self, operator: &Rc<Operator>, _: Option<&str>, _: Vec<String>, _: u64) {
        let keys = std::mem::take(&mut operator.waiting_for_quota.borrow_mut().by_namespace);
        try_soon(operator, keys.into_values().flatten());
    }
}

fn try_soon(operator: &Operator, keys: impl Iterator<Item = Key>) {
    let soon = Timestamp::now() + GATHER;
    operator.change(|cache| {
        for key in keys {
            if let Some(Memo { refusal: Some(refusal), refusals, .. }) =
                cache.entries.get_mut(&key).map(|it| &mut it.memo)
            {
                (refusal.retry_at, *refusals) = (refusal.retry_at.min(soon), EAGER_TRIES - 1);
                cache.touch(&key);
            }
        }
    });
}
