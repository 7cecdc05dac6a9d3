//! Splits a script into statements: one command a line, with blocks that run to their `end`.

use std::sync::Arc;

use flyby_base::{Error, Result, Source, Span, accents, fail, limits};
use flyby_scheme::{Reader, Syntax};
use serde::de::IgnoredAny;

use crate::{Declared, Vocabulary};

/// One word of a command.
#[derive(Clone, Debug)]
pub struct Lexeme {
    pub token: Token,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Token {
    Word(String),
    Quoted(String),
    /// A formula in parentheses.
    List(Syntax),
    /// The fields of a pass, in braces.
    Braces(String),
    /// A value from Scheme that has no spelling, by the number that it is kept under.
    Kept(usize),
}

const OTHER_SPELLINGS: [(&str, &str); 2] = [("color", "colour"), ("centred", "centered")];

impl Lexeme {
    /// As it would be typed, even if Scheme gave it.
    pub fn spelling(&self) -> String {
        match &self.token {
            Token::Word(text) | Token::Quoted(text) | Token::Braces(text) => text.clone(),
            Token::List(_) => "(…)".into(),
            Token::Kept(_) => "a procedure".into(),
        }
    }

    /// Whether this is the bare `word`, in any case.
    pub fn is(&self, word: &str) -> bool {
        matches!(&self.token, Token::Word(own) if own.eq_ignore_ascii_case(word) || OTHER_SPELLINGS.iter().any(|(usual, other)| *usual == word && own.eq_ignore_ascii_case(other)))
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub head: Lexeme,
    pub atoms: Vec<Lexeme>,
    pub body: Vec<Statement>,
    /// The span runs up to the last word or the `end`, without the comment.
    pub span: Span,
}

impl Statement {
    /// Whether it starts with this command.
    pub fn is<C: Declared>(&self) -> bool {
        self.head.is(C::NAME)
    }

    /// Its first line, without the lines of its block.
    pub fn first_line(&self) -> Span {
        self.head.span.to(&self.atoms.last().unwrap_or(&self.head).span)
    }
}

pub struct Parser<'a> {
    source: &'a Arc<Source>,
    offset: usize,
}

const OPENING_QUOTES: [char; 4] = ['"', '“', '”', '„'];

fn is_gap(c: char) -> bool {
    c == ' ' || (!c.is_ascii_graphic() && (c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}') && !is_break(c))
}

fn is_break(c: char) -> bool {
    c == '\n' || c == '\r'
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || !(is_gap(c) || is_break(c) || ";()".contains(c) || OPENING_QUOTES.contains(&c))
}

/// `text` as a string that reads back the same.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Arc<Source>) -> Self {
        Self { source, offset: 0 }
    }

    pub(crate) fn at(source: &'a Arc<Source>, offset: usize) -> Self {
        Self { source, offset }
    }

    /// The statement that a span holds.
    pub fn reread(span: &'a Span, vocabulary: &Vocabulary) -> Result<Option<Statement>> {
        Self::at(&span.source, span.start).statement(vocabulary)
    }

    /// The next statement that is not inside a block.
    pub fn statement(&mut self, vocabulary: &Vocabulary) -> Result<Option<Statement>> {
        match self.within(0, vocabulary)? {
            Some(stray) if stray.head.is("end") => fail!(at stray.span, "this end closes nothing; remove it"),
            statement => Ok(statement),
        }
    }

    /// All the statements that are left.
    pub fn statements(mut self, vocabulary: &Vocabulary) -> Result<Vec<Statement>> {
        std::iter::from_fn(|| self.statement(vocabulary).transpose()).collect()
    }

    fn within(&mut self, depth: usize, vocabulary: &Vocabulary) -> Result<Option<Statement>> {
        let Some(head) = self.first_atom()? else { return Ok(None) };
        let mut atoms = Vec::new();
        // What follows Scheme on its line is the next statement.
        while !matches!(head.token, Token::List(_))
            && let Some(atom) = self.atom()?
        {
            atoms.push(atom);
        }
        let span = head.span.to(&atoms.last().unwrap_or(&head).span);
        let mut statement = Statement { head, atoms, body: Vec::new(), span };
        if !vocabulary.opens_block(&statement.head) {
            return Ok(Some(statement));
        }
        if depth >= limits::BLOCK_DEPTH {
            fail!(at statement.span, "blocks are nested more than {} deep; is an end missing?", limits::BLOCK_DEPTH);
        }
        loop {
            let Some(inner) = self.within(depth + 1, vocabulary)? else {
                return Err(
                    Error::unfinished("this block is never closed; add a line that says end").at(&statement.span)
                );
            };
            if inner.head.is("end") {
                if let Some(extra) = inner.atoms.first() {
                    fail!(at extra.span, "end stands alone on its line; remove the rest");
                }
                statement.span = statement.span.to(&inner.span);
                return Ok(Some(statement));
            }
            statement.body.push(inner);
        }
    }

