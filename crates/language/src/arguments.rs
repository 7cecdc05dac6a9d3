//! Typed arguments. [`command!`] turns one declaration into a command's grammar and into the struct that its handler
//! takes, so that the two cannot disagree.
//!
//! A struct lists its clauses in the order of the usage line:
//!
//! | Clause                        | Written as          | Each field holds                           |
//! |-------------------------------|---------------------|--------------------------------------------|
//! | `takes { x: Number }`         | `X`                 | one value                                  |
//! | `may_take { x: Number }`      | `[X]`               | one or none; always one if it has `= 1.0`  |
//! | `takes_many { x: Number }`    | `[X…]`              | a `Vec`                                    |
//! | `needs "by" { x: Number }`    | `by X`              | one value                                  |
//! | `option "at" { x: Number }`   | `[at X]`            | one or none; always one if it has `= 1.0`  |
//! | `list "at" { x: Number }`     | `[at X…]`           | a `Vec`                                    |
//! | `flag "fit" { fit: Flag }`    | `[fit]`             | its word, if that was written              |
//! | `with { style: Styling }`     | the group's clauses | a struct from [`arguments!`]               |
//!
//! The kinds of value are in [`kinds`]. A field `at_x` is called `at-x` in scripts. Every struct also has `call`.

use std::ops::Deref;

pub use flyby_film::Call;
use flyby_film::{Argument, NAME_FIELD, Optional, Word};

pub use crate::declare::{Clause, Count, Parameter, Type};

/// A struct of arguments, or a group of them that several commands share.
pub trait Arguments {
    type Borrowed<'a>;

    fn clauses(clauses: &mut Vec<Clause>);

    /// `call` must have been bound to these clauses.
    fn read(call: &Call) -> Self::Borrowed<'_>;
}

/// The arguments of one command.
pub trait Declared: Arguments {
    const NAME: &'static str;

    /// The arguments of a call, if it is one of this command.
    fn of(call: &Call) -> Option<Self::Borrowed<'_>> {
        (call.command == Self::NAME).then(|| Self::read(call))
    }
}

/// What a parameter takes, and how a handler sees that.
pub trait Kind {
    const TYPE: Type;
    type One<'a>;
    type OneOrNone<'a>;

    fn view(argument: Argument<'_>) -> Self::One<'_>;
    fn optional<'a>(call: &'a Call, field: &'static str) -> Self::OneOrNone<'a>;

    fn one<'a>(call: &'a Call, field: &'static str) -> Self::One<'a> {
        Self::view(required(call, field))
    }

    fn many<'a>(call: &'a Call, field: &'static str) -> Vec<Self::One<'a>> {
        call.all(field).map(|formula| Self::view(Argument { field, formula, call })).collect()
    }
}

fn required<'a>(call: &'a Call, field: &'static str) -> Argument<'a> {
    Argument { field, formula: call.get(field).expect("binding refuses a call that lacks what is required"), call }
}

fn word(argument: Argument<'_>) -> Word<'_> {
    Word::of(argument.formula).expect("binding makes a word of each name and choice")
}

/// The kinds of parameter. A type that implements [`Choice`] is one too.
pub mod kinds {
    use super::{Argument, Call, Kind, Optional, Type, Word, word};

    macro_rules! formulas {
        ($($kind:ident)*) => {$(
            pub struct $kind;

            impl Kind for $kind {
                const TYPE: Type = Type::$kind;
                type One<'a> = Argument<'a>;
                type OneOrNone<'a> = Optional<'a>;

                fn view(argument: Argument<'_>) -> Argument<'_> {
                    argument
                }

                fn optional<'a>(call: &'a Call, field: &'static str) -> Optional<'a> {
                    Optional { field, formula: call.get(field), call }
                }
            }
        )*};
    }

    macro_rules! words {
        ($($kind:ident)*) => {$(
            pub struct $kind;

            impl Kind for $kind {
                const TYPE: Type = Type::$kind;
                type One<'a> = Word<'a>;
                type OneOrNone<'a> = Option<Word<'a>>;

                fn view(argument: Argument<'_>) -> Word<'_> {
                    word(argument)
                }

                fn optional<'a>(call: &'a Call, field: &'static str) -> Option<Word<'a>> {
                    call.get(field).and_then(Word::of)
                }
            }
        )*};
    }

    formulas!(Number Color Date Any Text Scheme Procedure);
    words!(NewName Symbol Thing Drawn Body File Topic Shot Braces);
}

/// A value that is written as one of a few words.
pub trait Keyword: Copy {
    const WORDS: &'static [&'static str];

    fn named(word: &str) -> Option<Self>;
}

/// The value of a choice, with the word that made it.
#[derive(Clone, Copy)]
pub struct Chosen<'a, C> {
    pub value: C,
    pub word: Word<'a>,
}

impl<'a, C> Deref for Chosen<'a, C> {
    type Target = Word<'a>;

    fn deref(&self) -> &Word<'a> {
        &self.word
    }
}

impl<C: Keyword> Kind for C {
    const TYPE: Type = Type::Choice(C::WORDS);
    type One<'a> = Chosen<'a, C>;
    type OneOrNone<'a> = Option<Chosen<'a, C>>;

