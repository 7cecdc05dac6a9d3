// Turns a formula as it is written at school, such as 2 sin(x) + x^2, into the language's own, and back.

const FUNCTIONS = "sin cos tan asin acos atan sqrt abs exp floor round min max ln log".split(" ");
const SIGNS: Record<string, string> = {
  "×": "*",
  "·": "*",
  "÷": "/",
  "−": "-",
  "**": "^",
  "²": "^ 2",
  "³": "^ 3",
  π: " pi ",
  "√": " sqrt ",
};

class Unreadable extends Error {}

/** At school, log is to the base 10. The language's is the natural one, unless it is given a base. */
function call(name: string, values: string[]): string {
  const base = name === "log" && values.length === 1 ? ["10"] : [];
  return `(${[name === "ln" ? "log" : name, ...values, ...base].join(" ")})`;
}

/** Gives nothing if the text is no such formula, as one of the language's own is not. */
export function fromInfix(text: string): string | undefined {
  const plain = text.replace(/^\s*(y|z|f\(x\))\s*=/, "").replace(/\*\*|[×·÷−²³π√]/g, (sign) => SIGNS[sign] ?? sign);
  const tokens = plain.match(/\d*\.?\d+(e[+-]?\d+)?|\p{L}[\p{L}\d.]*|\S/gu) ?? [];
  const takes = (...signs: string[]) => (signs.includes(tokens[0] ?? "") ? tokens.shift() : undefined);
  const startsValue = () => /^[\p{L}(]/u.test(tokens[0] ?? "");
  function closed<T>(inside: T, sign = ")"): T {
    if (!takes(sign)) throw new Unreadable();
    return inside;
  }
  function atom(): string {
    const token = tokens.shift() ?? "";
    if (token === "(") return closed(sum());
    if (token === "|") return closed(`(abs ${sum()})`, "|");
    if (FUNCTIONS.includes(token)) {
      // In sin^2 x, the power is of the function's value.
      if (tokens[0] === "^" && /^\d+$/.test(tokens[1] ?? "")) {
        const [, exponent = ""] = tokens.splice(0, 2, token);
        return `(expt ${atom()} ${exponent})`;
      }
      if (!takes("(")) return call(token, [product(false)]);
      const values = [sum()];
      while (takes(",")) values.push(sum());
      return closed(call(token, values));
    }
    if (!/^[\p{L}\d]|^\.\d/u.test(token)) throw new Unreadable();
    return token;
  }
  function power(): string {
    if (takes("-")) return power().replace(/^.*$/, (own) => (/^[\d.]+$/.test(own) ? `-${own}` : `(- ${own})`));
    const base = atom();
    if (takes("^")) return base === "e" ? `(exp ${power()})` : `(expt ${base} ${power()})`;
    return base === "e" ? "(exp 1)" : base;
  }
  /** A function without brackets takes only what is written side by side, as in sin 2x. */
  function product(takesSigns = true): string {
    let value = power();
    for (;;) {
      const isBeside = startsValue() && (takesSigns || !FUNCTIONS.includes(tokens[0] ?? ""));
      const sign = (takesSigns ? takes("*", "/") : undefined) ?? (isBeside ? "*" : undefined);
      if (!sign) return value;
      value = `(${sign} ${value} ${power()})`;
    }
  }
  function sum(): string {
    let value = product();
    for (let sign = takes("+", "-"); sign; sign = takes("+", "-")) value = `(${sign} ${value} ${product()})`;
    return value;
  }
  // A name may have hyphens, and a call starts with its function and a space.
  if (
    /^\s*(\(\s*([\p{L}\d-]{2,}|[-+*/<>=]+)\s+[^-+*/^\s]|\p{L}{2,}[\p{L}\d.-]*\s*$)/u.test(text) &&
    !/^\s*\(\s*\d/.test(text)
  )
    return undefined;
  try {
    const formula = sum();
    return tokens.length === 0 ? formula : undefined;
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

/** How tightly each sign binds. A call, a name and a number bind tighter than any. */
const BINDING: Record<string, number> = { "+": 1, "-": 1, "*": 2, "/": 2, expt: 3 };

/** The way back. A formula that would not be read again as it is stays in the language's own form. */
export function toInfix(formula: string): string {
  const tokens = formula.match(/[()]|[^\s()]+/g) ?? [];
  function term(): [text: string, binding: number] {
    const token = tokens.shift() ?? "";
    if (token !== "(") return [token, token.startsWith("-") ? 2 : 4];
    const name = tokens.shift() ?? "";
    const values: [string, number][] = [];
    while (tokens.length > 0 && tokens[0] !== ")") values.push(term());
    tokens.shift();
    const texts = values.map(([text]) => text);
    const binding = BINDING[name];
    if (name === "log") return [texts[1] === "10" ? `log(${texts[0] ?? ""})` : `ln(${texts.join(", ")})`, 4];
    if (binding === undefined) return [`${name}(${texts.join(", ")})`, 4];
    const isNegation = values.length === 1;
    const least = (index: number) => (isNegation ? 3 : name === "expt" ? 4 : binding + Number(index > 0));
    const parts = values.map(([text, own], index) => (own < least(index) ? `(${text})` : text));
    return isNegation ? [`${name}${parts.join()}`, 2] : [parts.join(name === "expt" ? "^" : ` ${name} `), binding];
  }
  const text = term()[0].replace(/(?<![\p{L}\d.^/]|\/ )(\d+(?:\.\d+)?) \* (?=[xyt]\b)/gu, "$1");
  return fromInfix(text) === formula ? text : formula;
}

/** In TeX a per cent sign hides the rest of the line, which nobody means in a formula of one line. */
export const asTex = (typed: string): string => typed.replace(/(?<!\\)%/g, "\\%");
