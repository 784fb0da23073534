//! The cursor: every slot that it passes is put in line or recorded as a skip, in the same write.

use jiff::Timestamp;

use super::{Pass, line::MOST_AT_ONCE};
use crate::{
    api::{CatchUp, ConcurrencyPolicy, Cursor, Reason, Start, Trigger, keys},
    plan::draft::{Obstacle, plus, span, whole},
    schedule::Schedule,
};

/// The most slots that wait to be caught up.
pub(super) const LONGEST_LINE: usize = 100;
/// A cursor may lead the clock by this much before it is reported. Clocks of two machines never quite agree.
const CLOCK_TOLERANCE: i64 = 60;

impl<'a> Pass<'a> {
    /// Status that was restored onto a new resource keeps its history, and nothing that would start or block a run.
    pub(super) fn disown_restored_status(&mut self) {
        let status = &mut self.status;
        if status.cursor.take_if(|cursor| cursor.resource_uid != self.resource.uid()).is_some() {
            (status.prepared, status.take_over, status.held_until) = (None, None, None);
            status.queue.clear();
            status.common.outbox.clear();
            self.abandon_runs();
        }
    }

    /// The schedule that is in force: none while paused.
    fn schedule(&self) -> Option<&'a Schedule> {
        self.settings?.schedule.as_ref().filter(|_| !self.resource.spec.suspend)
    }

    fn jitter(&self) -> i64 {
        let Some((settings, schedule)) = self.settings.zip(self.schedule()) else { return 0 };
        if settings.jitter.is_zero() {
            0
        } else {
            self.share_of(settings.jitter.min(schedule.shortest_gap()).as_secs().into())
        }
    }

    /// The first slot after `time`, and when it is due.
    pub(super) fn slot_after(&self, time: Timestamp) -> Option<(Timestamp, Timestamp)> {
        self.schedule()?.next_after(time).map(|slot| (slot, plus(slot, self.jitter())))
    }

    pub(super) fn next_slot(&self) -> Option<(Timestamp, Timestamp)> {
        self.slot_after(self.status.cursor.as_ref()?.time)
    }

    pub(super) fn cursor_reset_requested(&self) -> bool {
        let named = self.resource.annotation(keys::RESET_CURSOR).and_then(|time| time.trim().parse().ok());
        self.status
            .cursor
            .as_ref()
            .is_some_and(|cursor| named == Some(cursor.time) && self.draft.world.now < cursor.time)
    }

    /// While `handing_over`, slots are still the native CronJob's, and the cursor only follows it.
    pub(super) fn advance_cursor(&mut self, handing_over: bool) {
        let spec = &self.resource.spec;
        let reset = self.cursor_reset_requested();
        let mut cursor = self.status.cursor.take().unwrap_or_else(|| self.first_cursor());
        if reset {
            cursor.time = self.draft.stamp();
            self.draft.tell(
                "CursorReset",
                true,
                format!("The cursor was reset to {}; later slots may repeat", cursor.time),
            );
        }
        let wanted = spec.schedule.as_ref().filter(|_| !spec.suspend);
        let edited = cursor.schedule.as_ref() != wanted || cursor.time_zone != spec.zone();
        if edited && self.resource.unreadable_spec.is_none() {
            if !handing_over {
                self.account_for_edit(&mut cursor, wanted);
            }
            cursor.time = cursor.time.max(self.draft.stamp());
            (cursor.schedule, cursor.time_zone) = (wanted.cloned(), spec.zone().into());
        }
        if let Some(last_slot) = self.status.take_over.as_ref().and_then(|take_over| take_over.last_slot) {
            cursor.time = cursor.time.max(last_slot);
        }
        match (&self.source, self.schedule()) {
            _ if handing_over => {}
            (Err(obstacle), _) if obstacle.is_invalid() => {
                let cause = format!("the spec is invalid: {}", obstacle.message);
                self.skip_stored_schedule(&mut cursor, self.draft.world.now, &cause);
            }
            (_, Some(schedule)) => self.take_due_slots(schedule, &mut cursor.time),
            (_, None) => {}
        }
        if cursor.schedule.is_some() && !self.draft.reached(plus(cursor.time, -CLOCK_TOLERANCE)) {
            let message = format!(
                "slots up to {0} are accounted for, which is in the future: a clock was or is wrong. Nothing is \
                 scheduled until then. To go on from now, and accept that slots may repeat, annotate it with {1}={0}",
                cursor.time,
                keys::RESET_CURSOR
            );
            self.blocked.get_or_insert(Obstacle::new("CursorInFuture", message));
        }
        self.status.cursor = Some(cursor);
    }

    /// Records the old schedule's slots up to the edit as missed, and the new one's from there to the cursor's new
    /// place. The time of the edit is only a hint, good enough to report a slot but not to run one.
    fn account_for_edit(&mut self, cursor: &mut Cursor, wanted: Option<&String>) {
        let (now, spec, stored) = (self.draft.world.now, &self.resource.spec, &self.resource.status);
        let edited_at = self.draft.world.rescheduled.map_or(now, |time| time.min(now));
        self.skip_stored_schedule(cursor, edited_at, "the schedule was edited or paused before Rota reached it");
        let from = |time: Timestamp| Cursor {
            time: time.max(whole(edited_at)),
            schedule: wanted.cloned(),
            time_zone: spec.zone().into(),
            ..Cursor::default()
        };
        // A claim for the old schedule has just become a run, and taken the cursor past the edit.
        if let Some((claim, before)) = stored.prepared.as_ref().zip(stored.cursor.as_ref())
            && claim.scheduled_time == cursor.time
        {
            let cause = "a later slot of the old schedule already had its pod";
            self.skip_stored_schedule(&mut from(before.time), plus(cursor.time, -1), cause);
        }
        let cause = "Rota had not yet seen that the job was edited or resumed";
        self.skip_stored_schedule(&mut from(cursor.time), now, cause);
    }

    fn first_cursor(&mut self) -> Cursor {
        let (resource, spec) = (self.resource, &self.resource.spec);
        // Should status have been wiped, the pods still tell what has run.
        let released = || self.draft.world.pods.iter().filter(|pod| !pod.gated && pod.owner == resource.uid());
        let time = released().filter_map(|pod| pod.slot).fold(resource.created(), Timestamp::max);
        self.status.last_run_number = released().map(|pod| pod.number).fold(self.status.last_run_number, i64::max);
        // If it was edited before Rota saw it, this schedule may not have been in force since its creation.
        let schedule = spec.schedule.clone().filter(|_| !spec.suspend && resource.generation() <= 1);
        Cursor { time, schedule, time_zone: spec.zone().into(), resource_uid: resource.uid().into() }
    }

    /// Records every slot up to `until` of the schedule in `cursor` as missed.
    fn skip_stored_schedule(&mut self, cursor: &mut Cursor, until: Timestamp, cause: &str) {
        let Some(Ok(schedule)) = cursor.schedule.as_ref().map(|text| Schedule::parse(text, &cursor.time_zone)) else {
            return;
        };
        if let Some(last) = self.skip_slots(&schedule, cursor.time, until, cause) {
            cursor.time = last;
        }
        schedule.next_after(cursor.time.max(self.draft.world.now)).map(|next| self.draft.reached(next));
    }

    fn take_due_slots(&mut self, schedule: &Schedule, cursor: &mut Timestamp) {
        let (Some(settings), Some((first, first_due))) = (self.settings, self.slot_after(*cursor)) else { return };
        if !self.draft.reached(first_due) {
            return;
        }
        let (now, jitter) = (self.draft.world.now, self.jitter());
        let newest = schedule.last_at_or_before(plus(now, -jitter)).unwrap_or(first).max(first);
        let (due, deadline) = (plus(newest, jitter), settings.rules.starting_deadline_seconds);
        let in_time = now < plus(due, deadline);
        let catch_up = self.resource.spec.catch_up;
        let cause =
            if self.status.take_over.is_some() && self.resource.status.take_over.as_ref().is_none_or(|it| !it.done) {
                "the native CronJob was still at work"
            } else {
                "Rota was down or cut off from the API server"
            };
        let cause = if in_time {
            format!("{cause} until a newer slot was due")
        } else {
            format!("{cause} for longer than the starting deadline of {}", span(deadline))
        };
        let older = |slot: &Timestamp| schedule.last_at_or_before(plus(*slot, -1)).filter(|older| *older >= first);
        let policy = self.resource.spec.concurrency_policy;
        if catch_up == CatchUp::All && (newest != first || !in_time || self.catching_up()) {
            let slots: Vec<_> = std::iter::successors(Some(newest), older).take(LONGEST_LINE).collect();
            self.skip_slots(schedule, *cursor, plus(slots[slots.len() - 1], -1), &cause);
            slots.into_iter().rev().for_each(|slot| self.join_catch_up(slot));
        } else if in_time || catch_up == CatchUp::Latest {
            // Only runs that may overlap can all start now. Otherwise the newest is worth the most.
            let most = if policy == ConcurrencyPolicy::Allow && catch_up == CatchUp::Skip { MOST_AT_ONCE } else { 1 };
            let open = |slot: &Timestamp| *slot == newest || now < plus(*slot, jitter + deadline);
            let slots: Vec<_> = std::iter::successors(Some(newest), older).take(most).take_while(open).collect();
            self.skip_slots(schedule, *cursor, plus(slots[slots.len() - 1], -1), &cause);
            for slot in slots.into_iter().rev() {
                let (trigger, ready) = if in_time {
                    (Trigger::Scheduled, plus(slot, jitter))
                } else {
                    (Trigger::CatchUp, self.draft.stamp())
                };
                let start = Start { trigger, scheduled_time: slot, request: None, ready_time: Some(ready) };
                match self.run_spanning(due).filter(|_| policy == ConcurrencyPolicy::Forbid) {
                    Some(number) => self.skip(&start, Reason::Overlap, &format!("run {number} was still active")),
                    None => self.admit(start),
                }
            }
        } else {
            self.skip_slots(schedule, *cursor, newest, &cause);
        }
        *cursor = newest;
        self.slot_after(newest).map(|(_, due)| self.draft.reached(due));
    }

    /// A run that has ended, but had not at `time`. A slot that Rota sees late is judged as it would have been then.
    fn run_spanning(&self, time: Timestamp) -> Option<i64> {
        let run = self.status.runs.iter().find(|run| run.start_time.is_some())?;
        run.number.filter(|_| run.finish_time.is_some_and(|finish| time <= finish && finish <= self.draft.world.now))
    }
}
