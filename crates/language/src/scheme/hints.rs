//! Better advice for the mistakes that come of having two languages, which neither can see alone.

use flyby_animation::CLOCKS;
use flyby_base::Error;
use flyby_film::Film;
use flyby_picture::Color;
use flyby_space::Body;

use crate::build::Environment;
use crate::formula;

impl Environment {
    pub fn with_hint(&self, error: Error, film: &Film) -> Error {
        let Some(hint) = self.hint(&error, film) else { return error };
        error.reworded(|message| format!("{}; {hint}", message.split_once("; ").map_or(message, |(cause, _)| cause)))
    }

    fn hint(&self, error: &Error, film: &Film) -> Option<String> {
        let machine = self.machine.as_deref()?;
        let message = error.message();
        let place = error.span()?.text();
        let name = message.split('"').nth(1).unwrap_or_default();
        let about = |start| message.starts_with(start);
        let head = place.strip_prefix('(').and_then(|call| call.split([' ', ')', '\n']).next());
        let variable = machine.global(name);

        if about("no variable is called") {
            let is_symbol = film.shots().iter().any(|shot| shot.symbols.names().any(|own| **own == *name));
            let is_word =
                is_symbol || CLOCKS.contains(&name) || Color::parse(name).is_some() || Body::named(name).is_ok();
            return is_word.then(|| format!("write '{name}, with a quote"));
        }
        if about("no command is called") && variable.is_some_and(|variable| machine.is_procedure(variable)) {
            return Some(format!("{name} is a procedure, so call it as ({name} …)"));
        }
        if variable.is_some() && (about("no symbol is called") || about("formulas have no function")) {
            return Some(match head {
                Some(_) => format!("{name} is Scheme's, so put its value into the formula, as in `(* ,{name} frame)"),
                None => {
                    format!("{name} is Scheme's, so put the whole command in parentheses and leave {name} unquoted")
                }
            });
        }
        if let Some((_, found)) = message.split_once("needs a number, not ") {
            let is_symbol =
                found.starts_with(char::is_alphabetic) && !formula::looks_numeric(found) && !found.contains(' ');
            let symbol = found
                .strip_prefix("#<procedure ")
                .map(|procedure| procedure.trim_end_matches('>'))
                .filter(|procedure| ["frame", "time", "fov"].contains(procedure));
            let symbol = symbol.or(is_symbol.then_some(found))?;
            return Some(format!(
                "a symbol of the film has no value until a frame is drawn, so write a formula: '(* 2 {symbol})"
            ));
        }
        let hidden = head
            .filter(|head| message.contains("is not a procedure") && self.vocabulary.registry.named(head).is_some())?;
        Some(format!("a variable called {hidden} hides the command; rename it"))
    }
}
