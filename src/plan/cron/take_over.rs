//! `takeOverFrom`: the schedule passes from a native CronJob with no slot doubled or dropped.

use super::Pass;
use crate::{
    api::TakeOver,
    plan::{
        Lookup,
        draft::{Obstacle, plus},
    },
};

/// The CronJob controller works from a cache, and can start a Job just after it was suspended.
const SETTLE_SECONDS: i64 = 5;
/// Jobs are not watched, so their end is found by looking.
const LOOK_EVERY: i64 = 2;

impl Pass<'_> {
    /// Returns whether the slots are still the CronJob's.
    pub(super) fn take_over(&mut self) -> bool {
        let Some(name) = &self.resource.spec.take_over_from else {
            self.status.take_over.take_if(|_| self.resource.unreadable_spec.is_none());
            return false;
        };
        let stored = self.status.take_over.take().filter(|stored| stored.name == *name);
        let mut state = stored.unwrap_or_else(|| TakeOver { name: name.clone(), ..TakeOver::default() }.into());
        let mut look_again = true;
        let waits_for = match self.draft.world.predecessor {
            Lookup::Found(predecessor) => {
                state.last_slot = state.last_slot.max(predecessor.last_slot);
                look_again = !predecessor.scheduling;
                if predecessor.scheduling {
                    let patch = r#"-p '{"spec":{"suspend":true}}'"#;
                    Some(format!(
                        "CronJob {name} is not suspended; to hand over, run `kubectl patch cronjob {name} -n {} {patch}`",
                        self.resource.namespace()
                    ))
                } else {
                    predecessor.busy_with.as_ref().map(|work| format!("{work} of CronJob {name} has not finished"))
                }
            }
            Lookup::Failed(cause) if !state.done => Some(format!("CronJob {name} cannot be read: {cause}")),
            Lookup::Failed(_) | Lookup::Missing => None,
        };
        if waits_for.is_some() {
            (state.done, state.quiet_since) = (false, None);
        } else if !state.done
            && self.draft.reached(plus(*state.quiet_since.get_or_insert(self.draft.stamp()), SETTLE_SECONDS))
        {
            state.done = true;
            self.draft.tell("TookOver", false, format!("Took over the schedule from CronJob {name}"));
            // Those slots cannot be run: a namesake that was deleted may have run them.
            if let Some((schedule, last)) =
                self.settings.and_then(|settings| settings.schedule.as_ref()).zip(state.last_slot)
            {
                let cause = format!("CronJob {name} was suspended before this resource was created");
                self.skip_slots(schedule, last, self.resource.created(), &cause);
            }
        }
        let handing_over = !state.done;
        if handing_over {
            let message = waits_for.unwrap_or_else(|| format!("making sure that CronJob {name} starts no more Jobs"));
            self.blocked = Some(Obstacle::new("TakingOver", message));
            if look_again {
                self.draft.reached(plus(self.draft.stamp(), LOOK_EVERY));
            }
        }
        self.status.take_over = Some(state);
        handing_over
    }
}
