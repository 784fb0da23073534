//! Carries out a plan in its order, and decides when the entry is next planned.

use std::{cell::Cell, rc::Rc, time::Duration};

use futures::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};

use super::{
    Operator, actions,
    cache::{Memo, Progress},
    client::Error,
    dispatch::MOST_IN_FLIGHT,
    planning::Job,
    status::{self, NewStatus},
};
use crate::plan::Action;

/// How long the watches may take to deliver the operator's own write before they are suspected.
const ECHO_PATIENCE: SignedDuration = SignedDuration::from_secs(3);
const FIRST_BACK_OFF: SignedDuration = SignedDuration::from_millis(50);
const LONGEST_BACK_OFF: SignedDuration = SignedDuration::from_secs(15);
/// Plans that may follow one another with no news from a watch. More than that is a loop.
const PATIENT_PLANS: u32 = 3;
/// A large Worker's status is large, and changes with each of its pods.
const REST_PER_REPLICA: SignedDuration = SignedDuration::from_millis(1);

/// A job in progress.
pub struct Execution<'a> {
    pub operator: &'a Rc<Operator>,
    pub job: &'a Job,
    pub wrote: Cell<Progress>,
    failed: Cell<bool>,
    /// Set by a failure that the job's other requests would meet too.
    halted: Cell<bool>,
    retry_after: Cell<Option<Duration>>,
}

pub async fn run(operator: Rc<Operator>, mut job: Job) {
    let (mut before, status) = (std::mem::take(&mut job.plan.before), job.plan.status.take());
    let execution = Execution {
        operator: &operator,
        job: &job,
        wrote: Cell::default(),
        failed: Cell::default(),
        halted: Cell::default(),
        retry_after: Cell::default(),
    };
    if status.is_some() && execution.memo(|memo| memo.status_refused) == Some(true) {
        before.retain(|action| !matches!(action, Action::Create(_)));
    }
    execution.take(&before).await;
    let replicas = if let Some(NewStatus::Worker(status)) = &status { status.instances.len() } else { 0 };
    let stored = match status {
        Some(status) => {
            status::write(&execution, status).await.map_err(|error| execution.fail("status", &error)).is_ok()
        }
        None => true,
    };
    if stored {
        operator.record_events(&job);
        execution.halted.set(false);
        execution.take(&job.plan.after).await;
    }
    // Holding the place in flight slows the whole operator down, as the API server asked.
    if let Some(wait) = execution.retry_after.get() {
        tokio::time::sleep(wait).await;
    }
    execution.finish(REST_PER_REPLICA * i32::try_from(replicas / 10 * 10).unwrap_or_default());
}

impl Execution<'_> {
    async fn take(&self, actions: &[Action]) {
        let take = async |action| {
            let _turn = if actions.len() > 1 { Some(self.operator.bulk.acquire().await) } else { None };
            if !self.halted.get()
                && let Err(error) = actions::take(self, action).await
            {
                self.fail(actions::verb(action), &error);
            }
        };
        stream::iter(actions).for_each_concurrent(MOST_IN_FLIGHT, take).await;
    }

    fn fail(&self, step: &str, error: &Error) {
        let key = &self.job.key;
        let (kind, namespace, name) = (key.sort.kind(), &*key.namespace, &*key.name);
        self.failed.set(true);
        // The cache is behind, and a watch is about to say how.
        if matches!(error.code(), Some(404 | 409)) {
            return tracing::debug!(kind, namespace, name, step, %error, "overtaken");
        }
        self.halted.set(true);
        self.retry_after.update(|wait| wait.max(error.retry_after()));
        tracing::warn!(kind, namespace, name, step, %error, "failed, and will be retried");
    }

    /// Reads or changes what is known of the job's generation, unless that has passed.
    pub fn memo<T>(&self, change: impl FnOnce(&mut Memo) -> T) -> Option<T> {
        let mut cache = self.operator.cache.borrow_mut();
        let entry = cache.entries.get_mut(&self.job.key)?;
        let stored = entry.resource.as_ref()?;
        (stored.uid() == self.job.uid && stored.generation() == self.job.generation).then(|| change(&mut entry.memo))
    }

    fn finish(&self, rest: SignedDuration) {
        let (key, now) = (&self.job.key, Timestamp::now());
        let fruitless = self.operator.change(|cache| {
            let Some(entry) = cache.entries.get_mut(key) else { return 0 };
            let work = &mut entry.work;
            let news = work.fruitless == 0 && (entry.version != self.job.version || entry.seen != self.job.seen);
            (work.running, work.fruitless) = (false, work.fruitless + 1);
            work.awaits = Some((self.wrote.get(), now + ECHO_PATIENCE));
            work.rests_until = Some(now + rest);
            let fruitless = work.fruitless;
            if news || (!self.failed.get() && fruitless <= PATIENT_PLANS) {
                cache.touch(key);
            } else {
                let back_off = (FIRST_BACK_OFF * (1 << (fruitless - 1).min(10))).min(LONGEST_BACK_OFF);
                let retry = now + back_off.mul_f64(0.75 + fastrand::f64() / 2.0);
                cache.set_timer(key, Some(self.job.plan.wake.map_or(retry, |wake| wake.min(retry))));
            }
            fruitless
        });
        // Being overtaken again and again, with no word of by what, is the mark of a stalled watch.
        if fruitless > PATIENT_PLANS + 2 && self.failed.get() && !self.halted.get() {
            self.operator.suspect_watches();
        }
    }
}
