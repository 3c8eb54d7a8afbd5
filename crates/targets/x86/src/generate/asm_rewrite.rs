//! The `asm` constraints that the register allocator does not model, rewritten in terms of those that it does.
//!
//! x87 operands stay in memory, and the template gains the loads and stores that move them to and from the stack. A
//! flag output becomes a register that a `set` instruction fills.

use ir::{Asm, AsmOperand, AsmOperandKind, Ty};

const X87_LETTERS: [char; 3] = ['t', 'u', 'f'];

pub fn is_x87(constraint: &str) -> bool {
    constraint.trim_start_matches(['=', '+', '&', '%']).starts_with(X87_LETTERS)
}

pub fn rewrite(asm: &mut Asm) -> Result<(), String> {
    for number in 0..asm.operands.len() {
        let constraint = &asm.operands[number].constraint;
        if let Some(condition) = constraint.strip_prefix("=@cc") {
            asm.template += &format!(
                "\n\tset{condition} %b{number}\n\t{{movzbl %b{number}, %k{number}|movzx %k{number}, %b{number}}}"
            );
            asm.operands[number].constraint = "=r".into();
        } else if constraint.contains(['A', 'Q', 'R']) && !constraint.contains('{') {
            let letter =
                free_legacy_register(asm).ok_or("asm needs more of the registers a, b, c and d than there are")?;
            asm.operands[number].constraint = constraint.replace(['A', 'Q', 'R'], letter);
        }
    }
    if asm.operands.iter().any(|operand| is_x87(&operand.constraint)) { move_through_x87_stack(asm) } else { Ok(()) }
}

fn free_legacy_register(asm: &Asm) -> Option<&'static str> {
    let is_free = |letter: &&str| {
        let is_clobbered = asm.clobbers.iter().any(|name| name.ends_with(&format!("{letter}x")));
        !is_clobbered && asm.operands.iter().all(|operand| !operand.constraint.contains(letter))
    };
    ["a", "d", "c", "b"].into_iter().find(is_free)
}

/// The instruction, `fld` or `fstp`, that moves operand `number`.
fn transfer(stem: &str, number: usize, operand: &AsmOperand) -> Result<String, String> {
    let suffix = match operand.ty {
        Ty::F32 => 's',
        Ty::F64 => 'l',
        Ty::F80 => 't',
        _ => return Err(format!("asm operand {number} does not fit an x87 register")),
    };
    Ok(format!("\n\t{stem}{{{suffix}|}} %{number}\n\t"))
}

/// The asm itself pops an input that is tied to an output or named as a clobber; we pop the others.
fn move_through_x87_stack(asm: &mut Asm) -> Result<(), String> {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for (number, operand) in
        asm.operands.iter().enumerate().filter(|(_, operand)| operand.kind == AsmOperandKind::Memory)
    {
        let tied = operand.constraint.parse().ok().and_then(|output: usize| asm.operands.get(output));
        let constraint = &tied.unwrap_or(operand).constraint;
        let Some(rank) = X87_LETTERS.iter().position(|&letter| is_x87(constraint) && constraint.contains(letter))
        else {
            continue;
        };
        if operand.constraint.contains(['=', '+']) {
            outputs.push((rank, number));
        }
        if !operand.constraint.contains('=') {
            inputs.push((rank, number, constraint.contains(['=', '+'])));
        }
    }
    inputs.sort_unstable();
    outputs.sort_unstable();
    let (mut before, mut after) = (String::new(), String::new());
    for (depth, &(_, number)) in outputs.iter().enumerate() {
        name_register(&mut asm.template, number, depth);
        after += &transfer("fstp", number, &asm.operands[number])?;
    }
    for (depth, &(_, number, is_tied)) in inputs.iter().enumerate() {
        name_register(&mut asm.template, number, depth);
        before = transfer("fld", number, &asm.operands[number])? + &before;
        let names = [format!("st({depth})"), if depth == 0 { "st".into() } else { String::new() }];
        if !is_tied && !asm.clobbers.iter().any(|name| names.iter().any(|own| own == name.trim_start_matches('%'))) {
            after += "\n\tfstp {%%|}st(0)";
        }
    }
    for number in outputs.iter().map(|output| output.1).chain(inputs.iter().map(|input| input.1)) {
        let constraint = &mut asm.operands[number].constraint;
        *constraint = if constraint.contains(['=', '+']) { "+m" } else { "m" }.into();
    }
    asm.template = format!("{before}{}{after}", asm.template);
    Ok(())
}

/// Replaces each `%number` with the register at `depth`.
fn name_register(template: &mut String, number: usize, depth: usize) {
    let reference = format!("%{number}");
    let mut parts = template.split(&reference);
    let first = parts.next().unwrap_or_default().to_owned();
    *template = parts.fold(first, |text, part| match part.starts_with(|next: char| next.is_ascii_digit()) {
        true => format!("{text}{reference}{part}"),
        false => format!("{text}{{%%|}}st({depth}){part}"),
    });
}
