//! What each instruction does, against an emulator or the real processor.
//!
//! One program holds all the cases. It reads a record for each, loads the whole machine from it, runs the case, stores
//! the machine back, and at the end writes the records out. Our simulator must write the same.

use std::fmt::Write;

use asm::Isa;

use crate::{Judge, Project};

/// A seeded source of numbers that favours the awkward ones.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.bits() % bound
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    pub fn integer(&mut self) -> u64 {
        let (any, small, edge) = (self.bits(), self.below(70), 1u64 << self.pick(&[7, 8, 15, 16, 31, 32, 63]));
        self.pick(&[
            any,
            any,
            any,
            any >> small.min(63),
            small,
            small.wrapping_neg(),
            0,
            u64::MAX,
            edge,
            edge - 1,
            edge.wrapping_neg(),
        ])
    }

    /// The bits of a floating number with so many in its exponent and its fraction.
    pub fn float(&mut self, exponent_bits: u32, fraction_bits: u32) -> u128 {
        let (most, full) = ((1 << exponent_bits) - 1, (1u128 << fraction_bits) - 1);
        let (near, wide, anywhere) = (most / 2 - 3 + self.below(8), most / 2 + self.below(66), self.below(most));
        let exponent = self.pick(&[near, near, near, near, wide, wide, anywhere, 0, 1, most - 1, most]);
        let any = (u128::from(self.bits()) << 64 | u128::from(self.bits())) & full;
        let fraction = self.pick(&[any, any, any, 0, full, any & !(full >> 3)]);
        (u128::from(self.below(2)) << exponent_bits | u128::from(exponent)) << fraction_bits | fraction
    }

    /// A word that `accepts` takes, found by flipping the bits of one that is near.
    pub fn word_near(&mut self, start: u32, accepts: impl Fn(u32) -> bool) -> u32 {
        let sparse = |random: &mut Random| (random.bits() & random.bits() & random.bits()) as u32;
        let mut word =
            (0..1_000_000).map(|_| start ^ sparse(self)).find(|&word| accepts(word)).expect("the row has an instance");
        for _ in 0..100 {
            word = Some(word ^ 1 << self.below(32)).filter(|&word| accepts(word)).unwrap_or(word);
        }
        word
    }
}

/// How a target's program is put together.
pub struct Rig<'a> {
    /// Defines `_start`, which reads `records_size` bytes to `records` and goes on to the first case, and `finish`.
    pub frame: &'a str,
    /// What stands before and after each case.
    pub around: [&'a str; 2],
    pub record_size: usize,
    /// Runs our programs.
    pub runner: &'a str,
    pub simulator: sim::Start,
}

pub struct Case<T> {
    pub text: String,
    /// Whatever the target needs to fill and compare the record.
    pub subject: T,
}

impl<T: Isa> Judge<T> {
    /// `fill` makes a record that will lie at the given address. `settle` clears what may differ in two results.
    pub fn behaves_alike<S>(
        &self,
        rig: &Rig,
        cases: &[Case<S>],
        mut fill: impl FnMut(&S, u64, &mut [u8]),
        settle: impl Fn(&S, [&mut [u8]; 2]),
    ) {
        // After the last case, the machine is loaded from one record more.
        let size = rig.record_size * (cases.len() + 1);
        let mut text = format!("{}\nrecords_size = {size}\n{}\n", self.isa.syntax_directive(), rig.frame);
        cases.iter().for_each(|case| _ = writeln!(text, "{}\n{}\n{}", rig.around[0], case.text, rig.around[1]));
        _ = writeln!(text, "call_finish\n.bss\n.balign 64\nrecords: .skip {size}");
        let project = Project::new(&[("in.s", &text)]);
        let said = [project.assemble(self.isa, "in.s", "in.o"), project.link(self.isa, "-o program in.o").diagnostics];
        assert!(said.iter().all(Vec::is_empty), "{said:?}");
        let image = sim::Image::from_elf(&std::fs::read(project.path("program")).unwrap()).unwrap();
        let (mut input, start) = (vec![0; size], image.address_of("records").unwrap());
        for (index, record) in input.chunks_mut(rig.record_size).enumerate() {
            fill(&cases[index % cases.len()].subject, start + (index * rig.record_size) as u64, record);
        }
        std::fs::write(project.path("input"), &input).unwrap();
        let console = sim::Buffers::with_input(&input);
        let mut process = (rig.simulator)(image, sim::Options::default(), Box::new(console.clone())).unwrap();
        let stop = process.run(u64::MAX).cloned();
        assert_eq!(stop, Some(sim::Stop::Exit(0)), "{:?}", process.disassemble(process.program_counter()));
        project.run(&format!("{} ./program < input > output", rig.runner));
        let (mut ours, mut theirs) = (console.output(), std::fs::read(project.path("output")).unwrap());
        assert_eq!([ours.len(), theirs.len()], [size; 2]);
        let mut wrong = Vec::new();
        let results = ours.chunks_mut(rig.record_size).zip(theirs.chunks_mut(rig.record_size));
        for ((case, before), (ours, theirs)) in cases.iter().zip(input.chunks(rig.record_size)).zip(results) {
            settle(&case.subject, [ours, theirs]);
            if let Some(at) = (0..rig.record_size).step_by(16).find(|&at| ours[at..][..16] != theirs[at..][..16]) {
                let [before, ours, theirs] =
                    [before, ours, theirs].map(|record| format!("{:02x?}", &record[at..][..16]).replace(", ", ""));
                wrong.push(format!("{:?} at {at}: was {before}, is {ours}, should be {theirs}", case.text));
            }
        }
        let count = wrong.len();
        wrong.dedup_by_key(|line| line.split([' ', '\\']).next().map(String::from));
        assert!(count == 0, "{count} of {} cases differ, such as:\n{}", cases.len(), wrong.join("\n"));
    }
}
