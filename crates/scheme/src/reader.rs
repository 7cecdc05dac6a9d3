//! Text to data, each datum with the span that it came from.

use std::sync::Arc;

use flyby_base::{Error, Result, Source, Span, accents, fail, limits, quoted};

use super::Number;

#[derive(Clone, Debug)]
pub struct Syntax {
    pub datum: Datum,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Datum {
    Boolean(bool),
    Number(Number),
    Character(char),
    Text(String),
    Symbol(String),
    /// The items, and what follows the dot if there is one.
    List(Vec<Syntax>, Option<Box<Syntax>>),
    Vector(Vec<Syntax>),
    Bytes(Vec<u8>),
    /// `#1=…` and `#1#`.
    Labelled(u32, Box<Syntax>),
    Reference(u32),
}

pub(crate) const CHARACTER_NAMES: [(&str, char); 9] = [
    ("alarm", '\x07'),
    ("backspace", '\x08'),
    ("delete", '\x7f'),
    ("escape", '\x1b'),
    ("newline", '\n'),
    ("null", '\0'),
    ("return", '\r'),
    ("space", ' '),
    ("tab", '\t'),
];

pub struct Reader<'a> {
    source: &'a Arc<Source>,
    /// The byte at which reading goes on.
    pub offset: usize,
    /// A backslash that starts no escape stays in its string, as TeX needs.
    pub keeps_backslashes: bool,
    depth: usize,
    fold_case: bool,
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn is_delimiter(c: char) -> bool {
    is_blank(c) || "()[]\";|“”".contains(c)
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Arc<Source>, offset: usize) -> Self {
        Self { source, offset, keeps_backslashes: false, depth: 0, fold_case: false }
    }

    /// The next datum, or `None` at the end of the text.
    pub fn next_datum(&mut self) -> Result<Option<Syntax>> {
        self.skip_blanks()?;
        if self.rest().is_empty() { Ok(None) } else { self.datum().map(Some) }
    }

