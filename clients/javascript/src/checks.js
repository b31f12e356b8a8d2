// Checks on what callers give, and small helpers for lists.

/**
 * @param {unknown} condition
 * @param {string} problem
 * @returns {asserts condition}
 */
export function check(condition, problem) {
  if (!condition) throw new Error(problem);
}

/** A value as an error message shows it. @param {unknown} value */
export function quote(value) {
  if (typeof value === "number" || typeof value === "bigint") return String(value);
  return String(JSON.stringify(value, (_, part) => (typeof part === "bigint" ? `${part}n` : part))).slice(0, 80);
}

/** @type {(name: string, value: any, lowest: number, highest: number) => number} */
export function wholeNumber(name, value, lowest, highest) {
  const fits = Number.isInteger(value) && value >= lowest && value <= highest;
  check(fits, `${name} must be a whole number from ${lowest} to ${highest}, not ${quote(value)}`);
  return value;
}

/** @type {(name: string, value: unknown) => any[]} */
export function checkList(name, value) {
  if (!Array.isArray(value)) throw new Error(`${name} must be a list, not ${quote(value)}`);
  return value;
}

/** An object that has no keys but the `known` ones. @type {<T>(name: string, value: T, known: string[]) => T} */
export function checkObject(name, value, known) {
  if (!value || typeof value !== "object" || Array.isArray(value))
    throw new Error(`${name} must be an object, not ${quote(value)}`);
  const unknown = Object.keys(value).find((key) => !known.includes(key));
  check(unknown === undefined, `unknown key ${quote(unknown)} in ${name}`);
  return value;
}

/** Do some work, and say where any error in it arose. @type {<T>(where: string, work: () => T) => T} */
export function within(where, work) {
  try {
    return work();
  } catch (cause) {
    throw new Error(`${where}: ${/** @type {Error} */ (cause).message}`, { cause });
  }
}

export const range = (/** @type {number} */ length) => [...Array(length).keys()];
export const zeros = (/** @type {number} */ length) => range(length).fill(0);
export const sum = (/** @type {number[]} */ numbers) => numbers.reduce((total, number) => total + number, 0);
