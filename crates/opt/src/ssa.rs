//! Puts one variable at a time into SSA form.
//!
//! Given the blocks that define the variable and those that need its value on entry, a walk backwards finds where
//! it is live, and a walk forwards places a phi wherever different values may meet. The cost is that of the live
//! range, and no dominance frontier is needed.

use base::Span;
use cranelift_entity::EntityRef;
use ir::{Block, Cfg, Function, Incoming, Inst, List, Ty, Value};
use smallvec::SmallVec;

#[derive(Clone, Copy, Default)]
struct State {
    /// The number of the variable that the other fields are about.
    variable: u32,
    is_live_in: bool,
    on_entry: Option<Value>,
    defined: Option<Value>,
}

pub struct Builder {
    /// The work done so far, for all variables.
    pub blocks_visited: usize,
    states: Vec<State>,
    variable: u32,
    live: Vec<Block>,
    phis: Vec<(Value, Block)>,
}

impl Builder {
    pub fn new(function: &Function) -> Builder {
        Builder {
            blocks_visited: 0,
            states: vec![State::default(); function.blocks.len()],
            variable: 0,
            live: Vec::new(),
            phis: Vec::new(),
        }
    }

    pub fn next_variable(&mut self) {
        self.variable += 1;
        self.live.clear();
    }

    #[inline]
    fn state(&mut self, block: Block) -> &mut State {
        let state = &mut self.states[block.index()];
        if state.variable != self.variable {
            *state = State { variable: self.variable, ..State::default() };
        }
        state
    }

    /// The variable is `value` from here to the end of `block`, unless it is defined again.
    pub fn define(&mut self, block: Block, value: Value) {
        self.state(block).defined = Some(value);
    }

    pub fn defined_in(&mut self, block: Block) -> Option<Value> {
        self.state(block).defined
    }

    /// Asks for the value on entry to `block`.
    #[inline]
    pub fn require(&mut self, block: Block) {
        if !std::mem::replace(&mut self.state(block).is_live_in, true) {
            self.live.push(block);
        }
    }

    /// After [`Builder::solve`], for a block that was required. It may since have been replaced.
    pub fn on_entry(&self, block: Block) -> Value {
        self.states[block.index()].on_entry.expect("the block was required")
    }

    #[inline]
    fn on_exit(&self, block: Block) -> Option<Value> {
        let state = &self.states[block.index()];
        state.defined.or(state.on_entry)
    }

    pub fn solve(&mut self, function: &mut Function, cfg: &Cfg, ty: Ty, span: Span) {
        let mut next = 0;
        while let Some(&block) = self.live.get(next) {
            next += 1;
            for &predecessor in cfg.predecessors(block) {
                if self.state(predecessor).defined.is_none() {
                    self.require(predecessor);
                }
            }
        }
        if self.live.len() * 8 > cfg.order.len() {
            let is_live = |block: &Block| {
                self.states[block.index()].variable == self.variable && self.states[block.index()].is_live_in
            };
            self.live.clear();
            self.live.extend(cfg.order.iter().copied().filter(is_live));
        } else {
            self.live.sort_unstable_by_key(|&block| cfg.rank(block));
        }
        self.blocks_visited += self.live.len();
        self.phis.clear();
        for index in 0..self.live.len() {
            let block = self.live[index];
            let mut arriving = cfg.predecessors(block).iter().map(|&predecessor| self.on_exit(predecessor));
            self.states[block.index()].on_entry = Some(match arriving.next() {
                None => function.undefined(ty),
                Some(Some(first)) if arriving.all(|other| other == Some(first)) => first,
                _ => {
                    let phi = function.create(Inst::Phi(List::EMPTY), ty, span);
                    self.phis.push((phi, block));
                    phi
                }
            });
        }
        self.place_phis(function, cfg);
    }

    /// A loop's header got a phi before its body was seen. Drops those that turn out to merge only one value.
    fn place_phis(&mut self, function: &mut Function, cfg: &Cfg) {
        let mut phis = std::mem::take(&mut self.phis);
        let arriving = |block: Block| {
            cfg.predecessors(block)
                .iter()
                .map(|&block| Incoming { block, value: self.on_exit(block).expect("it is live here") })
        };
        loop {
            let before = phis.len();
            phis.retain(|&(phi, block)| {
                let only = only_value(arriving(block).map(|entry| function.resolve(entry.value)), phi);
                only.inspect(|&only| function.replace(phi, only)).is_none()
            });
            if phis.len() == before {
                break;
            }
        }
        for &(phi, block) in &phis {
            let entries: SmallVec<[Incoming; 8]> = arriving(block).collect();
            function[phi] = Inst::Phi(function.list(entries));
            function.place_first(phi, block);
        }
        self.phis = phis;
    }
}

/// The one value other than itself that a phi merges.
#[inline]
pub fn only_value(values: impl Iterator<Item = Value>, phi: Value) -> Option<Value> {
    let mut others = values.filter(|&value| value != phi);
    let first = others.next()?;
    others.all(|value| value == first).then_some(first)
}