    fn rest(&self) -> &'a str {
        &self.source.text[self.offset..]
    }

    fn since(&self, start: usize) -> Span {
        self.source.span(start..self.offset)
    }

    fn take(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.offset += c.len_utf8())
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.offset += if found { prefix.len() } else { 0 };
        found
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !keep(c)).unwrap_or(rest.len())];
        self.offset += taken.len();
        taken
    }

    fn unfinished(&self, start: usize, message: &str) -> Error {
        let opener = self.source.text[start..].chars().next().map_or(0, char::len_utf8);
        Error::unfinished(message).at(&self.source.span(start..start + opener))
    }

    fn skip_blanks(&mut self) -> Result<()> {
        loop {
            self.take_while(is_blank);
            let start = self.offset;
            if self.eat(";") {
                self.take_while(|c| c != '\n' && c != '\r');
            } else if self.eat("#;") {
                self.datum()?;
            } else if self.eat("#!fold-case") || self.eat("#!no-fold-case") {
                self.fold_case = self.since(start).text() == "#!fold-case";
            } else if self.eat("#|") {
                let mut open = 1;
                while open > 0 {
                    if self.eat("#|") {
                        open += 1;
                    } else if self.eat("|#") {
                        open -= 1;
                    } else if self.take().is_none() {
                        return Err(self.unfinished(start, "this comment never ends; close it with |#"));
                    }
                }
            } else {
                return Ok(());
            }
        }
    }

    fn datum(&mut self) -> Result<Syntax> {
        self.depth += 1;
        if self.depth > limits::LIST_DEPTH {
            let most = limits::LIST_DEPTH;
            fail!(at self.since(self.offset), "lists are nested more than {most} deep; name some of the inner ones");
        }
        self.skip_blanks()?;
        let start = self.offset;
        let datum = match self.take() {
            None => return Err(self.unfinished(start, "the text ends where a value should be")),
            Some('(') => self.list(start, ")")?,
            Some('[') => self.list(start, "]")?,
            Some(close @ (')' | ']')) => fail!(at self.since(start), "this {close} closes nothing; remove it"),
            Some('\'' | '’' | '‘') => self.abbreviation(start, "quote")?,
            Some('`') => self.abbreviation(start, "quasiquote")?,
            Some(',') if self.eat("@") => self.abbreviation(start, "unquote-splicing")?,
            Some(',') => self.abbreviation(start, "unquote")?,
            Some('"') => Datum::Text(self.delimited(start, &['"'])?),
            Some('“' | '”') => Datum::Text(self.delimited(start, &['”', '“', '"'])?),
            Some('|') => Datum::Symbol(self.delimited(start, &['|'])?),
            Some('#') => self.hashed(start)?,
            Some(_) => {
                self.take_while(|c| !is_delimiter(c));
                let word = &self.source.text[start..self.offset];
                match Number::parse(word, 10) {
                    Some(number) => Datum::Number(number),
                    None if word == "." => fail!(at self.since(start), "a dot belongs before the last item of a list"),
                    None if self.fold_case => Datum::Symbol(accents::joined(&word.to_lowercase())),
                    None => Datum::Symbol(accents::joined(word)),
                }
            }
        };
        self.depth -= 1;
        Ok(Syntax { datum, span: self.since(start) })
    }

    fn abbreviation(&mut self, start: usize, name: &str) -> Result<Datum> {
        let head = Syntax { datum: Datum::Symbol(name.into()), span: self.since(start) };
        Ok(Datum::List(vec![head, self.datum()?], None))
    }

    fn list(&mut self, start: usize, close: &str) -> Result<Datum> {
        let mut items = Vec::new();
        let mut tail = None;
        loop {
            self.skip_blanks()?;
            let dot = self.rest().strip_prefix('.').is_some_and(|rest| rest.chars().next().is_none_or(is_delimiter));
            if self.eat(close) {
                return Ok(Datum::List(items, tail));
            } else if self.rest().is_empty() {
                return Err(self.unfinished(start, &format!("this parenthesis is never closed; add a {close}")));
            } else if tail.is_some() {
                fail!(at self.since(self.offset), "only one item may follow a dot");
            } else if dot && !items.is_empty() {
                self.take();
                tail = Some(Box::new(self.datum()?));
            } else {
                items.push(self.datum()?);
            }
        }
    }

    fn vector(&mut self, start: usize) -> Result<Vec<Syntax>> {
        match self.list(start, ")")? {
            Datum::List(items, None) => Ok(items),
            _ => fail!(at self.since(start), "a vector cannot hold a dot"),
        }
    }

    /// What follows a `#`.
    fn hashed(&mut self, start: usize) -> Result<Datum> {
        if self.eat("(") {
            return self.vector(start).map(Datum::Vector);
        }
        if self.eat("u8(") {
            let byte = |item: &Syntax| match item.datum {
                Datum::Number(Number::Exact(byte @ 0..=255)) => Ok(byte as u8),
                _ => fail!(at item.span, "a byte is a whole number from 0 to 255"),
            };
            return self.vector(start)?.iter().map(byte).collect::<Result<_>>().map(Datum::Bytes);
        }
        if self.eat("\\") {
            return self.character(start);
        }
        if let Ok(label) = self.take_while(|c| c.is_ascii_digit()).parse() {
            if self.eat("=") {
                return Ok(Datum::Labelled(label, Box::new(self.datum()?)));
            } else if self.eat("#") {
                return Ok(Datum::Reference(label));
            }
        }
        self.take_while(|c| !is_delimiter(c));
        let word = self.since(start).text().to_ascii_lowercase();
        let hex = word[1..].chars().all(|c| c.is_ascii_hexdigit());
        Ok(match (word.as_str(), Number::parse(&word, 10)) {
            ("#t" | "#true", _) => Datum::Boolean(true),
            ("#f" | "#false", _) => Datum::Boolean(false),
            // Colours are written as in commands, and read as strings.
            _ if hex && word.len() == 7 => Datum::Text(word),
            (_, Some(number)) => Datum::Number(number),
            _ if hex && [4, 9].contains(&word.len()) => Datum::Text(word),
            _ => fail!(at self.since(start), "{} means nothing here; a comment starts with ;", quoted(&word)),
        })
    }

    fn character(&mut self, start: usize) -> Result<Datum> {
        let first = self.take().ok_or_else(|| self.unfinished(start, "a character should follow #\\"))?;
        if is_delimiter(first) || self.take_while(|c| !is_delimiter(c)).is_empty() {
            return Ok(Datum::Character(first));
        }
        let name = self.since(start + 2).text().to_ascii_lowercase();
        let named = CHARACTER_NAMES.iter().find(|(known, _)| *known == name).map(|&(_, c)| c);
        match named.or_else(|| from_hex(name.strip_prefix('x')?)) {
            Some(c) => Ok(Datum::Character(c)),
            None => fail!(at self.since(start), "no character is called {}; try #\\space or #\\x41", quoted(&name)),
        }
    }

    fn delimited(&mut self, start: usize, closers: &[char]) -> Result<String> {
        let mut text = String::new();
        loop {
            let here = self.offset;
            match self.take() {
                None => return Err(self.unfinished(start, &format!("this is never closed; add a {}", closers[0]))),
                Some(c) if closers.contains(&c) => return Ok(text),
                Some('\\') => text.extend(self.escape(here)?),
                Some('\r') if self.rest().starts_with('\n') => {}
                Some(c) => text.push(c),
            }
        }
    }

    fn escape(&mut self, start: usize) -> Result<Option<char>> {
        let gap = |c| c == ' ' || c == '\t';
        let spaced = !self.take_while(gap).is_empty();
        if self.eat("\n") || self.eat("\r\n") {
            self.take_while(gap);
            return Ok(None);
        }
        let escaped = match self.take().filter(|_| !spaced) {
            Some('a') => Some('\x07'),
            Some('b') => Some('\x08'),
            Some('t') => Some('\t'),
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('x' | 'X') => from_hex(self.take_while(|c| c.is_ascii_hexdigit())).filter(|_| self.eat(";")),
            other => other.filter(|c| "\"\\|".contains(*c)),
        };
        if escaped.is_none() && self.keeps_backslashes {
            self.offset = start + 1;
            return Ok(Some('\\'));
        }
        if escaped.is_none() {
            fail!(at self.since(start), "this is not an escape; write \\\\ for a backslash");
        }
        Ok(escaped)
    }
}

fn from_hex(digits: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}
