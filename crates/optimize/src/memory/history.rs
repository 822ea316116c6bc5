//! The states that memory goes through in a function, as a graph: a new one after each write, and wherever
//! different ones meet. Code that writes nothing costs a search nothing.

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, Cfg, Effects, Function, Module, Value};

use super::alias::{Aliases, Place, Touch};

/// How many states one search may visit.
const MOST_STEPS: usize = 192;

pub type State = usize;

enum Event {
    Join(Block),
    Write { before: State, touch: Touch },
}

pub struct History<'a> {
    cfg: &'a Cfg,
    /// What gives rise to each state, in reverse postorder.
    events: Vec<Event>,
    /// For each block, the states on entry and on exit, and that of its first write.
    blocks: Vec<[State; 3]>,
    /// For each state, the last search that came by.
    visits: Vec<u32>,
    searches: u32,
    pending: Vec<State>,
    /// Where the sweep stands, and the next write that it will meet.
    pub now: State,
    next: State,
}

impl<'a> History<'a> {
    pub fn new(module: &Module, function: &Function, cfg: &'a Cfg, aliases: &mut Aliases) -> Self {
        const NOT_YET: State = State::MAX;
        let (mut events, mut blocks) = (Vec::new(), vec![[NOT_YET; 3]; cfg.block_count()]);
        for &block in cfg.order() {
            let mut incoming = cfg.predecessors(block).iter().map(|from| blocks[from.index()][1]);
            let entry = incoming.next().filter(|&first| incoming.all(|other| other == first)).unwrap_or_else(|| {
                events.push(Event::Join(block));
                events.len() - 1
            });
            let (mut state, first_write) = (entry, events.len());
            for &value in
                function.blocks[block].iter().filter(|&&value| module.effects(function, value) != Effects::READ)
            {
                aliases.touches(function, value, |touch| {
                    if touch.effects.contains(Effects::WRITE) {
                        events.push(Event::Write { before: state, touch });
                        state = events.len() - 1;
                    }
                });
            }
            blocks[block.index()] = [entry, state, first_write];
        }
        Self { cfg, visits: vec![0; events.len()], events, blocks, searches: 0, pending: Vec::new(), now: 0, next: 0 }
    }

    pub fn enter(&mut self, block: Block) {
        [self.now, _, self.next] = self.blocks[block.index()];
    }

    /// Moves the sweep past an instruction. `better` is where a store is now known to write.
    #[inline]
    pub fn pass(&mut self, value: Value, better: Option<Place>) {
        while let Some(Event::Write { touch, .. }) = self.events.get_mut(self.next)
            && touch.by == value
        {
            touch.place = better.or(touch.place);
            (self.now, self.next) = (self.next, self.next + 1);
        }
    }

    pub fn on_exit(&self, block: Block) -> State {
        self.blocks[block.index()][1]
    }

    /// Whether the place holds the same in two states, of which the earlier dominates the later.
    pub fn is_unchanged(&mut self, aliases: &Aliases, place: &Place, earlier: State, later: State) -> bool {
        self.searches += 1;
        self.pending.clear();
        self.pending.push(later);
        let mut steps = 0;
        while let Some(state) = self.pending.pop() {
            if state == earlier || std::mem::replace(&mut self.visits[state], self.searches) == self.searches {
                continue;
            }
            match &self.events[state] {
                Event::Write { touch, .. } if aliases.may_touch(touch, place) => return false,
                Event::Write { before, .. } => self.pending.push(*before),
                Event::Join(block) => {
                    let predecessors = self.cfg.predecessors(*block).iter().take(MOST_STEPS + 1);
                    steps += predecessors.len();
                    self.pending.extend(predecessors.map(|from| self.blocks[from.index()][1]));
                }
            }
            steps += 1;
            if steps > MOST_STEPS {
                return false;
            }
        }
        true
    }

    /// The block where different states last met, if the place has not changed since.
    pub fn last_join(&self, aliases: &Aliases, place: &Place, mut state: State) -> Option<Block> {
        for _ in 0..MOST_STEPS {
            match &self.events[state] {
                Event::Join(block) => return Some(*block),
                Event::Write { touch, .. } if aliases.may_touch(touch, place) => break,
                Event::Write { before, .. } => state = *before,
            }
        }
        None
    }
}