    fn rest(&self) -> &'a str {
        &self.source.text[self.offset..]
    }

    fn skip(&mut self, skipped: impl Fn(char) -> bool) {
        // Nearly all of a script is ASCII, which is much quicker to step through as bytes.
        let bytes = self.source.text.as_bytes();
        while self.offset < bytes.len() && bytes[self.offset].is_ascii() {
            if !skipped(bytes[self.offset].into()) {
                return;
            }
            self.offset += 1;
        }
        self.offset += self.rest().find(|c| !skipped(c)).unwrap_or(self.rest().len());
    }

    fn first_atom(&mut self) -> Result<Option<Lexeme>> {
        loop {
            self.skip(|c| is_gap(c) || is_break(c));
            if !self.rest().starts_with([';', '#']) {
                return self.atom();
            }
            match self.rest().strip_prefix("#|").and_then(|rest| rest.find("|#")) {
                Some(length) => self.offset += length + 4,
                None => self.skip(|c| !is_break(c)),
            }
        }
    }

    /// The next word on this line.
    pub fn atom(&mut self) -> Result<Option<Lexeme>> {
        self.skip(is_gap);
        let start = self.offset;
        let token = match self.rest().chars().next() {
            None | Some('\n' | '\r' | ';') => return Ok(None),
            Some('(') => {
                let mut reader = Reader::new(self.source, start);
                // A list that starts its line is Scheme, and any other is a formula.
                let before = self.source.text[..start].trim_end_matches(is_gap);
                reader.keeps_backslashes = !before.is_empty() && !before.ends_with(is_break);
                let list = reader.next_datum()?.expect("a parenthesis is there to read");
                self.offset = reader.offset;
                Token::List(list)
            }
            Some(')') => fail!(at self.source.span(start..start + 1), "this ) closes nothing; remove it"),
            Some('{') => self.braces()?,
            Some(opener) if OPENING_QUOTES.contains(&opener) => self.string(opener)?,
            Some(_) => {
                self.skip(is_in_word);
                Token::Word(accents::joined(&self.source.text[start..self.offset]))
            }
        };
        Ok(Some(Lexeme { token, span: self.source.span(start..self.offset) }))
    }

    fn string(&mut self, opener: char) -> Result<Token> {
        let start = self.offset;
        let mut text = String::new();
        let mut characters = self.rest().char_indices().skip(1).take_while(|&(_, c)| !is_break(c)).peekable();
        while let Some((at, c)) = characters.next() {
            // Inside straight quotes, curly ones are just text.
            if c == '"' || (opener != '"' && OPENING_QUOTES.contains(&c)) {
                self.offset += at + c.len_utf8();
                return Ok(Token::Quoted(text));
            }
            let escaped = characters.next_if(|&(_, next)| c == '\\' && "n\"\\".contains(next));
            text.push(escaped.map_or(c, |(_, next)| if next == 'n' { '\n' } else { next }));
        }
        fail!(at self.source.span(start..start + opener.len_utf8()), "this text never ends; close it with \" on the same line")
    }

    fn braces(&mut self) -> Result<Token> {
        let start = self.offset;
        let rest = self.rest();
        if rest.starts_with("{\\rtf") {
            fail!(at self.source.span(start..start + 5), "this file is rich text; save it as plain text");
        }
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        if let Some(Err(error)) = values.next() {
            let message = format!("these braces do not hold JSON: {error} of them");
            let error = if error.is_eof() { Error::unfinished(message) } else { Error::new(message) };
            return Err(error.at(&self.source.span(start..start + 1)));
        }
        self.offset += values.byte_offset();
        Ok(Token::Braces(rest[..values.byte_offset()].into()))
    }
}
