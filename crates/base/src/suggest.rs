//! Guesses what a misspelt name was meant to be.

/// `; did you mean "…"?` for the nearest of `known`, or `otherwise` when none is near.
pub fn did_you_mean<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>, otherwise: &str) -> String {
    let typed: String = typed.chars().take(64).flat_map(char::to_lowercase).collect();
    let allowed = (typed.chars().count() + 1) / 3;
    let nearest = known
        .into_iter()
        .filter(|name| name.as_ref().len() <= 256)
        .map(|name| (strsim::damerau_levenshtein(&typed, &name.as_ref().to_lowercase()), name.as_ref().to_owned()))
        .filter(|(distance, _)| *distance <= allowed)
        .min();
    match nearest {
        Some((_, name)) => format!("; did you mean \"{name}\"?"),
        None if otherwise.is_empty() => String::new(),
        None => format!("; {otherwise}"),
    }
}

/// "a, b or c".
pub fn one_of<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let words: Vec<String> = words.into_iter().map(|word| word.as_ref().to_owned()).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => words.concat(),
    }
}
