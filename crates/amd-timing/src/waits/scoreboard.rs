//! What may be outstanding at a point of the code.
//!
//! A wait for a count of N proves an operation complete if N later ones have joined its counter in order: were it
//! outstanding, they would be too. That holds whatever else the counter counts. An operation that is not in order needs
//! a count of zero.

use super::counters::{Counting, Counts, Queue};
use crate::slots::{SlotSet, Span};

/// Slots that an outstanding operation has yet to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score {
    pub span: Span,
    pub queue: Queue,
    /// The highest count that proves it complete.
    pub count: u8,
}

pub struct Scoreboard<'a> {
    counting: &'static Counting,
    scores: &'a mut Vec<Score>,
    /// The slots of all the scores.
    busy: SlotSet,
}

impl<'a> Scoreboard<'a> {
    pub fn new(counting: &'static Counting, scores: &'a mut Vec<Score>) -> Self {
        let mut busy = SlotSet::default();
        scores.iter().for_each(|score| busy.insert(score.span));
        Self { counting, scores, busy }
    }

    #[inline]
    pub fn is_busy(&self, span: Span) -> bool {
        self.busy.overlaps(span)
    }

    #[inline]
    pub fn has_busy_register(&self) -> bool {
        self.busy.has_register()
    }

    /// The wait that completes all the scores that pass the test.
    pub fn wait_for(&self, is_wanted: impl Fn(&Score) -> bool) -> Counts {
        let mut counts = Counts::NO_WAIT;
        self.scores.iter().filter(|score| is_wanted(score)).for_each(|s| counts.limit(s.queue.counter, s.count));
        counts
    }

    #[inline]
    pub fn wait_for_span(&self, span: Span) -> Counts {
        if self.is_busy(span) { self.wait_for(|score| score.span.overlaps(span)) } else { Counts::NO_WAIT }
    }

    pub fn complete(&mut self, counts: Counts) {
        self.busy = SlotSet::default();
        self.scores.retain(|score| score.count < counts.0[score.queue.counter as usize]);
        self.scores.iter().for_each(|score| self.busy.insert(score.span));
    }

    /// An operation joins a queue, and will write these slots.
    pub fn issue(&mut self, queue: Queue, spans: &[Span]) {
        let highest = self.counting.most[queue.counter as usize] - 1;
        self.scores.retain_mut(|score| {
            if score.queue == queue && queue.in_order {
                score.count = highest.min(score.count + 1);
            }
            score.queue != queue || !spans.iter().any(|span| span.covers(score.span))
        });
        for &span in spans {
            self.scores.push(Score { span, queue, count: 0 });
            self.busy.insert(span);
        }
    }
}
