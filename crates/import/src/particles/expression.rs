//! Conditions such as `c_pe > -3.5 and (type != 2 or element == 'O')`.
//!
//! A condition is compiled to steps on a stack, and each step is taken for many particles at once.

use std::ops::Range;

use crate::error::quote;

/// The deepest nesting of brackets and signs.
const MAX_DEPTH: usize = 64;
/// The most names, numbers and signs.
const MAX_TOKENS: usize = 10_000;

/// The longer of two that start alike comes first.
const SIGNS: [&str; 19] = [
    "<=", ">=", "==", "!=", "&&", "||", "**", "<", ">", "=", "!", "+", "-", "*", "/", "%", "^",
    "(", ")",
];

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const FUNCTIONS: [(&str, Unary); 2] = [("abs", f64::abs), ("sqrt", f64::sqrt)];
const EITHER: [(&str, Binary); 1] = [("or", f64::max)];
const BOTH: [(&str, Binary); 1] = [("and", f64::min)];
const COMPARISONS: [(&str, Binary); 6] = [
    ("<", |a, b| (a < b).into()),
    ("<=", |a, b| (a <= b).into()),
    (">", |a, b| (a > b).into()),
    (">=", |a, b| (a >= b).into()),
    ("==", |a, b| (a == b).into()),
    ("!=", |a, b| (a != b).into()),
];
const SUMS: [(&str, Binary); 2] = [("+", |a, b| a + b), ("-", |a, b| a - b)];
const PRODUCTS: [(&str, Binary); 3] =
    [("*", |a, b| a * b), ("/", |a, b| a / b), ("%", |a, b| a % b)];
const NOT: Step = Step::Unary(|truth| 1.0 - truth);

/// What is wrong with a condition, and in which of its bytes.
#[derive(Debug)]
pub(super) struct Mistake {
    pub place: Range<usize>,
    pub message: String,
}

/// Gives the number of the variable for a name, or for whether a name has a word as its value.
pub(super) type Bind<'a> = dyn FnMut(&str, Option<&str>) -> Result<usize, String> + 'a;

pub(super) struct Condition(Vec<Step>);

/// Truth is 1, and falsehood 0.
#[derive(Clone, Copy)]
enum Step {
    Number(f64),
    Variable(usize),
    Unary(Unary),
    Binary(Binary),
}

impl Condition {
    pub fn parse(text: &str, bind: &mut Bind<'_>) -> Result<Self, Mistake> {
        let mut parser =
            Parser { tokens: tokens(text)?, next: 0, depth: 0, steps: Vec::new(), bind };
        let whole = parser.either()?;
        match parser.peek() {
            Token::End => whole.expect(Sort::Truth).map(|()| Self(parser.steps)),
            _ => Err(parser.instead_of("an operator, such as `<` or `and`")),
        }
    }

