//! Optimises a whole translation unit: orders its functions, shares them among threads and drops the unused.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use base::Symbol;
use base::symbol::{Data, Globals, Linkage, SymbolKind, Visibility};
use cranelift_entity::EntityRef;
use ir::{Function, Inst, Module};

use crate::devirtualise::stored_table;
use crate::pipeline::{Context, EARLY, LATE};
use crate::summary::Summary;
use crate::{Journal, Options, Remark, copy, funnel};

/// A function after the early passes.
pub(crate) struct Simplified {
    pub function: Function,
    pub summary: Summary,
    /// The symbols that it names.
    references: Vec<Symbol>,
}

/// What the source does with one symbol.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub calls: u32,
    /// Named other than as the callee of a call.
    pub is_addressed: bool,
    /// Its definition here is only for inlining.
    is_borrowed: bool,
    position: Option<u32>,
    data: Option<u32>,
}

/// A function that the object must define.
#[derive(Clone, Copy, Debug)]
pub struct Needed {
    position: usize,
    pub symbol: Symbol,
    /// In IR values.
    pub size: usize,
}

struct Task {
    /// The function's place in the source.
    source_index: usize,
    input: Mutex<Option<Function>>,
    /// `None` if its thread panicked.
    output: OnceLock<Option<Simplified>>,
    journal: Mutex<Journal>,
}

/// Call [`Unit::simplify`] on each thread, then [`Unit::needed`] once, then [`Unit::finish`] for each function needed.
pub struct Unit {
    pub(crate) globals: Globals,
    options: Options,
    usage: Vec<Usage>,
    /// Callees before their callers, but for recursion.
    tasks: Vec<Task>,
    next: AtomicUsize,
    dropped: Mutex<Vec<Remark>>,
}

impl Unit {
    pub fn new(Module { functions, globals }: Module, options: Options) -> Unit {
        let mut usage = vec![Usage::default(); globals.symbols.len()];
        for (index, data) in globals.data.iter().enumerate() {
            usage[data.symbol.index()].data = Some(index as u32);
            data.addresses.iter().for_each(|address| usage[address.symbol.index()].is_addressed = true);
        }
        functions.iter().for_each(|it| usage[it.symbol.index()].is_borrowed = it.attributes.only_for_inlining);
        let mut note = |symbol: Symbol, is_call: bool| {
            usage[symbol.index()].calls += u32::from(is_call);
            usage[symbol.index()].is_addressed |= !is_call;
        };
        let mut references: Vec<_> = functions.iter().map(|function| references(function, &mut note)).collect();
        // A class's methods come before the functions that make its objects, so that those can inline them.
        for (function, references) in functions.iter().zip(&mut references).filter(|_| options.has_classes) {
            let tables = function.all_insts().filter_map(|value| usage[stored_table(function, value)?.index()].data);
            references.extend(tables.flat_map(|data| &globals.data[data as usize].addresses).map(|it| it.symbol));
        }
        let order = bottom_up(&functions, &references, globals.symbols.len());
        let mut functions: Vec<_> = functions.into_iter().map(Some).collect();
        let task = |(position, source_index): (usize, usize)| {
            let function = functions[source_index].take();
            function.iter().for_each(|function| usage[function.symbol.index()].position = Some(position as u32));
            Task { source_index, input: Mutex::new(function), output: OnceLock::new(), journal: Mutex::default() }
        };
        let tasks = order.into_iter().enumerate().map(task).collect();
        Unit { globals, options, usage, tasks, next: AtomicUsize::new(0), dropped: Mutex::default() }
    }

    pub fn globals(&self) -> &Globals {
        &self.globals
    }