    fn view(argument: Argument<'_>) -> Chosen<'_, C> {
        let word = word(argument);
        Chosen { value: C::named(word.text).expect("binding refuses any other word"), word }
    }

    fn optional<'a>(call: &'a Call, field: &'static str) -> Option<Chosen<'a, C>> {
        call.get(field).map(|formula| Self::view(Argument { field, formula, call }))
    }
}

/// Makes a type a [`Choice`], from each word and its value. With `enum`, it defines the type too.
macro_rules! choice {
    ($(#[$about:meta])* $visibility:vis enum $name:ident { $($word:literal => $variant:ident),* $(,)? }) => {
        $(#[$about])*
        #[derive(Clone, Copy, PartialEq)]
        $visibility enum $name {
            $($variant),*
        }

        choice!(impl $name { $($word => Self::$variant),* });
    };
    (impl $name:ty { $($word:literal => $value:expr),* $(,)? }) => {
        impl $crate::arguments::Keyword for $name {
            const WORDS: &'static [&'static str] = &[$($word),*];

            fn named(word: &str) -> Option<Self> {
                match word {
                    $($word => Some($value),)*
                    _ => None,
                }
            }
        }
    };
    // The type lists and reads its own names.
    (impl $name:ty) => {
        impl $crate::arguments::Keyword for $name {
            const WORDS: &'static [&'static str] = <$name>::NAMES;

            fn named(word: &str) -> Option<Self> {
                <$name>::named(word)
            }
        }
    };
}

/// `on` or `off`.
pub type Switch = bool;
choice!(impl Switch { "on" => true, "off" => false });

/// Whether a switch that may be left out is on, as it is then.
pub fn is_on(switch: Option<Chosen<Switch>>) -> bool {
    switch.is_none_or(|switch| switch.value)
}

/// The group that makes a step a thing: `as NAME`, which makes each argument a symbol `NAME.FIELD`, and the common
/// options. It comes last, since it leaves out those that the command has of its own.
pub struct Naming;

impl Arguments for Naming {
    type Borrowed<'a> = Option<Word<'a>>;

    fn clauses(clauses: &mut Vec<Clause>) {
        let name = Parameter { field: NAME_FIELD, kind: Type::NewName, default: None };
        clauses.push(Clause::new(Some("as"), &[name], Count::Optional));
        crate::common::add_clauses(clauses);
    }

    fn read(call: &Call) -> Option<Word<'_>> {
        flag(call, NAME_FIELD)
    }
}

#[doc(hidden)]
pub fn flag<'a>(call: &'a Call, word: &str) -> Option<Word<'a>> {
    call.get(word).and_then(Word::of)
}

/// The bytes of a Rust name, with a hyphen for each underscore.
#[doc(hidden)]
pub const fn hyphenated<const N: usize>(name: &str) -> [u8; N] {
    let mut bytes = [0; N];
    let mut index = 0;
    while index < N {
        let byte = name.as_bytes()[index];
        bytes[index] = if byte == b'_' { b'-' } else { byte };
        index += 1;
    }
    bytes
}