    /// Whether it holds for each of `count` particles, whose values of a variable `load` gives.
    pub fn test(&self, count: usize, load: impl Fn(usize) -> Vec<f64>) -> Vec<bool> {
        let mut stack: Vec<Vec<f64>> = Vec::new();
        let pop = |stack: &mut Vec<_>| stack.pop().expect("a step follows its operands");
        for step in &self.0 {
            let values = match *step {
                Step::Number(number) => vec![number; count],
                Step::Variable(variable) => load(variable),
                Step::Unary(apply) => pop(&mut stack).into_iter().map(apply).collect(),
                Step::Binary(apply) => {
                    let (right, left): (Vec<f64>, _) = (pop(&mut stack), pop(&mut stack));
                    left.into_iter().zip(right).map(|(left, right)| apply(left, right)).collect()
                }
            };
            stack.push(values);
        }
        pop(&mut stack).into_iter().map(|truth| truth == 1.0).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Number(f64),
    Name(&'a str),
    Word(&'a str),
    /// In one of its spellings.
    Sign(&'static str),
    End,
}

fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, Mistake> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let mistake = |message| Mistake { place: start..start + first.len_utf8(), message };
        if tokens.len() == MAX_TOKENS {
            return Err(mistake(format!("it has more than {MAX_TOKENS} parts")));
        }
        let (token, length) = token(first, rest).map_err(mistake)?;
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, text.len()..text.len()));
    Ok(tokens)
}

/// The token that `text` starts with, and its length.
fn token(first: char, text: &str) -> Result<(Token<'_>, usize), String> {
    if let '\'' | '"' | '`' = first {
        let inside = &text[1..][..text[1..].find(first).ok_or("this quote is not closed")?];
        return Ok((
            if first == '`' { Token::Name } else { Token::Word }(inside),
            inside.len() + 2,
        ));
    }
    if first.is_alphabetic() || first == '_' {
        let is_part = |it: char| it.is_alphanumeric() || "_.[]".contains(it);
        let name = &text[..text.find(|it| !is_part(it)).unwrap_or(text.len())];
        let sign = ["and", "or", "not"].into_iter().find(|sign| sign.eq_ignore_ascii_case(name));
        return Ok((sign.map_or(Token::Name(name), Token::Sign), name.len()));
    }
    if let Some(sign) = SIGNS.into_iter().find(|sign| text.starts_with(sign)) {
        let usual = match sign {
            "&&" => "and",
            "||" => "or",
            "!" => "not",
            "=" => "==",
            "**" => "^",
            sign => sign,
        };
        return Ok((Token::Sign(usual), sign.len()));
    }
    match fast_float2::parse_partial(text) {
        Ok((number, length)) => Ok((Token::Number(number), length)),
        Err(_) => Err(format!("{} has no meaning here", quote(first.to_string()))),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Number,
    Truth,
}

/// A part of a condition whose steps have been written.
struct Term {
    sort: Sort,
    place: Range<usize>,
}

impl Term {
    fn expect(&self, sort: Sort) -> Result<(), Mistake> {
        let message = match sort {
            _ if sort == self.sort => return Ok(()),
            Sort::Number => "expected a number, found a comparison",
            Sort::Truth => "expected a comparison, such as `z < 40`, found a number",
        };
        Err(Mistake { place: self.place.clone(), message: message.into() })
    }
}

type Parsed = Result<Term, Mistake>;

/// Has a function for each level of precedence, from the loosest.
struct Parser<'a, 'b> {
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    depth: usize,
    steps: Vec<Step>,
    bind: &'a mut Bind<'b>,
}

impl<'a> Parser<'a, '_> {
    fn either(&mut self) -> Parsed {
        self.chain(&EITHER, Sort::Truth, |this| this.chain(&BOTH, Sort::Truth, Self::negation))
    }

    fn negation(&mut self) -> Parsed {
        let start = self.next;
        if !self.take("not") {
            return self.comparison();
        }
        self.nested(Self::negation)?.expect(Sort::Truth)?;
        self.steps.push(NOT);
        Ok(self.since(start, Sort::Truth))
    }

    /// `a < b < c` means `a < b and b < c`.
    fn comparison(&mut self) -> Parsed {
        let start = self.next;
        if self.word_comparison()? {
            return Ok(self.since(start, Sort::Truth));
        }
        let (mut term, mut middle) = (self.sum()?, None::<Range<usize>>);
        while let Some(compare) = self.operator(&COMPARISONS) {
            match &middle {
                Some(steps) => self.steps.extend_from_within(steps.clone()),
                None => term.expect(Sort::Number)?,
            }
            let first_step = self.steps.len();
            self.sum()?.expect(Sort::Number)?;
            let is_chained = middle.replace(first_step..self.steps.len()).is_some();
            self.steps.push(Step::Binary(compare));
            self.steps.extend(is_chained.then_some(Step::Binary(f64::min)));
            term = self.since(start, Sort::Truth);
        }
        Ok(term)
    }

    /// Takes a comparison such as `element == 'O'`, if that is next.
    fn word_comparison(&mut self) -> Result<bool, Mistake> {
        let (name, place, sign, word) = match &self.tokens[self.next..] {
            [
                (Token::Name(name), place),
                (Token::Sign(sign @ ("==" | "!=")), _),
                (Token::Word(word), _),
                ..,
            ]
            | [
                (Token::Word(word), _),
                (Token::Sign(sign @ ("==" | "!=")), _),
                (Token::Name(name), place),
                ..,
            ] => (*name, place.clone(), *sign, *word),
            _ => return Ok(false),
        };
        let variable =
            (self.bind)(name, Some(word)).map_err(|message| Mistake { place, message })?;
        self.steps.push(Step::Variable(variable));
        self.steps.extend((sign == "!=").then_some(NOT));
        self.next += 3;
        Ok(true)
    }

    fn sum(&mut self) -> Parsed {
        self.chain(&SUMS, Sort::Number, |this| this.chain(&PRODUCTS, Sort::Number, Self::power))
    }

    /// A power, with any signs before it.
    fn power(&mut self) -> Parsed {
        let (start, is_negative) = (self.next, self.take("-"));
        let step = if is_negative || self.take("+") {
            is_negative.then_some(Step::Unary(|number| -number))
        } else {
            let base = self.operand()?;
            if !self.take("^") {
                return Ok(base);
            }
            base.expect(Sort::Number)?;
            Some(Step::Binary(libm::pow))
        };
        self.nested(Self::power)?.expect(Sort::Number)?;
        self.steps.extend(step);
        Ok(self.since(start, Sort::Number))
    }

    fn operand(&mut self) -> Parsed {
        let (start, (token, place)) = (self.next, self.tokens[self.next].clone());
        let step = match token {
            Token::Sign("(") => return self.bracket(),
            Token::Sign(_) | Token::End => return Err(self.instead_of("a number or a column")),
            Token::Word(_) => {
                Err("a word in quotes can only be compared with a column, by `==` or `!=`".into())
            }
            Token::Number(number) => Ok(Step::Number(number)),
            Token::Name(name) if self.tokens[start + 1].0 == Token::Sign("(") => {
                let function = FUNCTIONS.iter().find(|(known, _)| *known == name);
                function
                    .map(|&(_, apply)| Step::Unary(apply))
                    .ok_or("the only functions are `abs` and `sqrt`".into())
            }
            Token::Name(name) => (self.bind)(name, None).map(Step::Variable),
        };
        let step = step.map_err(|message| Mistake { place, message })?;
        self.next += 1;
        if let Step::Unary(_) = step {
            self.bracket()?.expect(Sort::Number)?;
        }
        self.steps.push(step);
        Ok(self.since(start, Sort::Number))
    }

    fn bracket(&mut self) -> Parsed {
        let start = self.next;
        self.next += 1;
        let sort = self.nested(Self::either)?.sort;
        if self.take(")") { Ok(self.since(start, sort)) } else { Err(self.instead_of("`)`")) }
    }

    /// Operands of one `sort` with any of the `operators` between them, or one of any sort.
    fn chain(
        &mut self,
        operators: &[(&'static str, Binary)],
        sort: Sort,
        operand: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let (start, mut term) = (self.next, operand(self)?);
        while let Some(apply) = self.operator(operators) {
            term.expect(sort)?;
            operand(self)?.expect(sort)?;
            self.steps.push(Step::Binary(apply));
            term = self.since(start, sort);
        }
        Ok(term)
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == MAX_DEPTH {
            let message = format!("it is nested more than {MAX_DEPTH} deep");
            return Err(Mistake { place: self.tokens[self.next].1.clone(), message });
        }
        self.depth += 1;
        let term = parse(self);
        self.depth -= 1;
        term
    }

    fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    fn take(&mut self, sign: &'static str) -> bool {
        let is_next = self.peek() == Token::Sign(sign);
        self.next += usize::from(is_next);
        is_next
    }

    fn operator(&mut self, operators: &[(&'static str, Binary)]) -> Option<Binary> {
        operators.iter().find(|(sign, _)| self.take(sign)).map(|&(_, apply)| apply)
    }

    /// The term of the tokens that were taken from `start` on.
    fn since(&self, start: usize, sort: Sort) -> Term {
        Term { sort, place: self.tokens[start].1.start..self.tokens[self.next - 1].1.end }
    }

    fn instead_of(&self, expected: &str) -> Mistake {
        Mistake { place: self.tokens[self.next].1.clone(), message: format!("expected {expected}") }
    }
}
