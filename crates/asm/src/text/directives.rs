//! Directives about symbols, and those that only talk to the reader.

use link::elf::{self, SymbolVisibility};
use link::model::{Binding, Place, Symbol};

use super::parser::{is_name_byte, show};
use super::{Outcome, Parser, Value};

/// Returns whether `name` is one of these directives.
pub(super) fn symbol_directive(name: &[u8], parser: &mut Parser) -> Outcome<bool> {
    match name {
        b".globl" | b".global" => each_symbol(parser, |parser, symbol| {
            if parser.scope.symbol(symbol).binding != Binding::Weak {
                parser.scope.symbol(symbol).binding = Binding::Global;
                parser.scope.builder.want(symbol);
            }
        }),
        b".weak" => each_symbol(parser, |parser, symbol| parser.scope.symbol(symbol).binding = Binding::Weak),
        b".local" => each_symbol(parser, |parser, symbol| {
            parser.scope.symbol(symbol).binding = Binding::Local;
            parser.scope.locals.insert(symbol);
        }),
        b".extern" => each_symbol(parser, |_, _| {}),
        b".hidden" => visibility(parser, elf::STV_HIDDEN),
        b".protected" => visibility(parser, elf::STV_PROTECTED),
        b".internal" => visibility(parser, elf::STV_INTERNAL),
        b".type" => symbol_type(parser),
        b".size" => size(parser),
        b".set" | b".equ" => equate(parser, true),
        b".equiv" | b".eqv" => equate(parser, false),
        b".weakref" => weak_reference(parser),
        b".symver" => version(parser),
        b".error" | b".err" | b".abort" => Err(message(parser)?),
        b".warning" | b".print" => message(parser).map(|message| parser.warn(message)),
        b".addrsig" | b".addrsig_sym" | b".arch" | b".title" | b".sbttl" | b".list" | b".nolist" | b".eject" => {
            parser.discard_rest();
            Ok(())
        }
        _ => return Ok(false),
    }
    .map(|()| true)
}

fn message(parser: &mut Parser) -> Outcome<String> {
    if parser.peek().is_none() {
        Ok("the source asks for this message".into())
    } else {
        Ok(show(&parser.string()?).into())
    }
}

impl Parser<'_, '_, '_> {
    pub(super) fn symbol(&mut self) -> Outcome<u32> {
        let name = self.expect_name()?;
        Ok(self.scope.intern(&name))
    }

    /// A word like `@function`, `%function`, `#function` or `"function"`.
    pub(super) fn type_word(&mut self) -> Outcome<Vec<u8>> {
        _ = self.eat(b'@') || self.eat(b'%') || self.eat(b'#');
        Ok(self.expect_name()?.into_owned())
    }
}

fn each_symbol(parser: &mut Parser, change: impl Fn(&mut Parser, u32)) -> Outcome {
    parser.list(|parser| parser.symbol().map(|symbol| change(parser, symbol)))
}

fn visibility(parser: &mut Parser, visibility: SymbolVisibility) -> Outcome {
    each_symbol(parser, |parser, symbol| parser.scope.symbol(symbol).visibility = visibility)
}

fn symbol_type(parser: &mut Parser) -> Outcome {
    let symbol = parser.symbol()?;
    parser.eat(b',');
    let kind = match &parser.type_word()?[..] {
        b"function" | b"STT_FUNC" => elf::STT_FUNC,
        b"object" | b"STT_OBJECT" | b"common" | b"gnu_unique_object" => elf::STT_OBJECT,
        b"tls_object" | b"STT_TLS" => elf::STT_TLS,
        b"gnu_indirect_function" | b"STT_GNU_IFUNC" => elf::STT_GNU_IFUNC,
        b"notype" | b"STT_NOTYPE" => elf::STT_NOTYPE,
        other => return Err(format!("unknown symbol type '{}'", show(other))),
    };
    let symbol = parser.scope.symbol(symbol);
    if symbol.kind != elf::STT_GNU_IFUNC {
        symbol.kind = kind;
    }
    Ok(())
}

fn size(parser: &mut Parser) -> Outcome {
    let symbol = parser.symbol()?;
    parser.expect(b',')?;
    let value = parser.expression()?;
    parser.scope.sizes.push((symbol, value, parser.scope.span));
    Ok(())
}

fn equate(parser: &mut Parser, may_redefine: bool) -> Outcome {
    let name = parser.expect_name()?;
    parser.expect(b',')?;
    let value = parser.expression()?;
    if let Some(symbol) = parser.scope.find(&name).filter(|_| !may_redefine) {
        parser.scope.check_undefined(symbol)?;
    }
    parser.scope.equate(&name, value)
}

/// The target is weak if it is only reached through the alias, so the alias gets a weak twin of it; the linker makes
/// one symbol of the two.
fn weak_reference(parser: &mut Parser) -> Outcome {
    let alias = parser.expect_name()?;
    parser.expect(b',')?;
    let target = parser.symbol()?;
    let twin = Symbol { name: parser.scope.symbol(target).name, binding: Binding::Weak, ..Symbol::default() };
    let is_defined = parser.scope.is_defined(target) && parser.scope.symbol(target).place != Place::Common;
    let target = if is_defined { target } else { parser.scope.builder.object.add_symbol(twin) };
    parser.scope.equate(&alias, Value::symbol(target))
}

fn version(parser: &mut Parser) -> Outcome {
    let symbol = parser.symbol()?;
    parser.expect(b',')?;
    let name = parser.take_while(|byte| is_name_byte(byte) || byte == b'@');
    if !name.contains(&b'@') {
        return Err("expected a name with a version, like 'name@VERSION'".into());
    }
    parser.scope.versions.push((symbol, name.to_vec()));
    Ok(())
}
