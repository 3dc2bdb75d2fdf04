// Not mathjs (15.3): it installs 18 MB, takes over a second of CPU to load in each process and twice ours a call, and
// does not read 3,650, $5, 7 // 2 or 2**3, which models write.
import {
  add,
  divide,
  floor,
  formatQuantity,
  fraction,
  modulo,
  multiply,
  negate,
  parseDecimal,
  power,
  type Quantity,
  subtract,
} from "./arithmetic";
import { CONSTANTS, factorial, FUNCTIONS } from "./functions";

const MAX_LENGTH = 4000;
const MAX_DEPTH = 200;

const SPACE = /\s*/y;
const NUMBER = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy;
const GROUPED_NUMBER = /[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d*)?/y;
const NAME = /π|[a-z]\w*/iy;
const PLUS = /\+/y;
const MINUS = /[-−–]/y;
const TIMES = /\*(?!\*)|[×·]|(?=[(π])/y;
const FLOOR_DIVIDE = /\/\//y;
const DIVIDE = /[/÷]/y;
const POWER = /\^|\*\*/y;
// `10 % 3` and `10 % -3` are remainders; `10% * 3` and `10% - 3` are percentages.
const REMAINDER = /%(?=\s*[\w(.])|(?<=\s)%(?=\s*-[\w(.])/y;
const PERCENT = /%/y;
const FACTORIAL = /!(?!!)/y;
const CURRENCY = /[$€£]/y;
const [OPEN, CLOSE, COMMA] = [/\(/y, /\)/y, /,/y];

/** A recursive-descent parser that computes as it reads. */
class Parser {
  private at = 0;
  private depth = 0;
  private openCalls = 0;

  constructor(private readonly source: string) {}

  parse(): Quantity {
    this.skipSpace();
    const value = this.sum();
    if (this.at < this.source.length) throw this.fault("an operator");
    return value;
  }

  private sum(): Quantity {
    let value = this.product();
    for (;;) {
      if (this.take(PLUS)) value = add(value, this.product());
      else if (this.take(MINUS)) value = subtract(value, this.product());
      else return value;
    }
  }

  private product(): Quantity {
    let value = this.signed();
    for (;;) {
      if (this.take(TIMES)) value = multiply(value, this.signed());
      else if (this.take(FLOOR_DIVIDE)) value = floor(divide(value, this.signed()));
      else if (this.take(DIVIDE)) value = divide(value, this.signed());
      else if (this.take(REMAINDER)) value = modulo(value, this.signed());
      else return value;
    }
  }

  /** Every kind of nesting passes through here, so this is where its depth is limited. */
  private signed(): Quantity {
    if (++this.depth > MAX_DEPTH) throw new Error(`The expression is nested more than ${MAX_DEPTH} deep.`);
    let value: Quantity;
    if (this.take(MINUS)) value = negate(this.signed());
    else if (this.take(PLUS)) value = this.signed();
    else value = this.raised();
    this.depth--;
    return value;
  }

  private raised(): Quantity {
    let value = this.operand();
    if (this.take(FACTORIAL)) value = factorial(value);
    if (!this.peek(REMAINDER) && this.take(PERCENT)) value = divide(value, fraction(100n));
    return this.take(POWER) ? power(value, this.signed()) : value;
  }

  private operand(): Quantity {
    this.take(CURRENCY);
    // Between a function's brackets a comma parts arguments; elsewhere it groups thousands.
    const number = (this.openCalls === 0 ? this.take(GROUPED_NUMBER) : undefined) ?? this.take(NUMBER);
    if (number) return parseDecimal(number[0].replaceAll(",", ""));
    if (this.take(OPEN)) return this.closed(this.sum());
    const name = this.take(NAME)?.[0].toLowerCase();
    if (name === undefined) throw this.fault("a number");
    return CONSTANTS.get(name) ?? this.call(name);
  }

  private call(name: string): Quantity {
    const known = FUNCTIONS.get(name);
    if (!known) throw new Error(`Unknown name "${name}". Use numbers, pi, e and ${[...FUNCTIONS.keys()].join(", ")}.`);
    if (!this.take(OPEN)) throw this.fault('"("');
    this.openCalls++;
    const values = [this.sum()];
    while (this.take(COMMA)) values.push(this.sum());
    this.openCalls--;
    const [fewest, most] = known.takes;
    if (values.length < fewest || values.length > most) {
      throw new Error(
        `${name} takes ${fewest === most ? most : `${fewest} or ${most}`} argument${most > 1 ? "s" : ""}.`,
      );
    }
    return this.closed(known.apply(...values));
  }

  private closed(value: Quantity): Quantity {
    if (!this.take(CLOSE)) throw this.fault('")"');
    return value;
  }

  private skipSpace(): void {
    SPACE.lastIndex = this.at;
    if (SPACE.test(this.source)) this.at = SPACE.lastIndex;
  }

  private peek(token: RegExp): RegExpExecArray | undefined {
    token.lastIndex = this.at;
    return token.exec(this.source) ?? undefined;
  }

  private take(token: RegExp): RegExpExecArray | undefined {
    const match = this.peek(token);
    if (!match) return undefined;
    this.at += match[0].length;
    this.skipSpace();
    return match;
  }

  private fault(expected: string): Error {
    const [found] = this.source.slice(this.at);
    return new Error(`Expected ${expected} ${found ? `at character ${this.at + 1}, not "${found}"` : "at the end"}.`);
  }
}

/** The value of an arithmetic expression, as text. Throws an Error that a model can act on. */
export function calculate(expression: string): string {
  if (expression.length > MAX_LENGTH) throw new Error(`The expression is longer than ${MAX_LENGTH} characters.`);
  return formatQuantity(new Parser(expression).parse());
}
