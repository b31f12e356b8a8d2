// The lobby's fields for house rules. The server lists those that apply, so no rule is named here.

import { byId, element, fill, refill } from "./dom.js";

/** @typedef {(name: string, value: unknown) => void} Choose `undefined` is the default. */

/** @type {(field: Field, chosen: unknown, choose: Choose) => HTMLElement} */
function control({ name, options, range, default: usual, barred }, chosen, choose) {
  const common = { id: `rule-${name}`, disabled: Boolean(barred), "aria-describedby": `about-${name}` };
  if (options) {
    const select = element(
      "select",
      { ...common, onchange: () => choose(name, options[select.selectedIndex - 1]?.[0]) },
      element("option", { value: "" }, `${usual} (default)`),
      options.map(([value, label]) => element("option", { value, selected: value === chosen }, label)),
    );
    return select;
  }
  const input = element("input", {
    ...common,
    type: "number",
    min: range?.[0],
    max: range?.[1],
    value: chosen ?? "",
    placeholder: `${usual} (default)`,
    onchange: () => input.reportValidity() && choose(name, input.value ? input.valueAsNumber : undefined),
  });
  return input;
}

/** @type {(setup: Setup, choose: Choose) => void} */
export function showHouseRules({ fields, wishes, guide }, choose) {
  /** @param {Field} field */
  const row = (field) => [
    element("label.field", {}, field.title, control(field, wishes[field.name], choose)),
    element("p.note", { id: `about-${field.name}` }, field.barred || field.about),
  ];
  for (const part of ["match", "house", "bonus"])
    refill(byId(`${part}-rules`), fields.filter(({ group }) => group === part).map(row));
  fill(byId("house-summary"), guide.houseRules.map((rule) => rule.join(": ")).join(" · "));
}
