//! The slots and requests of one CronService, each of which must be accounted for exactly once.

use std::collections::BTreeMap;

use rota::{
    api::{CronService, CronServiceStatus, Run, Trigger},
    plan::Event,
};

use super::Verdict;
use crate::model::{Millis, millis, time};

/// A slot, or a request by its scheduled time.
pub type Occasion = (bool, Millis);

pub fn occasion(trigger: Trigger, scheduled_time: jiff::Timestamp) -> Occasion {
    (trigger == Trigger::Manual, millis(scheduled_time))
}

/// The schedule in force. Slots of `@every` are worked out here, apart from Rota; scenarios check the others.
#[derive(Clone, Debug, Default, PartialEq)]
struct Timetable {
    text: Option<String>,
    period: Option<Millis>,
    zone: String,
}

impl Timetable {
    fn of(resource: &CronService) -> Self {
        let text = resource.spec.schedule.clone().filter(|_| !resource.spec.suspend);
        let seconds = |text: &str| text.strip_prefix("@every ")?.strip_suffix('s')?.parse::<i64>().ok();
        let period = text.as_deref().and_then(seconds).map(|seconds| seconds * 1000);
        Self { text, period, zone: resource.spec.zone().into() }
    }
}

/// A time in which Rota knew of one timetable.
struct Span {
    timetable: Timetable,
    /// Slots in (`allowed.0`, `allowed.1`] may run, and those in (`owed.0`, `owed.1`] must be accounted for.
    allowed: (Millis, Millis),
    owed: (Millis, Millis),
}

impl Span {
    fn slots(&self, after: Millis, until: Millis) -> impl Iterator<Item = Millis> {
        let slots = self.timetable.period.map(|period| {
            let first = after + period - time(after).as_millisecond().rem_euclid(period);
            (first..=until).step_by(period.try_into().unwrap())
        });
        slots.into_iter().flatten()
    }
}

#[derive(Default)]
pub struct Ledger {
    timetable: Timetable,
    edited_at: Millis,
    spans: Vec<Span>,
    /// The number of the run for each occasion, or none for a skip.
    pub entries: BTreeMap<Occasion, Option<i64>>,
    requests: Vec<Millis>,
}

impl Ledger {
    pub fn edited(&mut self, resource: &CronService, now: Millis, clocks_lied: bool) {
        let timetable = Timetable::of(resource);
        if timetable != self.timetable && resource.unreadable_spec.is_none() {
            // Kubernetes keeps a creation time in whole seconds.
            (self.timetable, self.edited_at) = (timetable, now - now % 1000);
            if let Some(span) = self.spans.last_mut() {
                let cursor = resource.status.cursor.as_ref().map_or(0, |cursor| millis(cursor.time));
                span.owed.1 = span.owed.1.min(if clocks_lied { cursor } else { now });
            }
        }
    }

    /// Whether `slot` belongs to a timetable, and came after the edit that set it.
    pub fn allows(&self, slot: Millis) -> bool {
        self.spans.iter().any(|span| {
            (span.timetable.period.is_none() || span.slots(slot - 1, slot).next().is_some())
                && span.timetable.text.is_some()
                && span.allowed.0 < slot
                && slot <= span.allowed.1
        })
    }

    pub fn stored(
        &mut self,
        old: &CronServiceStatus,
        new: &CronService,
        events: &[Event],
        seen: Millis,
        rescheduled: Option<Millis>,
    ) -> Verdict {
        let status = &new.status;
        let cursor = status.cursor.as_ref().map_or(0, |cursor| millis(cursor.time));
        match self.spans.last_mut() {
            Some(span) if span.timetable == self.timetable => span.owed.1 = Millis::MAX,
            _ if new.unreadable_spec.is_some() => {}
            last => {
                let from_birth = last.is_none() && new.generation() == 1;
                if let Some(span) = last {
                    // A clock that is behind has not reached the old timetable's last slots.
                    (span.allowed.1, span.owed.1) = (cursor, span.owed.1.min(seen));
                }
                let accounted = old.cursor.as_ref().map_or(0, |cursor| millis(cursor.time));
                let owed = if from_birth {
                    self.edited_at
                } else {
                    rescheduled.map_or(cursor.max(seen), |time| time.max(accounted))
                };
                let (allowed, owed) = ((self.edited_at, Millis::MAX), (owed, Millis::MAX));
                self.spans.push(Span { timetable: self.timetable.clone(), allowed, owed });
            }
        }
        if status.last_run_request_time != old.last_run_request_time {
            let request: rota::api::RunRequest = status.last_handled_run_request.as_ref().unwrap().parse()?;
            self.requests.push(millis(request.scheduled_time.unwrap_or(request.at)).div_euclid(1000) * 1000);
        }
        if events.iter().any(|event| event.reason == "CursorReset") {
            self.entries.retain(|(manual, slot), _| *manual || *slot <= cursor);
        }
        let runs = || events.iter().filter_map(|event| event.run.as_deref());
        for run in status.runs.iter().chain(runs()).filter(|run| run.number > Some(old.last_run_number)) {
            if self.entries.get(&occasion(run.trigger, run.scheduled_time)) != Some(&run.number) {
                self.enter(occasion(run.trigger, run.scheduled_time), run.number)?;
            }
        }
        for skip in runs().filter(|run| run.number.is_none()) {
            self.enter_skips(skip)?;
        }
        let skipped: i64 =
            runs().filter(|run| run.phase == rota::api::Phase::Skipped).map(|run| run.count.unwrap_or(1)).sum();
        require!(
            status.total_skipped == old.total_skipped + skipped,
            "Never silently: status and Events disagree on skips"
        );
        self.check_complete(status, cursor)
    }

    fn enter_skips(&mut self, skip: &Run) -> Verdict {
        let ((manual, last), count) = (occasion(skip.trigger, skip.scheduled_time), skip.count.unwrap_or(1));
        require!(skip.reason.is_some() && !skip.message.is_empty(), "Never silently: a skip has no cause");
        let gap = skip.first_scheduled_time.map_or(0, |first| (last - millis(first)) / (count - 1).max(1));
        // Too many to list one by one; the scenario that causes them checks the count.
        (0..count.min(10_000)).try_for_each(|back| self.enter((manual, last - back * gap), None))
    }

    fn enter(&mut self, occasion: Occasion, number: Option<i64>) -> Verdict {
        let earlier = self.entries.insert(occasion, number);
        require!(earlier.is_none(), "Never twice: {occasion:?} is entered as run {number:?}, and was as {earlier:?}");
        Ok(())
    }

    /// Every slot up to `until`, and every request that counted, is a run, a skip or in line.
    fn check_complete(&self, status: &CronServiceStatus, until: Millis) -> Verdict {
        let slots = self.spans.iter().flat_map(|span| span.slots(span.owed.0, span.owed.1.min(until)));
        for owed in slots.map(|slot| (false, slot)).chain(self.requests.iter().map(|request| (true, *request))) {
            let waits = || status.queue.iter().any(|start| occasion(start.trigger, start.scheduled_time) == owed);
            require!(self.entries.contains_key(&owed) || waits(), "Never silently: {owed:?} is not accounted for");
        }
        Ok(())
    }
}
