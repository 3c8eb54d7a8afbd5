//! A stopped program's memory as things with names: frames, heap blocks and global variables.

use std::collections::{BTreeMap, VecDeque};

use debugger::debuginfo::TypeId;
use debugger::{Limits, Session, Value, ValueKind};
use serde::Serialize;
use toolchain::inspect::Origin;

use super::{Address, program};

const MOST_FRAMES: usize = 24;
const MOST_BLOCKS: usize = 32;
const MOST_GLOBALS: usize = 32;
/// Of a stretch without a name. A longer one is only measured.
const MOST_WORDS: u64 = 8;
const LIMITS: Limits = Limits { depth: 4, elements: 24, nodes: 120 };

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Objects {
    /// The innermost first.
    frames: Vec<Frame>,
    frame_count: usize,
    heap: Vec<Block>,
    block_count: usize,
    globals: Vec<Cell>,
}

#[derive(Serialize)]
struct Frame {
    function: String,
    origin: Option<Origin>,
    /// From high addresses to low. Those in registers come last.
    cells: Vec<Cell>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Block {
    address: Address,
    size: u64,
    /// Where it was allocated.
    origin: Option<Origin>,
    is_freed: bool,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
enum Role {
    #[default]
    Unnamed,
    Variable,
    Array,
    Saved,
    Return,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Cell {
    role: Role,
    name: String,
    type_name: String,
    address: Option<Address>,
    /// In the machine's units.
    size: u64,
    text: String,
    /// What it points to.
    target: Option<Address>,
    children: Vec<Cell>,
    is_truncated: bool,
}

struct Survey<'s> {
    session: &'s Session,
    /// The pointers met and not yet followed.
    pointers: VecDeque<(u64, TypeId)>,
    unit: u64,
    /// In the machine's units.
    word: u64,
}

pub fn of(session: &Session) -> Objects {
    let facts = session.process.facts();
    let (unit, word) = (facts.unit.into(), (facts.pointer_size / facts.unit).into());
    let mut survey = Survey { session, pointers: VecDeque::new(), unit, word };
    let frames = session.frames(MOST_FRAMES).into_iter().map(|frame| survey.frame(frame)).collect();
    let globals = session.globals(LIMITS).into_iter().take(MOST_GLOBALS).map(|value| survey.cell(value)).collect();
    Objects {
        frames,
        frame_count: session.user_frame_count(),
        globals,
        heap: survey.heap(),
        block_count: session.process.blocks().count(),
    }
}

impl Survey<'_> {
    fn cell(&mut self, value: Value) -> Cell {
        let is_unwritten = value.children.is_empty()
            && value.address.is_some_and(|it| self.session.process.is_unwritten(it, value.size.min(16) as usize));
        let target = value.target.filter(|_| !is_unwritten);
        self.pointers.extend(target);
        let is_string = value.kind == ValueKind::Array && !value.text.is_empty();
        Cell {
            role: if value.kind == ValueKind::Array { Role::Array } else { Role::Variable },
            name: value.name,
            type_name: value.type_name,
            address: value.address.map(Address),
            size: value.size.div_ceil(self.unit),
            text: if is_unwritten { "never written".into() } else { value.text },
            target: target.map(|target| Address(target.0)),
            children: value.children.into_iter().filter(|_| !is_string).map(|child| self.cell(child)).collect(),
            is_truncated: value.is_truncated && !is_string,
        }
    }

    fn number(&self, address: u64, size: u64) -> u64 {
        self.session.process.read_number(address, (size * self.unit) as usize).unwrap_or_default()
    }

    /// What lies from `start` up to `end`, word by word.
    fn unnamed(&self, start: u64, end: u64) -> Vec<Cell> {
        let cell = |address, size, text| Cell { address: Some(Address(address)), size, text, ..Cell::default() };
        let length = end.wrapping_sub(start);
        if length > MOST_WORDS * self.word {
            return vec![cell(start, length, String::new())];
        }
        let word = |offset| {
            let (address, size) = (start.wrapping_add(offset), self.word.min(length - offset));
            cell(address, size, format!("{:#x}", self.number(address, size)))
        };
        (0..length).step_by(self.word as usize).map(word).collect()
    }

    fn frame(&mut self, frame: debugger::Frame) -> Frame {
        let session = self.session;
        let mut cells: Vec<_> =
            session.variables(frame.number, LIMITS).into_iter().map(|value| self.cell(value)).collect();
        for saved in session.saved_registers(frame.number) {
            let value = self.number(saved.address, self.word);
            let (role, name, text) = match saved.register {
                Some(name) => (Role::Saved, format!("saved {name}"), format!("{value:#x}")),
                None => (Role::Return, "return address".into(), session.process.describe(value)),
            };
            cells.push(Cell {
                role,
                name,
                text,
                address: Some(Address(saved.address)),
                size: self.word,
                ..Cell::default()
            });
        }
        let call = session.process.calls().iter().nth_back(frame.number);
        if let Some(call) = call.filter(|_| !cells.iter().any(|cell| matches!(cell.role, Role::Return))) {
            // It is still in a register, or the code does not say where it keeps it.
            let text = session.process.describe(call.return_address);
            cells.push(Cell { role: Role::Return, name: "returns to".into(), text, ..Cell::default() });
        }
        cells.extend(self.gaps(&cells, &frame));
        // The stack may start at the very top of memory, so places count from the frame.
        cells.sort_by_key(|cell| std::cmp::Reverse(cell.address.map(|it| it.0.wrapping_sub(frame.bottom) as i64)));
        let outermost = frame.locations.last().expect("every address has a location");
        // In hand-written code the nearest label need not be a function's, but the one that was called is.
        let called = call.and_then(|call| session.process.image().symbol_at(call.function)).map(|it| it.name.clone());
        let described = session.info.function_at(frame.address).and(outermost.function.clone());
        let function = described.or(called).or(outermost.function.clone()).unwrap_or("start".into());
        Frame { function, origin: program::origin(outermost), cells }
    }

    /// The parts of a frame that no cell covers.
    fn gaps(&self, cells: &[Cell], frame: &debugger::Frame) -> Vec<Cell> {
        let (size, offset) =
            ((frame.size as i64).max(0), |address: Address| address.0.wrapping_sub(frame.bottom) as i64);
        let mut taken: Vec<_> =
            cells.iter().filter_map(|cell| Some((offset(cell.address?), cell.size as i64))).collect();
        taken.sort_unstable();
        let (mut gaps, mut reached) = (Vec::new(), 0);
        for (start, length) in taken.into_iter().filter(|it| it.0 < size).chain([(size, 0)]) {
            if start > reached {
                gaps.extend(
                    self.unnamed(frame.bottom.wrapping_add_signed(reached), frame.bottom.wrapping_add_signed(start)),
                );
            }
            reached = reached.max(start.saturating_add(length));
        }
        gaps
    }

    /// A block has the type of the first pointer found to its start.
    fn heap(&mut self) -> Vec<Block> {
        let process = &self.session.process;
        let mut blocks = BTreeMap::new();
        while let Some((address, ty)) = self.pointers.pop_front().filter(|_| blocks.len() < MOST_BLOCKS) {
            if let Some(block) = process.block_at(address).filter(|block| !blocks.contains_key(&block.address)) {
                blocks.insert(block.address, self.block(block, (block.address == address).then_some(ty)));
            }
        }
        for block in process.blocks().take(MOST_BLOCKS) {
            if blocks.len() < MOST_BLOCKS {
                blocks.entry(block.address).or_insert_with(|| self.block(block, None));
            }
        }
        blocks.into_values().collect()
    }

    fn block(&mut self, block: &sim::Block, ty: Option<TypeId>) -> Block {
        let (session, unit) = (self.session, self.unit);
        let element = |ty, index: u64, size: u64| {
            session.value_at(&format!("[{index}]"), block.address + index * size / unit, ty, 0, LIMITS)
        };
        let first = ty.map(|ty| element(ty, 0, 0)).filter(|first| (1..=block.size).contains(&first.size));
        let cells = match first {
            _ if block.freed.is_some() => Vec::new(),
            Some(only) if only.kind == ValueKind::Record && block.size < 2 * only.size => self.cell(only).children,
            Some(first) => {
                let (count, address) = (block.size / first.size, Some(Address(block.address)));
                let children = (0..count.min(LIMITS.elements))
                    .map(|index| self.cell(element(first.ty, index, first.size)))
                    .collect();
                let (type_name, is_truncated) = (format!("{}[{count}]", first.type_name), count > LIMITS.elements);
                vec![Cell {
                    role: Role::Array,
                    type_name,
                    address,
                    size: block.size / unit,
                    children,
                    is_truncated,
                    ..Cell::default()
                }]
            }
            None => self.unnamed(block.address, block.address + block.size / unit),
        };
        let origin = session.trail(&block.allocated).iter().find_map(program::origin);
        Block { address: Address(block.address), size: block.size, origin, is_freed: block.freed.is_some(), cells }
    }
}