/// Defines a struct of arguments from its clauses, as the module describes.
#[macro_export]
macro_rules! arguments {
    (
        $(#[$about:meta])*
        $visibility:vis struct $name:ident {
            $($verb:ident $($word:literal)? { $($field:ident: $kind:ident $(= $default:literal)?),* $(,)? })*
        }
    ) => {
        $crate::arguments! {
            @define $(#[$about])* $visibility $name $($verb [$($word)?] { $($field $kind [$($default)?])* })*
        }
    };
    (@define $(#[$about:meta])* $visibility:vis $name:ident $($verb:ident $word:tt { $($field:ident $kind:ident $default:tt)* })*) => {
        $(#[$about])*
        #[allow(dead_code, reason = "some commands read their arguments only as a list, through `call`")]
        $visibility struct $name<'a> {
            pub call: &'a $crate::arguments::Call,
            $($(pub $field: $crate::arguments!(@type 'a $verb $kind $default),)*)*
        }

        impl $crate::arguments::Arguments for $name<'_> {
            type Borrowed<'a> = $name<'a>;

            fn clauses(_clauses: &mut Vec<$crate::arguments::Clause>) {
                $($crate::arguments!(@clause _clauses $verb $word $($field $kind $default)*);)*
            }

            fn read(call: &$crate::arguments::Call) -> $name<'_> {
                $name { call, $($($field: $crate::arguments!(@read call $verb $word $field $kind $default),)*)* }
            }
        }
    };

    (@type $a:lifetime with $group:ident []) => { <$crate::arguments!(@group $group) as $crate::arguments::Arguments>::Borrowed<$a> };
    (@type $a:lifetime flag Flag []) => { Option<flyby_film::Word<$a>> };
    (@type $a:lifetime takes_many $kind:ident []) => { Vec<$crate::arguments!(@type $a takes $kind [])> };
    (@type $a:lifetime list $kind:ident []) => { $crate::arguments!(@type $a takes_many $kind []) };
    (@type $a:lifetime may_take $kind:ident []) => { <$crate::arguments!(@kind $kind) as $crate::arguments::Kind>::OneOrNone<$a> };
    (@type $a:lifetime option $kind:ident []) => { $crate::arguments!(@type $a may_take $kind []) };
    (@type $a:lifetime $verb:ident $kind:ident $default:tt) => { <$crate::arguments!(@kind $kind) as $crate::arguments::Kind>::One<$a> };

    (@read $call:ident with [] $field:ident $group:ident []) => { <$crate::arguments!(@group $group) as $crate::arguments::Arguments>::read($call) };
    (@read $call:ident flag [$word:literal] $field:ident Flag []) => { $crate::arguments::flag($call, $word) };
    (@read $call:ident takes_many [] $field:ident $kind:ident []) => { $crate::arguments!(@get many $call $field $kind) };
    (@read $call:ident list $word:tt $field:ident $kind:ident []) => { $crate::arguments!(@get many $call $field $kind) };
    (@read $call:ident may_take [] $field:ident $kind:ident []) => { $crate::arguments!(@get optional $call $field $kind) };
    (@read $call:ident option $word:tt $field:ident $kind:ident []) => { $crate::arguments!(@get optional $call $field $kind) };
    (@read $call:ident $verb:ident $word:tt $field:ident $kind:ident $default:tt) => { $crate::arguments!(@get one $call $field $kind) };
    (@get $count:ident $call:ident $field:ident $kind:ident) => {
        <$crate::arguments!(@kind $kind) as $crate::arguments::Kind>::$count($call, $crate::arguments!(@name $field))
    };

    (@clause $all:ident with [] $field:ident $group:ident []) => { <$crate::arguments!(@group $group) as $crate::arguments::Arguments>::clauses($all) };
    (@clause $all:ident flag [$word:literal] $field:ident Flag []) => { $crate::arguments!(@push $all Optional Some($word),) };
    (@clause $all:ident takes [] $($fields:tt)*) => { $crate::arguments!(@push $all One None, $($fields)*) };
    (@clause $all:ident may_take [] $($fields:tt)*) => { $crate::arguments!(@push $all Optional None, $($fields)*) };
    (@clause $all:ident takes_many [] $($fields:tt)*) => { $crate::arguments!(@push $all Many None, $($fields)*) };
    (@clause $all:ident needs [$word:literal] $($fields:tt)*) => { $crate::arguments!(@push $all One Some($word), $($fields)*) };
    (@clause $all:ident option [$word:literal] $($fields:tt)*) => { $crate::arguments!(@push $all Optional Some($word), $($fields)*) };
    (@clause $all:ident list [$word:literal] $($fields:tt)*) => { $crate::arguments!(@push $all Many Some($word), $($fields)*) };
    (@push $all:ident $count:ident $word:expr, $($field:ident $kind:ident $default:tt)*) => {{
        const PARAMETERS: &[$crate::arguments::Parameter] = &[$($crate::arguments::Parameter {
            field: $crate::arguments!(@name $field),
            kind: <$crate::arguments!(@kind $kind) as $crate::arguments::Kind>::TYPE,
            default: $crate::arguments!(@default $default),
        }),*];
        $all.push($crate::arguments::Clause::new($word, PARAMETERS, $crate::arguments::Count::$count));
    }};
    (@default []) => { None };
    (@default [$default:literal]) => { Some($default) };
    (@name $field:ident) => {
        const {
            const BYTES: [u8; stringify!($field).len()] = $crate::arguments::hyphenated(stringify!($field));
            let Ok(name) = str::from_utf8(&BYTES) else { panic!("a field's name is ASCII") };
            name
        }
    };

    (@group Naming) => { $crate::arguments::Naming };
    (@group $group:ident) => { $group<'static> };
    (@kind Number) => { $crate::arguments::kinds::Number };
    (@kind Color) => { $crate::arguments::kinds::Color };
    (@kind Date) => { $crate::arguments::kinds::Date };
    (@kind Any) => { $crate::arguments::kinds::Any };
    (@kind Text) => { $crate::arguments::kinds::Text };
    (@kind Scheme) => { $crate::arguments::kinds::Scheme };
    (@kind Procedure) => { $crate::arguments::kinds::Procedure };
    (@kind NewName) => { $crate::arguments::kinds::NewName };
    (@kind Symbol) => { $crate::arguments::kinds::Symbol };
    (@kind Thing) => { $crate::arguments::kinds::Thing };
    (@kind Drawn) => { $crate::arguments::kinds::Drawn };
    (@kind Body) => { $crate::arguments::kinds::Body };
    (@kind File) => { $crate::arguments::kinds::File };
    (@kind Topic) => { $crate::arguments::kinds::Topic };
    (@kind Shot) => { $crate::arguments::kinds::Shot };
    (@kind Braces) => { $crate::arguments::kinds::Braces };
    (@kind Switch) => { $crate::arguments::Switch };
    (@kind $choice:ident) => { $choice };
}

/// Declares a command: its arguments, then its kind of action with its name and handler, then calls on [`Command`].
///
/// | Action  | It runs                      | Its handler is                                    |
/// |---------|------------------------------|---------------------------------------------------|
/// | `step`  | at every frame               | `fn(&mut Stage, Args) -> Result<()>`              |
/// | `run`   | once, as the script is read  | `fn(&mut Interpreter, Args) -> Result<()>`        |
/// | `block` | once, with its lines         | `fn(&mut Interpreter, Args, BlockBody) -> Result<()>` |
/// | `query` | once, and changes nothing    | `fn(&mut Interpreter, Args) -> Result<QueryAnswer>` |
///
/// [`Command`]: crate::Command
macro_rules! command {
    ($visibility:vis struct $name:ident $clauses:tt $action:ident($word:literal, $handler:expr) $(.$method:ident $values:tt)*) => {
        $crate::arguments! { $visibility struct $name $clauses }

        impl $crate::Declared for $name<'_> {
            const NAME: &'static str = $word;
        }

        impl $name<'_> {
            pub(crate) fn declaration() -> $crate::Command {
                use $crate::arguments::Arguments;
                $crate::Command::new($word, Self::clauses, command!(@action $action))$(.$method $values)*
            }

            // Unlike a closure, it has its module in its name, by which the site's build finds it.
            command!(@$action $name $handler);
        }
    };
    (@action step) => { $crate::Action::Step(Self::carry_out) };
    (@action run) => { $crate::Action::Run(Self::carry_out) };
    (@action query) => { $crate::Action::Query(Self::carry_out) };
    (@action block) => { $crate::Action::Block(Self::carry_out) };
    (@step $name:ident $handler:expr) => {
        fn carry_out(stage: &mut flyby_film::Stage, step: &flyby_film::Step) -> flyby_base::Result<()> {
            $handler(stage, <$name as $crate::arguments::Arguments>::read(&step.call))
        }
    };
    (@run $name:ident $handler:expr) => {
        fn carry_out(interpreter: &mut $crate::Interpreter, call: &flyby_film::Call) -> flyby_base::Result<()> {
            $handler(interpreter, <$name as $crate::arguments::Arguments>::read(call))
        }
    };
    (@query $name:ident $handler:expr) => {
        fn carry_out(
            interpreter: &mut $crate::Interpreter,
            call: &flyby_film::Call,
        ) -> flyby_base::Result<$crate::QueryAnswer> {
            $handler(interpreter, <$name as $crate::arguments::Arguments>::read(call))
        }
    };
    (@block $name:ident $handler:expr) => {
        fn carry_out(
            interpreter: &mut $crate::Interpreter,
            call: &flyby_film::Call,
            body: $crate::BlockBody,
        ) -> flyby_base::Result<()> {
            $handler(interpreter, <$name as $crate::arguments::Arguments>::read(call), body)
        }
    };
}