    fn context(&self, position: usize) -> Context<'_> {
        Context { unit: self, options: &self.options, position, graph: Default::default(), journal: Journal::default() }
    }

    /// Runs the early passes on functions until none is left. `starting` is told of each.
    pub fn simplify(&self, mut starting: impl FnMut(Symbol)) {
        /// Releases the threads that wait for a function, even if optimising it panics.
        struct Release<'a>(&'a Task);
        impl Drop for Release<'_> {
            fn drop(&mut self) {
                _ = self.0.output.set(None);
            }
        }
        let mut context = self.context(0);
        loop {
            context.position = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(Release(task)) = &self.tasks.get(context.position).map(Release) else { return };
            let mut function = lock(&task.input).take().expect("each task is taken once");
            starting(function.symbol);
            funnel::narrow_joins(&mut function, &mut context.graph);
            context.run(&mut function, EARLY, context.position * EARLY.len() + 1, false);
            *lock(&task.journal) = std::mem::take(&mut context.journal).placed_in_source(&function);
            let summary = Summary::of(&function, &context);
            let function = copy::compacted(&function, &context.graph.cfg);
            let references = references(&function, |_, _| ());
            _ = task.output.set(Some(Simplified { function, summary, references }));
        }
    }

    /// The functions to emit, in the order of the source.
    pub fn needed(&self) -> Vec<Needed> {
        let is_live = self.live_symbols();
        let mut needed = Vec::new();
        for (position, task) in self.tasks.iter().enumerate() {
            let Some(Some(Simplified { function, .. })) = task.output.get() else { continue };
            if is_live[function.symbol.index()] && !function.attributes.only_for_inlining {
                needed.push(Needed { position, symbol: function.symbol, size: function.value_count() });
            } else if self.options.remarks && !function.attributes.only_for_inlining {
                let text = format!(
                    "function '{}' dropped: nothing calls it any more",
                    self.globals.symbols.name(function.symbol)
                );
                lock(&self.dropped).push(Remark { span: function.span, text, is_missed: false });
            }
        }
        needed.sort_by_key(|needed| self.tasks[needed.position].source_index);
        needed
    }

    /// Runs the late passes on one function.
    pub fn finish(&self, Needed { position, .. }: Needed) -> Function {
        let task = &self.tasks[position];
        let mut function = task.output.wait().as_ref().expect("the function has been simplified").function.clone();
        let mut context =
            Context { journal: std::mem::take(&mut lock(&task.journal)), ..self.context(self.tasks.len()) };
        context.run(&mut function, LATE, self.tasks.len() * EARLY.len() + position * LATE.len() + 1, true);
        *lock(&task.journal) = context.journal.placed_in_source(&function);
        function
    }

    /// The unit's data, less what nothing uses, and all that was noted.
    pub fn into_parts(mut self) -> (Globals, Journal) {
        let is_live = self.live_symbols();
        let mut journal = Journal::default();
        self.tasks.sort_by_key(|task| task.source_index);
        for task in &self.tasks {
            journal.remarks.append(&mut lock(&task.journal).remarks);
            journal.steps.append(&mut lock(&task.journal).steps);
        }
        journal.remarks.append(&mut lock(&self.dropped));
        for unused in self.globals.data.extract_if(.., |data| !is_live[data.symbol.index()]) {
            let info = &self.globals.symbols[unused.symbol];
            if self.options.remarks && info.linkage != Linkage::Private {
                let text = format!(
                    "variable '{}' dropped: nothing uses it any more",
                    self.globals.symbols.name(unused.symbol)
                );
                journal.remarks.push(Remark { span: info.span, text, is_missed: false });
            }
        }
        (self.globals, journal)
    }

    /// Whether something outside the unit's C code may name the symbol.
    pub(crate) fn is_exposed(&self, symbol: Symbol) -> bool {
        let (info, name) = (&self.globals.symbols[symbol], self.globals.symbols.name(symbol));
        !matches!(info.linkage, Linkage::Private | Linkage::Internal)
            || info.used
            || self.globals.assembly.iter().any(|(_, text)| text.contains(name))
    }

    fn live_symbols(&self) -> Vec<bool> {
        let symbols = &self.globals.symbols;
        let is_root = |symbol: Symbol| {
            self.is_exposed(symbol)
                && self.usage[symbol.index()].position.is_none_or(|position| {
                    self.simplified(position as usize).is_some_and(|it| !it.function.attributes.only_for_inlining)
                })
        };
        let mut work: Vec<Symbol> =
            symbols.iter().map(|(symbol, _)| symbol).filter(|&symbol| is_root(symbol)).collect();
        work.extend(symbols.iter().filter_map(|(_, info)| info.alias_of));
        work.extend(self.globals.initializers.iter().map(|initializer| initializer.function));
        // A label's address may be in data that outlives every call of its function.
        let has_labels = |it: &&Simplified| it.function.blocks.values().any(|block| block.symbol.is_some());
        work.extend(
            (0..self.tasks.len())
                .filter_map(|position| self.simplified(position))
                .filter(has_labels)
                .map(|it| it.function.symbol),
        );
        let mut is_live = vec![false; symbols.len()];
        while let Some(symbol) = work.pop() {
            if std::mem::replace(&mut is_live[symbol.index()], true) {
                continue;
            }
            let Usage { position, data, .. } = self.usage[symbol.index()];
            let body = position.and_then(|position| self.simplified(position as usize));
            work.extend(
                body.filter(|it| !it.function.attributes.only_for_inlining).iter().flat_map(|it| &it.references),
            );
            work.extend(
                data.iter()
                    .flat_map(|&index| &self.globals.data[index as usize].addresses)
                    .map(|address| address.symbol),
            );
        }
        is_live
    }

    fn simplified(&self, position: usize) -> Option<&Simplified> {
        self.tasks[position].output.wait().as_ref()
    }

    pub(crate) fn usage(&self, symbol: Symbol) -> Usage {
        self.usage[symbol.index()]
    }

    /// Whether the definition in this unit is the one that the program will use.
    pub(crate) fn is_final(&self, symbol: Symbol) -> bool {
        let info = &self.globals.symbols[symbol];
        match info.linkage {
            Linkage::Private | Linkage::Internal => true,
            Linkage::External => !self.options.interposable || info.visibility != Visibility::Default,
            Linkage::Weak | Linkage::Common => false,
        }
    }

    /// The contents of a variable that never changes.
    pub(crate) fn constant(&self, symbol: Symbol) -> Option<&Data> {
        let data = &self.globals.data[self.usage[symbol.index()].data? as usize];
        let is_plain = self.globals.symbols[symbol].kind == SymbolKind::Object;
        (data.read_only && is_plain && self.is_final(symbol)).then_some(data)
    }

    /// The size of a variable defined here.
    pub(crate) fn size_of(&self, symbol: Symbol) -> Option<u64> {
        Some(self.globals.data[self.usage[symbol.index()].data? as usize].size)
    }

    /// A header's wrapper around a standard function does not.
    pub(crate) fn replaces_library(&self, symbol: Symbol) -> bool {
        self.defines_function(symbol) && !self.usage[symbol.index()].is_borrowed
    }

    pub(crate) fn defines_function(&self, symbol: Symbol) -> bool {
        self.usage[symbol.index()].position.is_some()
    }
}

