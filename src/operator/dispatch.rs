//! The loop that plans what has changed or come due, and starts the most urgent work that there is room for.

use std::{rc::Rc, time::Duration};

use jiff::Timestamp;
use tokio::task::{spawn_local, yield_now};

use super::{
    Operator,
    cache::{Cache, Key},
    events, execute, planning,
};
use crate::plan::Urgency;

/// Plans in progress. Each has one request in flight, or takes turns at as many again for all of them together.
pub const MOST_IN_FLIGHT: usize = 32;
/// Work that can wait leaves the rest free for what is due.
const MOST_UNHURRIED: usize = 16;
/// Entries planned before the watches and the requests get a turn.
const BATCH: usize = 32;
/// How soon a step of the wall clock is noticed.
const GLANCE: Duration = Duration::from_millis(500);

pub async fn run(operator: &Rc<Operator>) {
    let mut led = false;
    loop {
        let leads = operator.leads() && operator.unsynced.get() == 0;
        if leads && !led {
            tracing::info!(resources = operator.cache.borrow().entries.len(), "scheduling");
            operator.cache.borrow_mut().touch_all();
        } else if led && !leads {
            tracing::warn!("no longer the leader");
            operator.notifier.stand_down();
        }
        led = leads;
        if leads && step(operator) {
            yield_now().await;
            continue;
        }
        let next = operator.cache.borrow().timers.next().filter(|_| leads);
        let wait = next.map_or(GLANCE, |next| next.duration_since(Timestamp::now()).try_into().unwrap_or_default());
        drop(tokio::time::timeout(wait.min(GLANCE), operator.stirred.notified()).await);
    }
}

/// Lets work in flight end, and sends the Events that are left.
pub async fn drain(operator: &Rc<Operator>) {
    loop {
        send_events(operator);
        if operator.in_flight.get() == 0 {
            return;
        }
        operator.stirred.notified().await;
    }
}

/// Returns whether there is more to plan.
fn step(operator: &Rc<Operator>) -> bool {
    let cache = &mut *operator.cache.borrow_mut();
    // What has come due goes ahead of what has merely changed.
    for key in cache.timers.take_due(Timestamp::now()).into_iter().rev() {
        if let Some(entry) = cache.entries.get_mut(&key) {
            (entry.work.timer, entry.work.dirty) = (None, true);
            cache.dirty.push_front(key);
        }
    }
    for _ in 0..BATCH {
        let Some(key) = cache.dirty.pop_front() else { break };
        if cache.entries.get_mut(&key).is_some_and(|entry| std::mem::take(&mut entry.work.dirty)) {
            consider(operator, cache, &key, false);
        }
    }
    while let Some(lane) = cache.lanes.first().filter(|lane| has_room(operator, *lane))
        && let Some(key) = cache.lanes.pop(lane)
    {
        if cache.entries.get_mut(&key).is_some_and(|entry| entry.work.lane.take_if(|own| *own == lane).is_some()) {
            consider(operator, cache, &key, true);
        }
    }
    if cache.lanes.first().is_none() {
        send_events(operator);
    }
    !cache.dirty.is_empty()
}

fn has_room(operator: &Operator, urgency: Urgency) -> bool {
    operator.in_flight.get() < if urgency == Urgency::Due { MOST_IN_FLIGHT } else { MOST_UNHURRIED }
}

/// Plans an entry. Its work starts if it has waited its turn or need not; otherwise it joins a lane.
fn consider(operator: &Rc<Operator>, cache: &mut Cache, key: &Key, its_turn: bool) {
    let (now, resources) = (Timestamp::now(), cache.entries.len());
    // A running entry is planned again when it ends, and one in the first lane when its turn comes.
    let Some(entry) = cache.entries.get_mut(key).filter(|it| !it.work.running && it.work.lane != Some(Urgency::Due))
    else {
        return;
    };
    entry.work.awaits.take_if(|(writes, _)| entry.seen.covers(*writes));
    if entry.work.awaits.take_if(|(_, patience)| *patience <= now).is_some() {
        operator.suspect_watches();
    }
    entry.work.rests_until.take_if(|until| *until <= now);
    if let Some(until) = entry.work.awaits.map(|(_, patience)| patience).or(entry.work.rests_until) {
        return cache.set_timer(key, Some(until));
    }
    let Some(job) = planning::plan(operator, key, entry, resources, now) else { return };
    let (wake, urgency) = (job.plan.wake, job.plan.urgency);
    if !job.has_work() {
        entry.work.lane = None;
    } else if its_turn || (has_room(operator, urgency) && cache.lanes.first().is_none_or(|first| urgency < first)) {
        (entry.work.running, entry.work.lane) = (true, None);
        start(operator, execute::run(operator.clone(), job));
    } else if entry.work.lane.is_none_or(|lane| urgency < lane) {
        entry.work.lane = Some(urgency);
        cache.lanes.push(urgency, key.clone());
    }
    cache.set_timer(key, wake);
}

fn send_events(operator: &Rc<Operator>) {
    while has_room(operator, Urgency::Record)
        && let Some(event) = operator.events.borrow_mut().pop()
    {
        start(operator, events::send(operator.clone(), event));
    }
}

fn start(operator: &Rc<Operator>, work: impl Future<Output = ()> + 'static) {
    let operator = operator.clone();
    operator.in_flight.update(|count| count + 1);
    spawn_local(async move {
        work.await;
        operator.in_flight.update(|count| count - 1);
        operator.stirred.notify_one();
    });
}