impl<'a> Context<'a> {
    /// A function that comes before the current one, once its thread is done with it.
    pub(crate) fn earlier(&self, symbol: Symbol) -> Option<&'a Simplified> {
        let position = self.unit.usage[symbol.index()].position? as usize;
        (position < self.position).then(|| self.unit.simplified(position))?
    }
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// The distinct symbols that a function names. `note` hears of each use, and whether it is as a callee.
fn references(function: &Function, mut note: impl FnMut(Symbol, bool)) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    for value in function.all_insts() {
        let mut is_callee = matches!(function[value], Inst::Call(_));
        if let Inst::ThreadLocal { symbol, .. } = function[value] {
            symbols.push(symbol);
        }
        function.for_each_operand(value, |operand| {
            if let Inst::Global { symbol, .. } = function[operand] {
                note(symbol, is_callee);
                symbols.push(symbol);
            }
            is_callee = false;
        });
    }
    symbols.sort_unstable();
    symbols.dedup();
    symbols
}

/// Orders functions by their height in the graph of references, so that neighbours seldom wait for each other.
fn bottom_up(functions: &[Function], references: &[Vec<Symbol>], symbol_count: usize) -> Vec<usize> {
    let mut index_of = vec![None; symbol_count];
    functions.iter().enumerate().for_each(|(index, function)| index_of[function.symbol.index()] = Some(index));
    let mut heights: Vec<Option<u32>> = vec![None; functions.len()];
    let mut is_seen = vec![false; functions.len()];
    let callees = |index: usize| references[index].iter().filter_map(|symbol| index_of[symbol.index()]);
    // Within a cycle, the function met first comes last and is not inlined; so start from the largest.
    let mut roots: Vec<usize> = (0..functions.len()).collect();
    roots.sort_by_key(|&index| std::cmp::Reverse(functions[index].value_count()));
    for root in roots {
        let mut stack = Vec::from_iter((!std::mem::replace(&mut is_seen[root], true)).then(|| (root, callees(root))));
        while let Some((index, remaining)) = stack.last_mut() {
            match remaining.find(|&callee| !std::mem::replace(&mut is_seen[callee], true)) {
                Some(callee) => stack.push((callee, callees(callee))),
                None => {
                    heights[*index] =
                        Some(callees(*index).filter_map(|callee| heights[callee]).max().map_or(0, |most| most + 1));
                    stack.pop();
                }
            }
        }
    }
    let mut order: Vec<usize> = (0..functions.len()).collect();
    order.sort_by_key(|&index| (heights[index], std::cmp::Reverse(functions[index].value_count())));
    order
}
